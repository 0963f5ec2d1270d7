"""Outside stores in an erasure: each is asked to erase, and later to look again."""

import logging
from collections.abc import Iterator
from typing import Literal

from django.db.models import Q, QuerySet
from django.urls import reverse

from access.models import User
from access.notices import notify
from access.roles import Role
from erasure.checks import ACCEPTABLE, could_not_run
from erasure.hooks import Finding, RetainedCopy
from erasure.models import PERSON, Request, Result
from erasure.stores import settled
from erasure.stores.connectors import connector_of
from erasure.stores.contract import ErasureNotSupported, IncompleteErasure, Person, StoreFailed
from erasure.stores.models import Statement, Store
from gate.personal_data import Target

logger = logging.getLogger(__name__)

_WORDS_LOST = "The officer's words are on the first receipt, and were not in the restored database."


def erase_in_stores(request: Request, target: Target) -> Iterator[Finding]:
    if settled.before_replay(request) is None:
        for store in stores_for(request):
            finding = _ask(store, "erase", request, target)
            if finding.result == Result.WAITING and not request.checks.filter(name=finding.name, result=Result.WAITING):
                _tell_officers(request)
            if finding.result not in (Result.ATTESTED, Result.RETAINED):  # An officer's word is listed once.
                yield finding


def verify_stores(request: Request, target: Target) -> list[Finding]:
    if earlier := settled.before_replay(request):
        stated = {one.store.check_name: _stated(one, one.text) for one in _statements(request, earlier.findings)}
        return [stated.get(finding.name, finding) for finding in earlier.findings]
    findings = [_ask(store, "verify", request, target) for store in stores_for(request)]
    if findings and all(finding.result in ACCEPTABLE for finding in findings):
        # No erasure reaches the ledger, and an officer's words may name someone.
        statements = _statements(request, findings)
        stated = {one.store.check_name: _stated(one, _WORDS_LOST) for one in statements}
        copies = [_copy(one, _WORDS_LOST) for one in statements if one.retained]
        settled.keep(request, settled.Settled([stated.get(finding.name, finding) for finding in findings], copies))
    return findings


def copies_in_stores(request: Request) -> list[RetainedCopy]:
    """The same copies as the checks name, but with their expiry."""
    earlier = settled.before_replay(request)
    retained = request.checks.filter(result=Result.RETAINED).values_list(*Finding._fields)
    copies = [_copy(one, one.text) for one in _statements(request, [Finding(*check) for check in retained])]
    return [*(earlier.copies if earlier else []), *copies]  # Of two with one name, the receipt takes the last.


def stores_for(request: Request) -> QuerySet[Store]:
    """Removing a store does not drop it from the erasures that are under way."""
    if request.kind != PERSON or (request.replayed_at and request.tombstones_lifted_at):
        return Store.objects.none()
    removed_since = Q(removed_at__gt=request.approved_at) if request.approved_at else Q()
    return Store.objects.filter(Q(removed_at=None) | removed_since)


def person_of(target: Target) -> Person:
    """A store cannot tell whose a shared identifier is, so it never gets one."""
    theirs = (term for term in target.search.sought if not (term.ambiguous and term.spared_subjects))
    return Person(target.request, tuple(theirs))


def _ask(store: Store, call: Literal["erase", "verify"], request: Request, target: Target) -> Finding:
    name, label, person = store.check_name, _label(store), person_of(target)
    try:
        examined, detail = getattr(connector_of(store), call)(person)
    except ErasureNotSupported as reason:
        if statement := Statement.objects.filter(request=request, store=store).first():
            return _stated(statement, statement.text)
        return Finding(name, label, Result.WAITING, detail=f"Claimbook cannot erase there. {reason}")
    except IncompleteErasure as left:
        return Finding(name, label, Result.FAILED, found=left.remaining, detail=str(left))
    except StoreFailed as failure:
        return Finding(name, label, Result.FAILED, detail=str(failure))
    except Exception as error:  # One broken store must not keep the others from being asked.
        logger.exception("The outside store %s could not be asked", store.id)
        return could_not_run(name, label, error)
    if unsent := len(target.search.terms) - len(person.identifiers):
        detail += f" Identifiers left out, as shared or kept by the officer: {unsent}."
    return Finding(name, label, Result.PASSED, examined, detail=detail)


def _stated(statement: Statement, text: str) -> Finding:
    name, label = statement.store.check_name, _label(statement.store)
    if statement.retained:
        return Finding(name, label, Result.RETAINED, detail=text)
    detail = f"Attested by {statement.by.username} on {statement.at.date()}, not verified: {text}"
    return Finding(name, label, Result.ATTESTED, detail=detail)


def _copy(statement: Statement, ground: str) -> RetainedCopy:
    return RetainedCopy(_label(statement.store), ground, statement.expires_on)


def _statements(request: Request, findings: list[Finding]) -> list[Statement]:
    """Those on which these findings rest."""
    stated = {finding.name for finding in findings if finding.result in (Result.ATTESTED, Result.RETAINED)}
    statements = Statement.objects.filter(request=request).select_related("store", "by")
    return [statement for statement in statements if statement.store.check_name in stated]


def _label(store: Store) -> str:
    """No two are the same, though a removed store's name can be given again."""
    return f"{store.name} (removed store {store.id})" if store.removed_at else f"{store.name} (outside store)"


def _tell_officers(request: Request) -> None:
    text = f"{request.reference} waits for you: Claimbook cannot erase in an outside store."
    for officer in User.objects.current(Role.PRIVACY):
        notify(officer, text, reverse("erasure:request", args=[request.id]))
