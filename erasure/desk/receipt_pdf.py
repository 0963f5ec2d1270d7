"""A receipt as one sheet of A4. A long one is set smaller, never cut."""

import io
from xml.sax.saxutils import escape

from reportlab.lib.colors import HexColor
from reportlab.lib.enums import TA_RIGHT
from reportlab.lib.pagesizes import A4
from reportlab.lib.styles import ParagraphStyle
from reportlab.lib.units import mm
from reportlab.platypus import Flowable, HRFlowable, KeepInFrame, Paragraph, SimpleDocTemplate, Spacer, Table

from erasure.desk.receipt_sheet import Sheet

_MARGIN = 16 * mm
_LINE, _MUTED = HexColor("#d9dae0"), HexColor("#5f626e")
_TEXT = ParagraphStyle("text", fontName="Helvetica", fontSize=8.5, leading=11.5, textColor=HexColor("#1b1c22"))
_SMALL = ParagraphStyle("small", _TEXT, fontSize=7.5, leading=10, textColor=_MUTED)
_TITLE = ParagraphStyle("title", _TEXT, fontName="Helvetica-Bold", fontSize=18, leading=23)
_HEADING = ParagraphStyle("heading", _TEXT, fontName="Helvetica-Bold", fontSize=9.5, spaceBefore=10, spaceAfter=3)
_BULLET = ParagraphStyle("bullet", _TEXT, leftIndent=9, bulletFontSize=8.5)
_RIGHT = ParagraphStyle("right", _TEXT, alignment=TA_RIGHT)
_SMALL_RIGHT = ParagraphStyle("small right", _SMALL, alignment=TA_RIGHT)
_CODE = ParagraphStyle("code", _SMALL, fontName="Courier", fontSize=5.8, leading=8)
_CELLS = [
    ("VALIGN", (0, 0), (-1, -1), "TOP"),
    ("LEFTPADDING", (0, 0), (-1, -1), 0),
    ("RIGHTPADDING", (-1, 0), (-1, -1), 0),
]


def receipt_pdf(sheet: Sheet) -> bytes:
    story: list[Flowable] = [
        _text(sheet.title, _TITLE),
        _text(" · ".join(filter(None, [sheet.reference, sheet.organisation]))),
        HRFlowable(width="100%", color=_LINE, spaceBefore=8, spaceAfter=8),
        _text(sheet.statement),
        Spacer(0, 6),
        _facts(sheet),
        _text("Checks", _HEADING),
        _checks(sheet),
    ]
    for heading, lines in sheet.sections:
        story += [_text(heading, _HEADING), *(Paragraph(escape(line), _BULLET, bulletText="•") for line in lines)]
    story += [
        HRFlowable(width="100%", color=_LINE, spaceBefore=12, spaceAfter=6),
        _text(
            "The signature covers this receipt's JSON file. Check it with: claimbook verify-receipt FILE --key KEY",
            _SMALL,
        ),
        _text(f"Signature {sheet.signature}", _CODE),
        _text(f"Ed25519 key {sheet.public_key}", _CODE),
    ]
    file = io.BytesIO()
    margins = dict.fromkeys(("leftMargin", "rightMargin", "topMargin", "bottomMargin"), _MARGIN)
    title = f"{sheet.title} {sheet.reference}"
    document = SimpleDocTemplate(file, pagesize=A4, title=title, author=sheet.organisation, lang="en", **margins)
    document.build([KeepInFrame(0, 0, story, mode="shrink")])
    return file.getvalue()


def _text(text: str, style: ParagraphStyle = _TEXT) -> Paragraph:
    return Paragraph(escape(text), style)


def _facts(sheet: Sheet) -> Table:
    cells = [[_text(label, _SMALL), _text(value)] for label, value in sheet.facts]
    cells += [[]] * (-len(cells) % 4)
    return Table([cells[start : start + 4] for start in range(0, len(cells), 4)], ["25%"] * 4, style=_CELLS)


def _checks(sheet: Sheet) -> Table:
    rows = [[_text("Place", _SMALL), *(_text(label, _SMALL_RIGHT) for label in ("Examined", "Found", "Result"))]]
    for check in sheet.checks:
        label = Paragraph(
            f'{escape(check.label)} <font color="#5f626e" size="7.5">{escape(check.detail)}</font>', _TEXT
        )
        rows.append(
            [label, *(_text(cell, _RIGHT) for cell in (f"{check.examined:,}", f"{check.found:,}", check.badge[1]))]
        )
    return Table(rows, ["67%", "13%", "9%", "11%"], style=[*_CELLS, ("LINEBELOW", (0, 0), (-1, -1), 0.4, _LINE)])
