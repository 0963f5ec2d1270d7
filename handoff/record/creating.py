"""The form for a new account or person."""

from typing import Any

from django.db import transaction

from access.models import User
from claims.built_in import BuiltIn
from claims.models import ACCOUNT, PERSON, Predicate, Subject
from handoff.record.inputs import ValueField, ValuesForm
from handoff.record.stating import create_record

_ASKED = {
    ACCOUNT: (BuiltIn.NAME, BuiltIn.DOMAIN, BuiltIn.PLAN, BuiltIn.ARR, BuiltIn.RENEWAL_DATE, BuiltIn.OWNER),
    PERSON: (BuiltIn.NAME, BuiltIn.WORKS_AT, BuiltIn.TITLE, BuiltIn.EMAIL, BuiltIn.PHONE),
}


class NewRecordForm(ValuesForm):
    def __init__(self, kind: str, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.kind = kind
        found = Predicate.objects.in_bulk(_ASKED[kind])
        self.predicates = [found[number] for number in _ASKED[kind]]
        for predicate in self.predicates:
            self.fields[predicate.name] = ValueField(predicate, required=predicate.id == BuiltIn.NAME)

    @transaction.atomic
    def create(self, *, by: User) -> Subject:
        given = [predicate for predicate in self.predicates if self.cleaned_data[predicate.name]]
        facts = {predicate: self.stored(predicate.name, by=by) for predicate in given}
        return create_record(kind=self.kind, facts=facts, by=by)
