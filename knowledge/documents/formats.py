"""A file's text. The file itself is not kept: a person could not be cut out of it."""

import io
import logging
import zipfile
from collections.abc import Callable, Iterator
from pathlib import PurePath

from gate.errors import Refused
from knowledge.documents.markup import Extracted, read_html, read_markdown, tidy
from knowledge.documents.reader_process import read_apart
from knowledge.documents.word import word_paragraphs

MAX_FILE_BYTES = 15 << 20
MAX_UNPACKED_BYTES = 100 << 20
MAX_PAGES = 500
MAX_CHARACTERS = 1_000_000
_QUICKLY_READ = 20_000  # characters

TEXT_READERS: dict[str, Callable[[str], Extracted]] = {
    "markdown": read_markdown,
    "text": lambda text: Extracted(tidy(text)),
    "html": read_html,
}
_TEXT_SUFFIXES = {".md": "markdown", ".markdown": "markdown", ".txt": "text", ".html": "html", ".htm": "html"}
SUFFIXES = (*_TEXT_SUFFIXES, ".pdf", ".docx")

# Its warnings quote the file.
logging.getLogger("pypdf").setLevel(logging.CRITICAL)


def read_text(text: str, format: str = "markdown") -> Extracted:
    # HTML is mostly tags, so only the size of a file limits it.
    if len(text) > (limit := MAX_FILE_BYTES if format == "html" else MAX_CHARACTERS):
        raise Refused(f"The text is longer than {limit:,} characters.")
    return TEXT_READERS[format](text)


def read_sent_text(text: str, format: str = "markdown") -> Extracted:
    """For a web request, which a long text must not hold up."""
    return read_text(text, format) if len(text) <= _QUICKLY_READ else read_apart(read_text, text, format)


def read_file(name: str, content: bytes) -> Extracted:
    """Without a title of its own, it has the file's name."""
    path = PurePath(name)
    suffix = path.suffix.lower()
    if suffix not in SUFFIXES:
        raise Refused(f"This kind of file cannot be read. Use one of: {', '.join(SUFFIXES)}.")
    if len(content) > MAX_FILE_BYTES:
        raise Refused(f"The file is larger than {MAX_FILE_BYTES >> 20} MB.")
    if suffix in _TEXT_SUFFIXES:
        found = read_text(decoded(content), _TEXT_SUFFIXES[suffix])
    else:
        found = _read_packed(_pdf_paragraphs if suffix == ".pdf" else _docx_paragraphs, content, suffix)
    if not found.text:
        raise Refused("The file holds no text. A scan needs text recognition (OCR) first.")
    return Extracted(found.text, found.title or path.stem.replace("_", " ").replace("-", " "))


def decoded(content: bytes) -> str:
    from charset_normalizer import from_bytes

    match = from_bytes(content, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1).best()
    if match is None:
        raise Refused("The file is not text in UTF-8, UTF-16 or Windows-1252.")
    return str(match)


def _read_packed(paragraphs: Callable[[io.BytesIO], Iterator[str]], content: bytes, suffix: str) -> Extracted:
    found, length = [], 0
    try:
        for paragraph in paragraphs(io.BytesIO(content)):
            found.append(paragraph.replace("\x00", ""))
            if (length := length + len(paragraph)) > MAX_CHARACTERS:
                raise Refused(f"The text is longer than {MAX_CHARACTERS:,} characters.")
    except (Refused, MemoryError):
        raise
    except Exception:  # A damaged file can make either parser raise nearly anything.
        raise Refused(f"The file is damaged, or is not a {suffix} file.") from None
    return Extracted(tidy("\n\n".join(found)))


def _pdf_paragraphs(file: io.BytesIO) -> Iterator[str]:
    from pypdf import PdfReader

    pdf = PdfReader(file)
    if pdf.is_encrypted and not pdf.decrypt(""):
        raise Refused("The PDF needs a password. Save a copy without one.")
    if len(pdf.pages) > MAX_PAGES:
        raise Refused(f"The PDF has more than {MAX_PAGES} pages.")
    for page in pdf.pages:
        yield page.extract_text()


def _docx_paragraphs(file: io.BytesIO) -> Iterator[str]:
    if sum(member.file_size for member in zipfile.ZipFile(file).infolist()) > MAX_UNPACKED_BYTES:
        raise Refused(f"The file unpacks to more than {MAX_UNPACKED_BYTES >> 20} MB.")
    return word_paragraphs(file)
