"""The types with which each app declares its data, in a list named `DECLARED` in its own `personal_data.py`.

Every table is declared, and every folder of stored files. docs/erasure.md has examples.
"""

import uuid
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from typing import Any, NamedTuple, TypeVar

from django.apps import apps
from django.core.files.storage import default_storage
from django.db.models import Model, Q

from gate.mentions import may_name, redacted, strings_in
from gate.models import Block, Refusal, State, Tombstone
from gate.terms import Search

Table = type[Model] | str
T = TypeVar("T")


@dataclass
class Target:
    """What one request is after. Parts that do not apply to it are empty."""

    request: uuid.UUID
    subjects: frozenset[int] = frozenset()  # the person, with every key merged into them
    search: Search = field(default_factory=Search)
    claims: frozenset[int] = frozenset()  # claims that go whatever they say
    things: frozenset[tuple[str, int]] = frozenset()
    facts: frozenset[tuple[int, int, str]] = frozenset()
    # The store fills these in as it is searched, which is before any place of the default order.
    removed_claims: set[int] = field(default_factory=set)  # every claim and decision whose value goes
    touched_subjects: set[int] = field(default_factory=set)  # the other subjects that lose one

    def ids(self, kind: str) -> list[int]:
        return [id for thing_kind, id in self.things if thing_kind == kind]


class Item(NamedTuple):
    """One row or file in reach."""

    id: Any
    subject_id: int | None = None  # in whose record it stands
    text: str = ""  # the text that names the person, where that is why it is in reach


@dataclass(frozen=True)
class Impersonal:
    """A table that can never hold anything personal. It is still searched, but the scrub does not rewrite it."""

    table: Table
    why: str


@dataclass(frozen=True)
class OwnRecords:
    """Rows that stand for someone or something else, such as colleagues. A match makes the identifier a shared one."""

    table: type[Model]
    label: str
    fields: Sequence[str]


@dataclass(frozen=True, kw_only=True)
class Place:
    """Somewhere to purge. All places are searched first, without locks; then all are purged in one transaction."""

    label: str  # what the officer reads. Places with one label are counted together
    order: int = 50  # lower goes first. The store's claims go at 10, its subjects at 90

    def find(self, target: Target) -> list[Item]:
        raise NotImplementedError

    def purge(self, target: Target, items: list[Item]) -> None:
        raise NotImplementedError

    def tombstones(self, target: Target, items: list[Item]) -> Mapping[str, Iterable[str]]:
        """Texts to bury before these items go, by `gate.tombstones.Kind`."""
        return {}


@dataclass(frozen=True)
class Personal(Place):
    """A table that is purged by rule."""

    table: type[Model]
    subject: str | None = None  # the column of the subject that a row belongs to: a person's rows are deleted
    thing: tuple[str, str] | None = None  # a removable kind and the column of its id: its rows are deleted
    cites: str | None = None  # an array of claim ids: a row that cites a removed claim is deleted
    delete_on_mention: Sequence[str] = ()  # text, array or JSON fields: a row that names the person is deleted
    redact: Sequence[str] = ()  # text, array or JSON fields: the person is cut out, and the rest stays

    def find(self, target: Target) -> list[Item]:
        rows = self.table._base_manager
        items = {id: Item(id) for id in rows.filter(self._belonging(target)).values_list("pk", flat=True)}
        fields = [*self.delete_on_mention, *self.redact]
        candidates = rows.filter(may_name(self.table, fields, target.search))
        for id, *values in candidates.values_list("pk", *fields, *filter(None, [self.subject])):
            subject_id = values.pop() if self.subject else None
            if id not in items and (text := _naming(values, target, subject_id)):
                items[id] = Item(id, subject_id, text)
        return list(items.values())

    def purge(self, target: Target, items: list[Item]) -> None:
        rows = self.table._base_manager
        rows.filter(self._belonging(target)).delete()
        for row in rows.filter(pk__in=[item.id for item in items if item.text]).select_for_update():
            subject_id = getattr(row, self.subject) if self.subject else None
            if _naming([getattr(row, name) for name in self.delete_on_mention], target, subject_id):
                rows.filter(pk=row.pk).delete()
            elif self.redact:
                changes = {name: self._redacted(row, name, target, subject_id) for name in self.redact}
                rows.filter(pk=row.pk).update(**changes)

    def _redacted(self, row: Model, name: str, target: Target, subject_id: int | None) -> Any:
        value = redacted(getattr(row, name), target.search, subject_id)
        return value[: getattr(row._meta.get_field(name), "max_length", None)] if isinstance(value, str) else value

    def _belonging(self, target: Target) -> Q:
        rule = Q(pk__in=[])
        if self.subject:
            rule |= Q(**{f"{self.subject}__in": target.subjects})
        if self.thing:
            rule |= Q(**{f"{self.thing[1]}__in": target.ids(self.thing[0])})
        if self.cites and target.removed_claims:
            rule |= Q(**{f"{self.cites}__overlap": list(target.removed_claims)})
        return rule


