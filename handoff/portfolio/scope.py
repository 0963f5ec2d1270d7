"""One moment and the gate, as SQL: for queries that span subjects, and so must filter before they count or page."""

from datetime import date
from typing import Any

from django.utils import timezone

from claims.keys import reference_to
from claims.known_time import await_known
from claims.reading import KNOWN, VALID, Moment
from claims.resolution.types import Standing
from gate.database import fetch
from gate.screen import current_screen

_OPEN_TO_DOUBT = f"""
    SELECT id, subject_id, predicate_id, fact, value FROM claims_belief belief
    WHERE standing = {Standing.CONTESTED} AND {KNOWN} AND {VALID}
    UNION ALL
    SELECT id, subject_id, predicate_id, fact, value FROM claims_belief belief
    WHERE subject_id = ANY(%(subjects)s::bigint[]) AND {KNOWN} AND {VALID}
"""
_UNBLOCKED = """
    AND belief.subject_id <> ALL(%(blocked)s::bigint[]) AND belief.id <> ALL(%(hidden_beliefs)s::bigint[])
    AND belief.fact <> ALL(%(blocked_references)s::text[])
"""
_OF_UNBLOCKED_CLAIMS = """
    AND EXISTS (SELECT FROM unnest(belief.claims) claim WHERE claim <> ALL(%(blocked_claims)s::bigint[]))
"""


class Scope:
    """`shown` is a condition on the alias `belief`: it is true and known at the moment, and nothing blocks it.

    SQL cannot tell that a text names a blocked person. That is judged here for contested values, which are counted;
    whoever displays any other value still passes it through the screen.
    """

    def __init__(self, moment: Moment) -> None:
        if moment.known_at:
            await_known(moment.known_at)
        self.moment = moment
        self.screen = screen = current_screen()
        self.day: date = timezone.localdate(moment.at or moment.known_at)
        self.params: dict[str, Any] = {**moment._asdict(), "blocked": list(screen.subjects)}
        self.unblocked = ""
        if not screen.is_clear:
            doubtful = self.fetch(_OPEN_TO_DOUBT, subjects=[subject_id for subject_id, _, _ in screen.facts])
            self.params["hidden_beliefs"] = [row[0] for row in doubtful if not screen.shows_value(*row[1:])]
            self.params["blocked_references"] = list(map(reference_to, screen.subjects))
            self.params["blocked_claims"] = list(screen.claims)
            self.unblocked = _UNBLOCKED + (_OF_UNBLOCKED_CLAIMS if screen.claims else "")
        self.shown = f"{KNOWN} AND {VALID} {self.unblocked}"

    def fetch(self, sql: str, **params: object) -> list[tuple[Any, ...]]:
        # A prepared plan would carry a block's ids as parameters, which PostgreSQL searches one by one.
        # And whether an index helps with another date depends on the date.
        return fetch(sql, self.params | params, prepare=self.screen.is_clear and not self.moment.at)

    def holding(self, subject: str, *predicates: int) -> str:
        """A FROM item named `belief`: what holds for one subject. OFFSET keeps the planner on the subject's index."""
        only = f"AND belief.predicate_id IN ({', '.join(str(int(it)) for it in predicates)})" if predicates else ""
        return f"""(
            SELECT * FROM (
                SELECT * FROM claims_belief belief WHERE belief.subject_id = {subject} {only} AND {self.shown} OFFSET 0
            ) belief WHERE belief.standing <= {Standing.CONTESTED}) belief"""

    def across(self, condition: str) -> str:
        """A FROM item and its WHERE: what holds for any subject. Only a condition that fits an index is quick."""
        return f"claims_belief belief WHERE belief.standing <= {Standing.CONTESTED} AND {condition} AND {self.shown}"

    def contests(self) -> str:
        """A query of (subject_id, predicate_id), once for each field that is contested."""
        return f"""
            SELECT belief.subject_id, belief.predicate_id FROM claims_belief belief
            WHERE belief.standing = {Standing.CONTESTED} AND {self.shown} GROUP BY 1, 2 HAVING count(*) > 1
        """
