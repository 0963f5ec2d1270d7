"""Applies a predicate's new epsilon to the slots that already exist."""

from claims.beliefs import resolve_again
from claims.models import Predicate, Subject
from claims.writing import open_write
from gate.database import fetch

_SUBJECTS_A_WRITE = 1_000
# Epsilon only matters where two values have met.
_WITH_RIVALS = """
    SELECT coalesce(subject.merged_into_id, subject.id) AS head
    FROM (SELECT subject_id, fact FROM claims_claim WHERE predicate_id = %(id)s
          UNION ALL SELECT subject_id, fact FROM claims_decision WHERE predicate_id = %(id)s) said
    JOIN claims_subject subject ON subject.id = said.subject_id GROUP BY head HAVING min(fact) <> max(fact)
"""


def apply_new_margins() -> None:
    for predicate in Predicate.objects.filter(epsilon_pending=True):
        heads = [head for (head,) in fetch(_WITH_RIVALS, {"id": predicate.id}, prepare=False)]
        for start in range(0, len(heads), _SUBJECTS_A_WRITE):
            with open_write() as write:
                alive = Subject.objects.filter(id__in=heads[start : start + _SUBJECTS_A_WRITE])
                write.lock(ids=list(alive.values_list("id", flat=True)))
                resolve_again(write, {(party.head, predicate.id, None) for party in write.by_id.values()})
        Predicate.objects.filter(id=predicate.id, epsilon=predicate.epsilon).update(epsilon_pending=False)
