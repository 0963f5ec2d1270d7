"""The accounts of a handoff as rows: what each is worth, and what needs the receiver's eye."""

from collections.abc import Mapping
from typing import NamedTuple

from django.utils import timezone

from claims.built_in import BuiltIn
from claims.promises import read_promise
from claims.reading import NOW, facts_at
from handoff.handoffs.changes import changed_since
from handoff.handoffs.models import Handoff
from handoff.portfolio.rows import Row, rows_of


class BookRow(NamedTuple):
    row: Row
    promises: int
    overdue: int
    risks: int
    changed: list[str]  # the fields


def book_rows(handoff: Handoff, accounts: Mapping[int, int]) -> list[BookRow]:
    changes, today = changed_since(handoff.known_at, accounts), timezone.localdate()
    open_items = facts_at(accounts, predicates=[BuiltIn.PROMISE, BuiltIn.RISK])

    def book_row(row: Row) -> BookRow:
        own = [fact for fact in open_items if fact.subject_id == row.id]
        dues = [read_promise(fact.value).due or today for fact in own if fact.predicate_id == BuiltIn.PROMISE]
        changed = [change.predicate.label for change in changes if change.subject_id == row.id]
        return BookRow(row, len(dues), sum(due < today for due in dues), len(own) - len(dues), changed)

    return list(map(book_row, rows_of(list(accounts), NOW)))
