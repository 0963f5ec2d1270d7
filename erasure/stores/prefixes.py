"""Which objects of a bucket are a person's: those under a prefix such as `customers/{email}/`.

One person's prefix can never match another's objects. An identifier is always followed by a slash and never holds
one, and no template begins inside the part of the bucket that another one divides among people.
"""

import re
from itertools import combinations
from typing import NamedTuple

from erasure.stores.contract import ErasureNotSupported, Person
from gate.errors import Refused

MOST_TEMPLATES = 20
_TEMPLATE = re.compile(r"((?:[^{}/][^{}]*)?)\{(email|key|phone)\}(/(?:[^{}]*/)?)")


class Template(NamedTuple):
    head: str
    kind: str
    tail: str

    @classmethod
    def parse(cls, text: str) -> "Template":
        if not (parts := _TEMPLATE.fullmatch(text)):
            raise Refused(
                f"“{text}” is not a usable prefix. It needs one of {{email}}, {{key}} or {{phone}}, a slash right "
                "after that, and a slash at its end but not at its start, as in customers/{email}/."
            )
        return cls(*parts.groups())

    def folders_of(self, person: Person) -> set[str]:
        """What stands for the placeholder. A key goes without its `person:`."""
        texts = {term.text for term in person.identifiers if term.kind == self.kind}
        folders = {text.partition(":")[2] for text in texts} if self.kind == "key" else texts
        if any("/" in folder or not folder.strip(".") for folder in folders):
            raise ErasureNotSupported("One of the person's identifiers cannot name a folder of its own.")
        return folders


def check_templates(texts: list[str], *, beside: list[str]) -> None:
    """`beside` are the templates of other stores on the same bucket."""
    if not 0 < len(texts) <= MOST_TEMPLATES:
        raise Refused(f"Give from 1 to {MOST_TEMPLATES} prefixes.")
    templates = sorted((Template.parse(text), text) for text in [*texts, *beside])
    for (outer, first), (inner, second) in combinations(templates, 2):
        if inner.head.startswith(outer.head) and (inner.head, inner.kind) != (outer.head, outer.kind):
            raise Refused(f"“{first}” and “{second}” overlap: one person's folder could hold another's.")
