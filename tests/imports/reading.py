"""Shared by the tests of tables and mappings."""

from itertools import groupby
from pathlib import Path
from string import ascii_uppercase
from xml.sax.saxutils import escape
from zipfile import ZIP_DEFLATED, ZipFile

from claims.values import ValueType
from imports.mapping import CLAIM_ROWS, bind, propose_mapping, read_mapping
from imports.tables import open_table

SAMPLES = Path(__file__).parent / "samples"
TYPES = {
    **dict.fromkeys(("name", "title", "plan", "owner", "health", "industry"), (ValueType.TEXT, False)),
    **dict.fromkeys(("seats", "open_tickets"), (ValueType.NUMBER, False)),
    "email": (ValueType.EMAIL, True),
    "phone": (ValueType.PHONE, True),
    "domain": (ValueType.DOMAIN, True),
    "note": (ValueType.TEXT, True),
    "arr": (ValueType.MONEY, False),
    "renewal_date": (ValueType.DATE, False),
    "works_at": (ValueType.ACCOUNT, False),
    "champion": (ValueType.PERSON, False),
}


class Reading:
    """Everything that a file says under a mapping."""

    def __init__(self, path, mapping=CLAIM_ROWS, **settings):
        mapping = read_mapping(mapping) if isinstance(mapping, str) else mapping
        self.plan = bind(mapping, open_table(path, expected_headers=mapping.headers()), TYPES, **settings)
        self.bad_rows, self.parts, self.problems = [], [], []
        for record in self.plan.records(self.bad_rows.append):
            parts, problems = self.plan.convert(record)
            self.parts += parts
            self.problems += [(record[0], *problem) for problem in problems]

    @classmethod
    def as_proposed(cls, path):
        return cls(path, propose_mapping(open_table(path), TYPES).mapping)

    @property
    def facts(self):
        return {(part.key, name, value.fact) for part in self.parts for name, value in part.cells if value}

    def values(self, predicate):
        """In the order of the rows, with None for a blank."""
        return [value and value.fact for part in self.parts for name, value in part.cells if name == predicate]

    def hints(self, key):
        return {tuple(hint) for part in self.parts if part.key == key for hint in part.hints}


def write(folder, content, name="file.csv"):
    path = folder / name
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def write_workbook(folder, *sheets):
    """Each sheet is {cell reference: value}. A tuple is a cell's raw attributes and content."""
    schema = "http://schemas.openxmlformats.org"
    main, relations = f"{schema}/spreadsheetml/2006/main", f"{schema}/officeDocument/2006/relationships"
    numbers = range(1, len(sheets) + 1)
    listed = "".join(f'<sheet name="S{n}" sheetId="{n}" r:id="r{n}"/>' for n in numbers)
    links = "".join(
        f'<Relationship Id="r{n}" Type="{relations}/worksheet" Target="worksheets/{n}.xml"/>' for n in numbers
    )
    root = f'<Relationship Id="r0" Type="{relations}/officeDocument" Target="xl/workbook.xml"/>'
    path = folder / "book.xlsx"
    with ZipFile(path, "w", ZIP_DEFLATED) as book:
        book.writestr("_rels/.rels", f"<Relationships>{root}</Relationships>")
        book.writestr(
            "xl/workbook.xml", f'<workbook xmlns="{main}" xmlns:r="{relations}"><sheets>{listed}</sheets></workbook>'
        )
        book.writestr("xl/_rels/workbook.xml.rels", f"<Relationships>{links}</Relationships>")
        book.writestr(
            "xl/styles.xml", '<styleSheet><cellXfs><xf numFmtId="0"/><xf numFmtId="14"/></cellXfs></styleSheet>'
        )
        for number, sheet in zip(numbers, sheets, strict=True):
            by_row = groupby(sheet, lambda place: place.lstrip(ascii_uppercase))
            rows = "".join(f'<row r="{n}">{"".join(_cell(at, sheet[at]) for at in row)}</row>' for n, row in by_row)
            book.writestr(f"xl/worksheets/{number}.xml", f"<worksheet><sheetData>{rows}</sheetData></worksheet>")
    return path


def _cell(place, value):
    if isinstance(value, str):
        return f'<c r="{place}" t="inlineStr"><is><t>{escape(value)}</t></is></c>'
    attributes, content = value if isinstance(value, tuple) else ("", value)
    return f'<c r="{place}" {attributes}><v>{content}</v></c>'
