"""What the rules and the language model both produce."""

from typing import NamedTuple

from claims.built_in import BuiltIn

FIELDS = {
    field.name.lower(): field
    for field in (
        *(BuiltIn.RENEWAL_DATE, BuiltIn.SEATS, BuiltIn.PLAN, BuiltIn.ARR),
        *(BuiltIn.CHAMPION, BuiltIn.TITLE, BuiltIn.PROMISE),
    )
}
LONGEST_QUOTE = 600


class Finding(NamedTuple):
    field: BuiltIn
    value: str  # empty for a champion
    quote: str  # exactly as it stands in the text
    name: str = ""  # of the champion or the title's holder; empty where that is the author
    by_model: bool = False
