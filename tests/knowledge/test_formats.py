import io

import docx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from pypdf import PdfWriter
from pypdf.generic import DecodedStreamObject, DictionaryObject, NameObject

from gate.errors import Refused
from knowledge.documents import formats, reader_process
from knowledge.documents.formats import read_file
from knowledge.documents.reader_process import read_apart


def pdf(text, password=None):
    writer, content, file = PdfWriter(), DecodedStreamObject(), io.BytesIO()
    page = writer.add_blank_page(300, 300)
    font = {NameObject("/Subtype"): NameObject("/Type1"), NameObject("/BaseFont"): NameObject("/Helvetica")}
    fonts = DictionaryObject({NameObject("/F"): DictionaryObject(font)})
    page[NameObject("/Resources")] = DictionaryObject({NameObject("/Font"): fonts})
    content.set_data(f"BT /F 12 Tf 20 200 Td ({text}) Tj ET".encode())
    page.replace_contents(content)
    if password:
        writer.encrypt(password)
    writer.write(file)
    return file.getvalue()


def word_file():
    document, file = docx.Document(), io.BytesIO()
    document.add_heading("Order form", 1)
    document.add_paragraph("Seats renew yearly", style="List Bullet")
    for cell, text in zip(document.add_table(1, 2).rows[0].cells, ["Seats", "240"], strict=True):
        cell.text = text
    document.save(file)
    return file.getvalue()


def test_markdown_keeps_its_structure_and_loses_its_markup():
    source = (
        "---\ntitle: 'Fees'\n---\n## Late\n\nAsk Ana **Silva** at [the desk](https://x.example), <your name>.\n\n"
        "3. One\n4. Two\n    - Inner\n\n| Plan | Fee |\n|---|---|\n| Pro | 5 &lt; 6 |\n"
    )
    assert read_file("a.md", source.encode()) == (
        "## Late\n\nAsk Ana Silva at the desk, <your name>.\n\n3. One\n4. Two\n  - Inner\n\nPlan | Fee\nPro | 5 < 6",
        "Fees",
    )


def test_html_loses_what_a_reader_never_sees():
    source = "<title>Fees</title><style>p{}</style><h1>Late</h1><p>Ana&nbsp;<b>Sil</b>va<script>x()</script><p>Next"
    assert read_file("a.HTML", source.encode()) == ("# Late\n\nAna Silva\n\nNext", "Fees")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_text_is_read_in_the_usual_encodings(encoding):
    found = read_file("refund_policy.txt", "Café *fees* are €5.\r\n\r\n\r\nEnd".encode(encoding))
    assert found == ("Café *fees* are €5.\n\nEnd", "refund policy")


def test_tags_that_are_never_closed_stay_text():
    assert read_file("a.html", b"<p>Fees</p><!-- one > two <a <b").text == "Fees\n\n<!-- one > two <a <b"


def test_a_placeholder_that_looks_like_a_tag_hides_nothing():
    source = b"<style>p{}</style>\n\nName it <Title> or <style>.\n\nRefunds take 30 days."
    assert read_file("a.md", source).text == "Name it <Title> or <style>.\n\nRefunds take 30 days."


def test_word_keeps_content_controls_inner_tables_and_insertions():
    document, file = docx.Document(), io.BytesIO()
    field = f"<w:sdt {nsdecls('w')}><w:sdtContent><w:p><w:r><w:t>Term: 3 years</w:t></w:r></w:p></w:sdtContent></w:sdt>"
    document.element.body.insert(0, parse_xml(field))
    wide, _, fee = document.add_table(1, 3).rows[0].cells
    wide.merge(_).add_table(1, 1).cell(0, 0).text = "Fee"
    for change, amount in (("del", "5"), ("ins", "9")):
        tracked = f"<w:{change} {nsdecls('w')}><w:r><w:t>{amount}</w:t></w:r></w:{change}>"
        fee.paragraphs[0]._p.append(parse_xml(tracked))
    document.save(file)
    assert read_file("o.docx", file.getvalue()).text == "Term: 3 years\n\nFee | 9"


def test_a_reader_process_returns_the_text_or_the_refusal():
    assert read_apart(read_file, "o.docx", word_file()) == read_file("o.docx", word_file())
    with pytest.raises(Refused, match="damaged"):
        read_apart(read_file, "a.pdf", b"%PDF")


def test_a_reader_process_that_never_ends_is_stopped(monkeypatch):
    monkeypatch.setattr(reader_process, "MAX_CPU_SECONDS", 1)
    with pytest.raises(Refused, match="within 1 seconds"):
        read_apart(sum, range(10**15))


def test_pdf_and_word():
    assert read_file("terms.pdf", pdf("Refunds take 30 days.")) == ("Refunds take 30 days.", "terms")
    assert read_file("o.docx", word_file()) == ("# Order form\n\n- Seats renew yearly\n\nSeats | 240", "Order form")


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.doc", lambda: b"x", "cannot be read"),
        ("a.pdf", lambda: b"%PDF-1.4 cut short", "damaged"),
        ("a.docx", lambda: b"PK", "damaged"),
        ("a.md", lambda: b"Kept\n\n" + b">" * 60 + b" deep", "nested"),
        ("a.pdf", lambda: pdf(""), "no text"),
        ("a.pdf", lambda: pdf("Secret", password="p"), "password"),
        ("a.txt", lambda: bytes(formats.MAX_FILE_BYTES + 1), "larger than 15 MB"),
    ],
)
def test_a_file_that_cannot_be_read_is_refused_with_the_cause(name, content, cause):
    with pytest.raises(Refused, match=cause):
        read_file(name, content())


@pytest.mark.parametrize(("limit", "cause"), [("MAX_UNPACKED_BYTES", "unpacks"), ("MAX_CHARACTERS", "longer")])
def test_a_packed_file_has_limits(monkeypatch, limit, cause):
    monkeypatch.setattr(formats, limit, 10)
    with pytest.raises(Refused, match=cause):
        read_file("a.docx", word_file())
