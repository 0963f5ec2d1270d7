"""Finding and creating predicates, and reading a raw value as one of theirs."""

import difflib
import re
from collections.abc import Callable
from typing import Any

from django.db import transaction

from access.audit import audit
from access.installation import installation
from access.models import User
from claims.built_in import label_for
from claims.models import Predicate
from claims.values import RawValue, Value, ValueType, parse_value
from gate.errors import Conflict, Refused
from gate.queueing import queue_task
from gate.screen import current_screen

MAX_PREDICATES = 2_000
_NAME = re.compile(r"[a-z][a-z0-9_]{0,62}")


class Predicates(dict[str, Predicate]):
    """Every predicate by name. An unknown name is refused as a typo."""

    def __missing__(self, name: str) -> Predicate:
        close = difflib.get_close_matches(name[:100].lower(), self, n=1)
        hint = f"Did you mean {close[0]!r}?" if close else "An admin can create it."
        raise Refused(f"Unknown predicate {name[:100]!r}. {hint}")


def all_predicates() -> Predicates:
    return Predicates((predicate.name, predicate) for predicate in Predicate.objects.all())


def check_name(name: str) -> None:
    if not _NAME.fullmatch(name):
        raise Refused(f"{name[:100]!r} cannot be a field's name: use up to 63 lower-case letters, digits and _.")


def create_predicate(*, name: str, type: str, many: bool = False, label: str = "", by: User | None) -> Predicate:
    """Create it, or return the same one that already exists."""
    check_name(name)
    if type not in list(ValueType):
        raise Refused(f"Unknown type {type[:100]!r}. The types are {', '.join(ValueType)}.")
    with transaction.atomic():
        predicate, created = Predicate.objects.get_or_create(
            name=name, defaults={"type": type, "many": many, "label": label or label_for(name)}
        )
        if (predicate.type, predicate.many) != (type, many):
            shape = "many-valued" if predicate.many else "single-valued"
            raise Conflict(f"{name!r} already exists as {shape} {predicate.type}, which cannot change.")
        if created:
            if Predicate.objects.count() > MAX_PREDICATES:
                raise Refused(f"An installation holds at most {MAX_PREDICATES:,} fields.")
            audit("predicate.created", by=by, predicate_id=predicate.id)
    return predicate


@transaction.atomic
def change_predicate(*, predicate_id: int, by: User, **settings: Any) -> None:
    """A new epsilon reaches existing slots in the background, as a write like any other."""
    predicate = Predicate.objects.select_for_update().get(id=predicate_id)
    predicate.epsilon_pending |= settings.get("epsilon", predicate.epsilon) != predicate.epsilon
    for name, value in settings.items():
        setattr(predicate, name, value)
    allowed_only(predicate)  # refuses a list that cannot be read
    predicate.save()
    if predicate.epsilon_pending:
        queue_task("claims.tasks.apply_margins")
    audit("predicate.changed", by=by, predicate_id=predicate.id, epsilon=predicate.epsilon)


def allowed_only(predicate: Predicate) -> Callable[[Value], Value]:
    """Return a function that turns an alias into its allowed value, and refuses any value that is not listed."""
    kind = ValueType(predicate.type)
    spellings: dict[str, Value] = {}
    for allowed, aliases in predicate.allowed.items():
        meant = parse_value(kind, allowed)
        for spelling in (allowed, *aliases):
            if spellings.setdefault(parse_value(kind, spelling).fact, meant) != meant:
                raise Refused(f"{spelling!r} stands for two of the allowed values.")

    listed = current_screen().redact(", ".join(predicate.allowed)) if spellings else ""

    def choose(value: Value) -> Value:
        if not spellings:
            return value
        if value.fact not in spellings:
            raise Refused(f"{predicate.label} must be one of: {listed}.")
        return spellings[value.fact]

    return choose


def value_reader(predicate: Predicate) -> Callable[[RawValue], Value]:
    """Return a function that reads what a person or a program gave as a value of this predicate."""
    kind, choose, place = ValueType(predicate.type), allowed_only(predicate), installation()

    def read(raw: RawValue) -> Value:
        return choose(parse_value(kind, raw, currency=place.currency, region=place.phone_region, zone=place.zone))

    return read
