"""Looking for what has an id and needs no text: the person's rows, a removed value, a removed thing."""

from collections.abc import Iterator

from django.db.models import ManyToOneRel

from access.models import AuditEntry
from claims.models import Belief, Claim, Decision, Subject
from erasure.hooks import Finding
from erasure.models import Request
from erasure.verification.catalogue import catalogue
from erasure.verification.matching import tally
from gate.database import fetch
from gate.personal_data import Removable, Target, declared
from gate.screen import fact_id


def check_rows(request: Request, target: Target) -> Iterator[Finding]:
    if request.is_about_person:
        yield _rows_of_subjects(target)
    if target.facts:
        yield _rows_with_value(target)
    if target.claims:
        left = Claim.objects.filter(id__in=target.claims, value__gt="").count()
        yield tally("claims", "Claims that go with it", len(target.claims), left)
    for thing in declared(Removable):
        if ids := target.ids(thing.kind):
            yield tally(f"thing:{thing.kind}", thing.label, len(ids), sum(map(thing.remains, ids)))


def _rows_of_subjects(target: Target) -> Finding:
    columns = {(Subject._meta.db_table, "id")}
    columns |= {(table, one.name) for table, all in catalogue().items() for one in all if one.name == "subject_id"}
    for relation in Subject._meta.get_fields(include_hidden=True):
        if isinstance(relation, ManyToOneRel):
            columns.add((relation.field.model._meta.db_table, relation.field.column))
    columns.discard((AuditEntry._meta.db_table, "subject_id"))  # It keeps the bare number, which leads nowhere now.
    left = {}
    for table, column in sorted(columns):
        sql = f"SELECT count(*) FROM {table} WHERE {column} = ANY(%s::bigint[])"
        if count := fetch(sql, [list(target.subjects)], prepare=False)[0][0]:
            left[table] = count
    detail = f"Rows are still in {', '.join(left)}." if left else ""
    return tally("rows", "Columns that point at a person", len(columns), sum(left.values()), detail)


def _rows_with_value(target: Target) -> Finding:
    examined = found = 0
    for subject_id, predicate_id, digest in target.facts:
        for model in (Claim, Decision, Belief):
            for fact in model.objects.filter(subject_id=subject_id, predicate_id=predicate_id).values_list("fact"):
                examined += 1
                found += fact_id(fact[0] or "") == digest
    return tally("value", "The field's claims, decisions and history", examined, found)
