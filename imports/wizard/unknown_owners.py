"""The account owners in a file who are not yet known as our users, and learning who they are."""

from itertools import islice

from django.db import transaction

from access.audit import audit
from access.models import User
from gate.screen import admit_write
from gate.spelling import fold_text
from imports.headers import position_of, row_test
from imports.mapping import Mapping
from imports.models import OwnerAlias
from imports.owners import owner_names
from imports.tables import Table, header_key
from imports.uploads import admitted
from imports.wizard.samples import shown_rows

MOST_OWNERS = 60
_ROWS_SEARCHED = 100_000
_LONGEST_NAME = 150


def unknown_owners(table: Table, mapping: Mapping) -> list[str]:
    known = owner_names()
    settled = {*known, *(value.fact for value in known.values()), "", *map(fold_text, mapping.blank)}
    rows: dict[str, tuple[str, list[str]]] = {}
    fields = {header_key(name) for name, to in mapping.fields.items() if to == "owner"}
    field_at = position_of(mapping.predicate, mapping, table) if fields else None
    for at in _owner_columns(table, mapping, in_history=bool(fields)):
        for cells in filter(row_test(mapping, table), islice(table.good_cells(), _ROWS_SEARCHED)):
            name = cells[at].strip()
            is_owner = field_at is None or header_key(cells[field_at]) in fields
            if is_owner and len(rows) < MOST_OWNERS and len(name) <= _LONGEST_NAME and fold_text(name) not in settled:
                rows.setdefault(fold_text(name), (name, cells))
    shown = shown_rows([cells for _, cells in rows.values()], table, mapping)
    return sorted(name for name, cells in rows.values() if cells in shown and name.isprintable())


@transaction.atomic
def learn_owners(*, aliases: dict[str, int], by: User) -> None:
    screen = admit_write()
    for name, user_id in aliases.items():
        if admitted(screen, name) == name:
            OwnerAlias.objects.update_or_create(alias=fold_text(name), defaults={"user_id": user_id})
            audit("owner.matched", by=by, user=user_id)


def _owner_columns(table: Table, mapping: Mapping, *, in_history: bool) -> list[int]:
    columns = [*mapping.columns.items(), *(mapping.account.columns.items() if mapping.account else ())]
    columns += [(rollup.column, rollup.predicate) for rollup in mapping.rollups]
    headers = [mapping.value] if in_history else [header for header, to in columns if to == "owner"]
    return [at for header in headers if (at := position_of(header, mapping, table)) is not None]
