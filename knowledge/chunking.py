"""Cutting a text into passages. Joined again they are the text, and an edit changes only the passages around it."""

import re
from collections.abc import Iterator
from typing import NamedTuple

LONGEST = 700
ENOUGH = 200  # A passage this long ends with its paragraph.
UNDER = " › "
HEADING = re.compile(r"(#{1,6}) (.{1,200})")

# Where to cut a stretch that is too long, best first: list items, sentences, lines, words, anywhere.
_CUTS = [
    re.compile(cut) for cut in (r"\n(?= *(?:-|\d+\.) )", r"(?<=[^\s.]{2}[.!?])\s+|(?<=[。！？])", r"\n", r"\s+", r"")
]


class Piece(NamedTuple):
    context: str
    text: str
    joint: str  # what stood between it and the next


def cut_into_pieces(title: str, text: str) -> list[Piece]:
    """`text` has a blank line between paragraphs, and Markdown's headings and list markers."""
    pieces: list[Piece] = []
    headings: dict[int, str] = {}
    body = 0  # the length of the last piece, without its headings
    for paragraph in filter(str.strip, text.split("\n\n")):
        if heading := HEADING.fullmatch(paragraph):
            level = len(heading[1])
            headings = {above: words for above, words in headings.items() if above < level} | {level: heading[2]}
        context = UNDER.join(dict.fromkeys([title, *headings.values()]))
        for index, (unit, joint) in enumerate(_units(paragraph, "\n\n")):
            last = pieces[-1] if pieces else Piece("", "", "")
            rounded_off = index == 0 and body >= ENOUGH and not last.text.endswith(":")
            full = body + len(last.joint) + len(unit) > LONGEST if body else len(last.text) > LONGEST
            if not pieces or rounded_off or full or (heading and body):
                pieces.append(Piece(context, unit, joint))
                body = 0 if heading else len(unit)
            else:
                pieces[-1] = Piece(context, last.text + last.joint + unit, joint)
                body += 0 if heading else len(last.joint) + len(unit)
    return pieces


def without_headings(text: str) -> str:
    """A passage as it is quoted: its headings are in its context."""
    return "\n\n".join(part for part in text.split("\n\n") if not HEADING.fullmatch(part)) or text.lstrip("# ")


def _units(text: str, joint: str, depth: int = 0) -> Iterator[tuple[str, str]]:
    if len(text) <= LONGEST:
        yield text, joint
        return
    start = 0
    for cut in _CUTS[depth].finditer(text):
        if start < cut.start() and cut.end() < len(text):
            yield from _units(text[start : cut.start()], cut[0], depth + 1)
            start = cut.end()
    yield from _units(text[start:], joint, depth + 1)