@dataclass(frozen=True)
class Custom(Place):
    """Tables that are purged by the app's own functions. `remove` is called only where `reach` found something."""

    tables: Sequence[Table]
    reach: Callable[[Target], list[Item]]
    remove: Callable[[Target, list[Item]], None]
    bury: Callable[[Target, list[Item]], Mapping[str, Iterable[str]]] | None = None

    def find(self, target: Target) -> list[Item]:
        return self.reach(target)

    def purge(self, target: Target, items: list[Item]) -> None:
        if items:
            self.remove(target, items)

    def tombstones(self, target: Target, items: list[Item]) -> Mapping[str, Iterable[str]]:
        return self.bury(target, items) if self.bury else {}


@dataclass(frozen=True)
class StoredFiles(Place):
    """A top folder of Django's default storage. A file that names the person is deleted whole."""

    folder: str
    decode: Callable[[str, bytes], Iterable[str]]  # from a file's name and bytes to all its text
    belonging: Callable[[Target], Iterable[str]] | None = None  # names of files that go whatever they say
    forget: Callable[[list[str]], None] | None = None  # updates the rows that pointed at the deleted files

    def find(self, target: Target) -> list[Item]:
        items = {name: Item(name) for name in (self.belonging(target) if self.belonging else ())}
        for name in self.names() if target.search.sought else ():
            if name not in items and (text := _naming(self.texts(name), target, None)):
                items[name] = Item(name, None, text)
        return list(items.values())

    def purge(self, target: Target, items: list[Item]) -> None:
        for item in items:
            default_storage.delete(item.id)
        if items and self.forget:
            self.forget([item.id for item in items])

    def names(self) -> Iterator[str]:
        return _files_under(self.folder)

    def texts(self, name: str) -> list[str]:
        try:
            with default_storage.open(name) as file:
                return [name, *self.decode(name, file.read())]
        except FileNotFoundError:  # An upload that was imported meanwhile.
            return []


@dataclass(frozen=True)
class Belongings:
    """What goes with a person or a thing, and is hidden from the moment of approval."""

    claims: Collection[int] = ()
    things: Collection[tuple[str, int]] = ()
    tombstones: Mapping[str, Collection[str]] = field(default_factory=dict)  # texts, by `gate.tombstones.Kind`


@dataclass(frozen=True)
class OfPerson:
    """Finds a person's belongings at approval, such as their own messages and the claims drawn from them."""

    belongings: Callable[[Target], Belongings]


@dataclass(frozen=True, kw_only=True)
class Removable:
    """A kind of thing that is removed through the states of an erasure. Places purge it: see `Target.ids`."""

    kind: str
    label: str
    # Each one's id, with a text that names it alone, also in a restored database. The ledger gets its keyed hash.
    references: Callable[[], Iterable[tuple[int, str]]]
    describe: Callable[[int], str]
    remains: Callable[[int], int]  # the verification's count of what is left. It must not reuse the purge's selection
    belongings: Callable[[int], Belongings] = lambda id: Belongings()
    is_busy: Callable[[int], bool] = lambda id: False  # still growing, so a block on what it holds now would miss some


@dataclass(frozen=True)
class Unresolved:
    """Lines for the receipt about copies beyond reach. Asked before the purge and before signing."""

    lines: Callable[[Target], Iterable[str]]


def declared(kind: type[T]) -> list[T]:
    return [declaration for declaration in _declarations() if isinstance(declaration, kind)]


def places() -> list[Place]:
    return sorted(declared(Place), key=lambda place: place.order)


def removable(kind: str) -> Removable:
    return {thing.kind: thing for thing in declared(Removable)}[kind]


def table_name(table: Table) -> str:
    return table if isinstance(table, str) else table._meta.db_table


def declared_tables() -> set[str]:
    tables = [table for place in declared(Custom) for table in place.tables]
    tables += [one.table for one in _declarations() if isinstance(one, Impersonal | OwnRecords | Personal)]
    return set(map(table_name, tables))


@cache
def _declarations() -> list[object]:
    modules = (f"{app.name}.personal_data" for app in apps.get_app_configs())
    return [declaration for name in modules if find_spec(name) for declaration in import_module(name).DECLARED]


def _naming(values: list[Any], target: Target, subject_id: int | None) -> str:
    return next((text for text in strings_in(values) if target.search.mentions(text, subject_id)), "")


def _files_under(folder: str) -> Iterator[str]:
    try:
        folders, files = default_storage.listdir(folder)
    except FileNotFoundError:
        return
    yield from (f"{folder}/{name}" for name in files)
    for name in folders:
        yield from _files_under(f"{folder}/{name}")


DECLARED = [
    Impersonal(State, "The ledger's id and position."),
    Impersonal(Block, "Ids, keyed hashes, and terms under a key that is destroyed before the receipt."),
    Impersonal(Tombstone, "Keyed hashes."),
    Personal(Refusal, label="Names of sources", delete_on_mention=["source"]),
]
