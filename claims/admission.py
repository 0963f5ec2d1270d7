"""Keeps erased and blocked people out of a write. What is refused here is stored nowhere."""

from collections.abc import Collection, Iterator, Sequence
from uuid import UUID

from claims.keys import kind_of, reference_to
from claims.models import PERSON, Predicate
from claims.statements import Statement
from claims.subjects import NO_SUCH_SUBJECT
from claims.values import SUBJECT_KINDS, Value, ValueType, parse_value
from claims.writing import Write
from gate.errors import Conflict, NotFound
from gate.screen import current_screen
from gate.spelling import fold_email
from gate.tombstones import Kind, buried_by, fact_text, record_text, redact_buried

_ADDRESSES = {ValueType.EMAIL: Kind.EMAIL, ValueType.PHONE: Kind.PHONE}

# The position of each refused statement, with the erasure whose tombstone refused it, or None for a block.
Refusals = dict[int, UUID | None]


def keys_named(statements: Sequence[Statement]) -> set[str]:
    """The subjects of the statements, and those they refer to."""
    keys = {statement.subject for statement in statements}
    return keys | {said.value.fact for said in statements if said.value and said.predicate.is_reference}


def erased_among(names: Collection[str]) -> dict[str, UUID]:
    """Of these keys and e-mail addresses, an erased person's. A key may be an address, also behind a prefix."""
    addresses = {name: fold_email(name.rpartition(":")[2]) for name in names if "@" in name}
    gone = buried_by(Kind.EMAIL, addresses.values())
    erased = buried_by(Kind.KEY, [name for name in names if name.startswith(PERSON)])
    return erased | {name: gone[address] for name, address in addresses.items() if address in gone}


def admit(
    write: Write, statements: Sequence[Statement], erased: dict[str, UUID]
) -> tuple[Sequence[Statement], Refusals]:
    """The statements with erased people's addresses redacted from their text, and those that must not be stored."""
    if write.screen.is_clear and not write.screen.buried_kinds:
        return statements, {}
    keys = keys_named(statements)
    write.find(keys)
    refusals: Refusals = {}
    if not write.screen.is_clear:
        refusals |= {position: None for position, said in enumerate(statements) if _is_blocked(write, said)}
    refusals |= dict(_by_tombstone(write, statements, keys, erased))
    return list(_redacted(statements)), refusals


def is_unremarkable(keys: list[str], columns: Sequence[tuple[Predicate, Sequence[Value | None]]]) -> bool:
    """Whether, with a clear screen, `admit` is sure to pass these new subjects' values unchanged. It asks in bulk."""

    def of_type(*types: str) -> set[Value]:
        return {value for predicate, values in columns if predicate.type in types for value in values if value}

    if not current_screen().buried_kinds:
        return True
    named = keys + [value.fact for value in of_type(*SUBJECT_KINDS, ValueType.EMAIL)]
    text = " ; ".join([value.text for value in of_type(ValueType.TEXT)])  # no key, address or number spans this
    return not (
        erased_among(named)
        or buried_by(Kind.PHONE, [value.fact for value in of_type(ValueType.PHONE)])
        or redact_buried([text]) != [text]
    )


def admit_decided(write: Write, statement: Statement) -> Value | None:
    """The value of a person's decision, which is held to the same checks as a source's claim."""
    if admit(write, [statement._replace(value=None)], {})[1]:
        raise NotFound(NO_SUCH_SUBJECT)
    [passed], refusals = admit(write, [statement], {})
    if refusals:
        raise Conflict("That value is blocked or was erased, so it cannot be stored.")
    return passed.value


def admit_reason(write: Write, reason: str) -> str:
    return write.screen.redact(redact_buried([reason])[0]) if reason else ""


def _by_tombstone(
    write: Write, statements: Sequence[Statement], keys: set[str], erased: dict[str, UUID]
) -> Iterator[tuple[int, UUID]]:
    stated = [(position, said, said.value.fact) for position, said in enumerate(statements) if said.value]
    people = {key for key in keys if kind_of(key) == PERSON}
    erased = erased | erased_among(keys)

    for value_type, kind in _ADDRESSES.items():
        addresses = [entry for entry in stated if entry[1].predicate.type == value_type]
        gone = buried_by(kind, {fact for _, _, fact in addresses})
        for position, said, fact in addresses:
            if fact in gone:
                yield position, gone[fact]
                if said.subject in people:
                    erased[said.subject] = gone[fact]  # the same person under a new key

    # A row may carry a person and their account under one record id: only the person's part is refused.
    rows = {(said.source.name, said.record, said.subject) for said in statements if said.record}
    records = [(record_text(source, record), key) for source, record, key in rows if key in people]
    gone = buried_by(Kind.RECORD, {record for record, _ in records})
    erased |= {key: gone[record] for record, key in records if record in gone}

    touched = {key for key, party in write.by_key.items() if party.touched_by_erasure}
    facts = {
        position: fact_text(said.subject, said.predicate.name, fact)
        for position, said, fact in stated
        if said.subject in touched
    }
    gone = buried_by(Kind.FACT, facts.values())
    yield from ((position, gone[text]) for position, text in facts.items() if text in gone)
    if erased:
        yield from ((n, erased[said.subject]) for n, said in enumerate(statements) if said.subject in erased)
        yield from ((n, erased[fact]) for n, said, fact in stated if fact in erased and said.predicate.is_reference)


def _is_blocked(write: Write, statement: Statement) -> bool:
    screen, party = write.screen, write.by_key.get(statement.subject)
    if screen.subjects.intersection((party.id, party.head)) if party else screen.mentions(statement.subject):
        return True
    if statement.record and screen.mentions(statement.record, party.head if party else None):
        return True
    if statement.value is None:
        return False
    text, fact = statement.value
    if statement.predicate.is_reference and (other := write.by_key.get(fact)):
        fact = reference_to(other.head)
    return not screen.shows_value(party.head if party else 0, statement.predicate.id, fact, text)


def _redacted(statements: Sequence[Statement]) -> Iterator[Statement]:
    texts = {said.value.text for said in statements if said.value and said.predicate.type == ValueType.TEXT}
    before = list(texts | {statement.record for statement in statements})
    changed = {old: new for old, new in zip(before, redact_buried(before), strict=True) if old != new}
    for statement in statements:
        if statement.record in changed:
            statement = statement._replace(record=changed[statement.record])
        if statement.value and statement.value.text in changed and statement.predicate.type == ValueType.TEXT:
            statement = statement._replace(value=parse_value(ValueType.TEXT, changed[statement.value.text]))
        yield statement
