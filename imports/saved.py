"""A source's saved mappings, which the wizard, the command line, syncs and the API share."""

from pathlib import Path

from django.db import transaction
from django.db.models import QuerySet

from access.audit import audit
from access.models import User
from claims.predicates import all_predicates
from claims.sources import source_named
from claims.values import ValueType
from gate.errors import NotFound, Refused
from gate.screen import admit_write
from imports.headers import missing_columns
from imports.mapping import CLAIM_ROWS, Mapping, Types, read_mapping, write_mapping
from imports.models import SavedMapping
from imports.tables import Table, header_key, open_table
from imports.uploads import admitted

_ALIKE = 0.5


def field_types() -> Types:
    return {name: (ValueType(predicate.type), predicate.many) for name, predicate in all_predicates().items()}


def mapping_for(path: Path, *, source: str, toml: Path | None = None, name: str | None = None) -> Mapping:
    """The mapping in the TOML file, else the source's own for this table, else one claim a row."""
    if toml is None:
        return saved_mapping(path, source=source, name=name) or CLAIM_ROWS
    try:
        return read_mapping(toml.read_text(encoding="utf-8-sig"))
    except UnicodeDecodeError:
        raise Refused(f"{toml.name} is not UTF-8 text, as TOML must be.") from None


def saved_mapping(path: Path, *, source: str, name: str | None = None) -> Mapping | None:
    saved = likeliest(path, SavedMapping.objects.filter(source__name__iexact=" ".join(source.split())), name=name)
    return read_mapping(saved.toml) if saved else None


def likeliest(
    path: Path, among: QuerySet[SavedMapping], *, name: str | None, least: float = _ALIKE
) -> SavedMapping | None:
    """The one made for the most similar header. It may name a column that has vanished, which then stops the import.

    Having the mapping's columns is not enough: a table of contacts has an Id and a Name, as one of accounts does.
    """
    if not among:
        return None
    table = open_table(path, name, {header for saved in among for header in saved.header})

    def rank(saved: SavedMapping) -> tuple[float, bool, int]:
        return _likeness(saved, table), not missing_columns(read_mapping(saved.toml), table), saved.pk

    return max((saved for saved in among if _likeness(saved, table) >= least), key=rank, default=None)


def save_mapping(path: Path, *, mapping: Mapping, source: str, by: User | None) -> None:
    """Keep it for the next file like this one, in place of those that it supersedes."""
    table = open_table(path, expected_headers=mapping.headers())
    with transaction.atomic():
        screen, owner = admit_write(), source_named(source)
        for saved in owner.mappings.all():
            if _is_superseded(saved, mapping, table):
                saved.delete()
        header = [admitted(screen, name.replace("\0", "")) for name in table.header]
        saved = owner.mappings.create(header=header, toml=admitted(screen, write_mapping(mapping)), by=by)
        audit("mapping.saved", by=by, mapping=saved.pk, source=owner.id)


@transaction.atomic
def forget_mapping(*, mapping_id: int, by: User) -> int:
    """Returns the id of its source."""
    saved = find_mapping(mapping_id)
    saved.delete()
    audit("mapping.deleted", by=by, mapping=mapping_id, source=saved.source_id)
    return saved.source_id


def find_mapping(mapping_id: int) -> SavedMapping:
    if saved := SavedMapping.objects.filter(pk=mapping_id).select_related("source").first():
        return saved
    raise NotFound("There is no such mapping.")


def _is_superseded(saved: SavedMapping, mapping: Mapping, table: Table) -> bool:
    old, likeness = read_mapping(saved.toml), _likeness(saved, table)
    same_subjects = (old.shape, old.kind, old.key) == (mapping.shape, mapping.kind, mapping.key)
    return likeness == 1 or (likeness >= _ALIKE and same_subjects and not missing_columns(old, table))


def _likeness(saved: SavedMapping, table: Table) -> float:
    """The share of all their columns that both have."""
    then, now = set(map(header_key, saved.header)), set(map(header_key, table.header))
    return len(then & now) / len(then | now)
