"""A dossier as Markdown, in which every value stays text."""

import re
from collections.abc import Iterator

from handoff.dossier.brief import Item, Section
from handoff.dossier.issuing import Dossier
from handoff.moment import day_or_time, exactly

# Inline syntax, the start of a bare link, and what would open a block at the start of an item.
_SYNTAX = re.compile(r"[\\`*_\[\]<>|#~&$]|:(?=//)|(?<=www)\.|^[-+=]", re.IGNORECASE)
_LIST_NUMBER = re.compile(r"^(\d+)([.)])")


def as_markdown(dossier: Dossier) -> str:
    return "\n\n".join(_blocks(dossier)) + "\n"


def _blocks(dossier: Dossier) -> Iterator[str]:
    brief = dossier.brief
    yield f"# {_text(brief.header.name)}"
    if parts := [f"{part.text} (contested)" if part.contested else part.text for part in brief.header.summary]:
        yield _text(" · ".join(parts))
    yield f"True on {exactly(dossier.at)}, as known on {exactly(dossier.known_at)}."
    if brief.records_begin:
        yield f"Records begin on {day_or_time(brief.records_begin)}."
    for section in [*([brief.contests] if brief.contests.items else []), *brief.standing, *brief.moving]:
        yield from _section(section)
    yield f"From Claimbook: <{dossier.link}>"


def _section(section: Section) -> Iterator[str]:
    yield f"## {section.title}"
    yield "\n".join(map(_item, section.items)) or section.empty
    if section.more:
        yield "There are more in Claimbook."


def _item(item: Item) -> str:
    parts = [
        item.label and f"**{_text(item.label)}**{':' if item.text else ''}",
        _text(item.text),
        item.flag and f"**({item.flag.lower()})**",
        item.note and f"({_text(item.note)})",
    ]
    return f"- {' '.join(filter(None, parts))}"


def _text(value: str) -> str:
    return _LIST_NUMBER.sub(r"\1\\\2", _SYNTAX.sub(r"\\\g<0>", " ".join(value.split())))
