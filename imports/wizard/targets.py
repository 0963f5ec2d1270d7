"""What a column can become, as the options of one menu.

An option is `own:FIELD`, `account:FIELD` for the account beside a person, either with `:monthly` after it,
`joined:FIELD` for a part of a value, or `new:TYPE`.
"""

from collections.abc import Collection, Iterator

from claims.models import ACCOUNT, PERSON, Predicate
from claims.values import ValueType
from imports.mapping import Mapping

Options = list[tuple[str, str]]

TYPE_WORDS = {
    ValueType.TEXT: "text",
    ValueType.NUMBER: "number",
    ValueType.MONEY: "money",
    ValueType.DATE: "date",
    ValueType.BOOLEAN: "yes or no",
    ValueType.EMAIL: "e-mail address",
    ValueType.PHONE: "phone number",
    ValueType.DOMAIN: "web domain",
    ValueType.ACCOUNT: "id of an account",
    ValueType.PERSON: "id of a person",
}


def target_groups(mapping: Mapping, predicates: Collection[Predicate], guess: ValueType) -> list[tuple[str, Options]]:
    is_wide, is_person = mapping.shape == "wide", mapping.kind == PERSON
    own = list(field_options("own", mapping.kind, predicates, monthly=is_wide))
    if is_wide and is_person:
        own.insert(1, ("joined:name", "Part of the name"))
    groups = [("The person" if is_person else "The account", own)]
    if is_wide and is_person and not mapping.rollups:
        theirs = field_options("account", ACCOUNT, predicates, monthly=True)
        groups.append(("Their account", [(value, f"Account: {label}") for value, label in theirs]))
    types = sorted(TYPE_WORDS, key=lambda kind: kind != guess)
    return [*groups, ("A new field, named after the column", [(f"new:{it}", new_label(it)) for it in types])]


def field_options(
    side: str, kind: str, predicates: Collection[Predicate], *, monthly: bool = False
) -> Iterator[tuple[str, str]]:
    for predicate in predicates:
        if predicate.applies_to in ("", kind):
            yield f"{side}:{predicate.name}", predicate.label
            if monthly and predicate.name == "arr":
                yield f"{side}:arr:monthly", f"{predicate.label}, from a monthly amount"


def new_label(kind: ValueType) -> str:
    return f"New field: {TYPE_WORDS[kind]}"


def match_options(mapping: Mapping) -> Options:
    """As `own:WAY` or `account:WAY`, with the ways of a mapping's [match]."""
    ids = [("own:id", "Its Salesforce or Stripe id"), ("own:id:hubspot", "Its HubSpot id")]
    if mapping.kind == ACCOUNT:
        return [("own:domain", "Company domain"), *ids]
    theirs = [] if mapping.rollups else [("account:domain", "Their account's domain")]
    return [("own:email", "E-mail address"), *ids, *theirs]
