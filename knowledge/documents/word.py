"""A Word file's body as with its tracked changes accepted.

It walks the XML, because the library's own text leaves out insertions, content controls and tables within tables.
"""

import io
from collections.abc import Iterator
from typing import Any

_W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_PARAGRAPH, _TABLE, _ROW, _CELL, _RUN = (_W + name for name in ("p", "tbl", "tr", "tc", "r"))
_TEXT_BOX = _W + "txbxContent"
# A text box is stored twice, the second time as a fallback for older programs.
_SKIPPED = {_W + "del", _W + "moveFrom", "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"}


def word_paragraphs(file: io.BytesIO) -> Iterator[str]:
    import docx

    document = docx.Document(file)
    styles = {style.style_id: style.name or "" for style in document.styles}
    for block in _nearest(document.element.body, _PARAGRAPH, _TABLE):
        if block.tag == _TABLE:
            rows = (_nearest(row, _CELL) for row in _nearest(block, _ROW))
            yield "\n".join(" | ".join(" ".join(_text_in(cell).split()) for cell in row) for row in rows)
        elif text := _text_of(block):
            yield _marker(styles.get(block.style, "")) + text


def _nearest(element: Any, *tags: str) -> Iterator[Any]:
    """The outermost of these elements below it, through any wrappers."""
    for child in element:
        if child.tag in tags:
            yield child
        elif child.tag not in _SKIPPED:
            yield from _nearest(child, *tags)


def _text_in(container: Any) -> str:
    return "\n".join(map(_text_of, _nearest(container, _PARAGRAPH)))


def _text_of(paragraph: Any) -> str:
    own = "".join(run.text for run in _nearest(paragraph, _RUN))
    return "\n".join([own, *map(_text_in, _nearest(paragraph, _TEXT_BOX))]).strip()


def _marker(style: str) -> str:
    kind, _, level = style.partition(" ")
    if kind == "Title" or (kind == "Heading" and level.isdecimal()):
        return "#" * min(int(level) if level.isdecimal() else 1, 6) + " "
    return "- " if kind == "List" else ""
