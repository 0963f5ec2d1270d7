"""Finding a person's identifiers again from their keyed hashes, in a database restored from before their erasure.

Their own record gives most of them. But a backup can be older than the record, and still name them in a note.
"""

import re
from dataclasses import dataclass, field
from typing import Any

from claims.identifiers import Identifier
from gate.keys import keyed_hash
from gate.personal_data import Target, places
from gate.terms import Search, Term, national_number, plain

_TOKEN = re.compile(r"[a-z0-9]+|\S")
_DIGITS = re.compile(r"\d(?:[\s()./-]{0,3}\d)+")


def fingerprint(term: Term) -> dict[str, Any]:
    """Recognises the term however it is spaced."""
    country, squeezed = "", "".join(plain(term.text).split())
    if term.kind == "phone":
        country, national, extension = national_number(term.text)
        squeezed = national + extension
    return {"kind": term.kind, "hash": keyed_hash("term", squeezed), "length": len(squeezed), "country": country}


def recover(wanted: list[dict[str, Any]], target: Target) -> list[Identifier]:
    """Read all the text of every place, and return what fits these fingerprints."""
    if not wanted:
        return []
    reader = _Reader(terms=(_Everything("name", ""),), wanted={(one["length"], one["hash"]): one for one in wanted})
    for place in places():
        place.find(Target(target.request, search=reader))
    return list(reader.found)


class _Everything(Term):
    @property
    def like(self) -> str:
        return "%"


@dataclass(frozen=True)
class _Reader(Search):
    """A search that is shown every text and matches none."""

    wanted: dict[tuple[int, str], dict[str, Any]] = field(default_factory=dict)
    found: set[Identifier] = field(default_factory=set)

    def matching_terms(self, text: str, subject_id: int | None = None) -> list[Term]:
        folded, lengths = plain(text), {length for length, _ in self.wanted}
        tokens, longest = list(_TOKEN.finditer(folded)), max(lengths)
        for index, first in enumerate(tokens):
            squeezed = ""
            for last in tokens[index : index + longest]:
                if len(squeezed := squeezed + last[0]) > longest:
                    break
                if len(squeezed) in lengths:
                    self._try(squeezed, folded[first.start() : last.end()])
        for number in _DIGITS.findall(folded):
            digits = re.sub(r"\D", "", number)
            for length in lengths:
                for start in range(len(digits) - length + 1):
                    self._try(digits[start : start + length], number)
        return []

    def _try(self, squeezed: str, written: str) -> None:
        if one := self.wanted.get((len(squeezed), keyed_hash("term", squeezed))):
            text = " ".join(written.split())
            if one["kind"] == "phone":
                text = f"+{one['country']}{squeezed}" if one["country"] else squeezed
            self.found.add(Identifier(one["kind"], text, text))
