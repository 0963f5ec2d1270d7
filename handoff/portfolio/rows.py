"""The cells of listed subjects. A cell holds every value that stands, so a contest can never pass for one value."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

from claims.built_in import BuiltIn
from claims.models import ACCOUNT, PERSON, Predicate
from claims.reading import Moment, facts_at
from claims.resolution.types import Standing
from gate.database import fetch
from gate.screen import current_screen
from handoff.health import tone_of
from handoff.record.labels import Labels, by_field, is_contested

COLUMNS = {
    ACCOUNT: (BuiltIn.PLAN, BuiltIn.ARR, BuiltIn.RENEWAL_DATE, BuiltIn.HEALTH, BuiltIn.OWNER),
    PERSON: (BuiltIn.TITLE, BuiltIn.WORKS_AT, BuiltIn.EMAIL, BuiltIn.PHONE),
}


class Cell(NamedTuple):
    text: str = ""
    contested: bool = False
    fact: str | None = None  # only where one value holds, undisputed
    link: str = ""


@dataclass(frozen=True)
class Row:
    id: int
    key: str
    kind: str
    name: str
    name_is_contested: bool
    cells: dict[str, Cell]  # by the predicate's name
    contested_fields: list[str]

    @property
    def in_brief(self) -> list[Cell]:
        """Enough to tell it from a namesake."""
        return [cell for cell in list(self.cells.values())[:2] if cell.text]

    @property
    def renews_on(self) -> date | None:
        renewal = self.cells["renewal_date"].fact
        return date.fromisoformat(renewal) if renewal else None

    @property
    def health_tone(self) -> str:
        return tone_of(self.cells["health"].fact)


def rows_of(subject_ids: Sequence[int], moment: Moment) -> list[Row]:
    """A row for each of these heads that the gate shows, in the same order."""
    if not subject_ids:
        return []
    wanted = [BuiltIn.NAME, *COLUMNS[ACCOUNT], *COLUMNS[PERSON]]
    facts = facts_at(subject_ids, moment, predicates=wanted)
    contested = by_field(facts_at(subject_ids, moment, standings=[Standing.CONTESTED]))
    predicates = Predicate.objects.in_bulk({*wanted, *(predicate_id for _, predicate_id in contested)})
    contested_fields = defaultdict(list)
    for (subject_id, predicate_id), rivals in sorted(contested.items()):
        if len(rivals) > 1:
            contested_fields[subject_id].append(predicates[predicate_id].label)
    held, labels = by_field(facts), Labels(predicates, moment, facts, subject_ids)

    def cell(subject_id: int, predicate_id: int) -> Cell:
        values = held.get((subject_id, predicate_id), [])
        if len(values) == 1 and not is_contested(values):
            return Cell(labels.text(values[0]), fact=values[0].fact, link=labels.link(values[0]))
        return Cell(labels.answer(values), is_contested(values))

    subjects = fetch("SELECT id, key, kind FROM claims_subject WHERE id = ANY(%s::bigint[])", [list(subject_ids)])
    screen = current_screen()
    rows = {
        id: Row(
            id=id,
            key=screen.redact(key, id),
            kind=kind,
            name=labels.names[id],
            name_is_contested=(id, BuiltIn.NAME) in contested,
            cells={predicates[column].name: cell(id, column) for column in COLUMNS[kind]},
            contested_fields=contested_fields[id],
        )
        for id, key, kind in subjects
        if id in labels.names
    }
    return [rows[id] for id in subject_ids if id in rows]
