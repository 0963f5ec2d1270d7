"""Which subjects a list shows, and in which order, at any moment.

PostgreSQL cannot estimate conditions on several fields of one subject, so the plan is chosen here. Where some
criterion leaves few subjects, they are gathered and sorted. Otherwise the index of the sorted field is walked, and
each subject tested, until the page is full. Both give the same order: by value, then by id, with blanks last.
"""

from collections.abc import Sequence

from claims.built_in import BuiltIn
from handoff.portfolio.criteria import AMOUNT_KEY, TEXT_KEY, Criterion, Having, OnRecord, params_of
from handoff.portfolio.scope import Scope
from ui.paging import Sort, Window

FEW = 1_500
BY_CONTESTS = "contests"
SORTED_FIELDS = {
    "name": BuiltIn.NAME,
    "plan": BuiltIn.PLAN,
    "arr": BuiltIn.ARR,
    "renewal": BuiltIn.RENEWAL_DATE,
    "health": BuiltIn.HEALTH,
    "owner": BuiltIn.OWNER,
}


def list_ids(*, scope: Scope, criteria: Sequence[Criterion], sort: Sort, window: Window | None = None) -> list[int]:
    """The heads that meet every criterion: one page's worth, or all of them."""
    # On an early date few subjects are on record, and one scan finds them sooner than a test of each would.
    smallest, size = narrowest(scope, [OnRecord(), *criteria] if scope.moment.at else criteria)
    if not size:
        return []
    order = _Order(scope, criteria, sort)
    sql = order.gathered(smallest) if size < FEW or window is None else order.walked()
    offset, limit = (window.offset, window.limit) if window else (0, None)
    paged = f"{sql} OFFSET %(offset)s::bigint LIMIT %(limit)s::bigint"
    return [row[0] for row in scope.fetch(paged, offset=offset, limit=limit, **params_of(criteria))]


def narrowest(scope: Scope, criteria: Sequence[Criterion]) -> tuple[Criterion, int]:
    """The criterion with the fewest subjects, counted no further than FEW. Of equals, the last."""
    counts = ", ".join(f"(SELECT count(*) FROM ({it.members(scope)} LIMIT {FEW}) few)" for it in criteria)
    [sizes] = scope.fetch(f"SELECT {counts}", **params_of(criteria))
    return min(reversed(list(zip(criteria, sizes, strict=True))), key=lambda pair: pair[1])


def meeting(scope: Scope, criteria: Sequence[Criterion], start: Criterion) -> str:
    """A FROM item named `candidate`, and its WHERE: the subjects that meet every criterion, found through one."""
    tests = _all(scope, [criterion for criterion in criteria if criterion is not start])
    return f"(SELECT DISTINCT id FROM ({start.members(scope)}) members (id) OFFSET 0) candidate WHERE {tests}"


def _all(scope: Scope, criteria: Sequence[Criterion]) -> str:
    return " AND ".join([criterion.test(scope) for criterion in criteria] or ["true"])


class _Order:
    def __init__(self, scope: Scope, criteria: Sequence[Criterion], sort: Sort) -> None:
        self.scope, self.criteria = scope, criteria
        self.direction = "DESC" if sort.descending else "ASC"
        self.on_record = OnRecord().test(scope)
        self.field = SORTED_FIELDS.get(sort.key)
        self.key = AMOUNT_KEY if self.field == BuiltIn.ARR else TEXT_KEY
        # A contested field sorts by its first value among those that the criteria let through.
        self.bounds = [it for it in criteria if isinstance(it, Having) and it.predicate == self.field]
        self.within = " AND ".join([f"belief.predicate_id = {self.field}", *(it.condition for it in self.bounds)])

    def gathered(self, start: Criterion) -> str:
        candidates = f"SELECT id FROM {meeting(self.scope, self.criteria, start)} OFFSET 0"
        if self.field:
            keyed = f"SELECT id, {self._first(self.key)} AS key FROM ({candidates}) candidate OFFSET 0"
        else:
            keyed = f"SELECT id, key FROM ({candidates}) candidate LEFT JOIN ({self._counts()}) counts USING (id)"
        return f"""
            SELECT id FROM ({keyed}) candidate WHERE key IS NOT NULL OR {self.on_record}
            ORDER BY key {self.direction} {self._blanks()}, id {self.direction}
        """

    def walked(self) -> str:
        """No ORDER BY follows the inner ones: it would make PostgreSQL test every subject before the first is shown."""
        scope, direction = self.scope, self.direction
        tests = _all(scope, [criterion for criterion in self.criteria if criterion not in self.bounds])
        if self.field:
            valued = f"""
                SELECT subject_id AS id, id AS belief_id, standing FROM {scope.across(self.within)}
                ORDER BY {self.key} {direction}, subject_id {direction}
            """
            once = f"(standing = 1 OR belief_id = {self._first('belief.id')})"
            blank = f"{self._first('belief.id')} IS NULL"
        else:
            valued, once = f"{self._counts()} ORDER BY key {direction}, id {direction}", "true"
            blank = f"candidate.id NOT IN (SELECT id FROM ({self._counts()}) counts)"
        enough = "LIMIT %(offset)s::bigint + %(limit)s::bigint"
        parts = [f"(SELECT id FROM ({valued} OFFSET 0) candidate WHERE {once} AND {tests} {enough})"]
        if not self.bounds:
            everyone = f"""
                SELECT id FROM claims_subject WHERE created_at <= coalesce(%(known_at)s::timestamptz, 'infinity')
                AND kind = %(kind)s::text ORDER BY id {direction} OFFSET 0
            """
            rest = f"SELECT id FROM ({everyone}) candidate WHERE {tests} AND {blank} AND {self.on_record} {enough}"
            parts.insert(self._blanks() == "NULLS LAST", f"({rest})")
        return f"SELECT id FROM ({' UNION ALL '.join(parts)}) listed"

    def _blanks(self) -> str:
        """No contests is a count of zero, not a blank."""
        return "NULLS LAST" if self.field or self.direction == "DESC" else "NULLS FIRST"

    def _first(self, column: str) -> str:
        assert self.field
        return f"""(
            SELECT {column} FROM {self.scope.holding("candidate.id", self.field)} WHERE {self.within}
            ORDER BY {self.key} {self.direction}, belief.id LIMIT 1)"""

    def _counts(self) -> str:
        return f"SELECT subject_id AS id, count(*) AS key FROM ({self.scope.contests()}) contests GROUP BY 1"
