"""Looking again, after the purge and the scrub.

Nothing here uses the purge's selection or the gate's matching, so that one mistake cannot hide itself: the places
come from the database's catalogue, and `matching` is a second implementation.
"""

from collections.abc import Iterator
from functools import partial

from django.utils import timezone

from erasure import events, hooks
from erasure.blocks import drop_block
from erasure.checks import ACCEPTABLE, attempted, has_failed, note, record, retry_later
from erasure.hooks import Finding
from erasure.models import Request, Result, Step
from erasure.overlaps import end_restrictions_on
from erasure.reach import target_of, unresolved_scope
from erasure.requests import locked_request
from erasure.verification.catalogue import oldest_open_transaction, sweep_tables
from erasure.verification.files import sweep_files
from erasure.verification.matching import Inspector
from erasure.verification.probes import check_control, probe_store
from erasure.verification.rows import check_rows
from gate import ledger
from gate.personal_data import Target


def verify(request: Request) -> None:
    target = target_of(request)
    inspector, seen_files, since = Inspector(target), set[str](), oldest_open_transaction()
    own = {
        ("probes", "Reads on both time axes"): partial(probe_store, request, target),
        ("rows", "Rows by id"): partial(check_rows, request, target),
        ("columns", "Every text column"): partial(sweep_tables, inspector),
        ("files", "Stored files"): partial(sweep_files, inspector, seen_files),
        ("control", "An unrelated record"): partial(check_control, request, target),
    }
    outside = [partial(check, request, target) for check in hooks.outside_verifiers]

    def findings() -> Iterator[Finding]:
        for (name, label), check in own.items():
            for finding in attempted(name, label, check):
                request.needs_scrub |= bool(finding.found)
                yield finding
        for stores in outside:
            yield from attempted("stores", "Outside stores", stores)

    record(request, Step.VERIFY, findings())
    unresolved = unresolved_scope(target)
    # No write is under way from here to the commit, so nothing can slip in between the last look and the verdict.
    with ledger.exclusively():
        needs_scrub, request = request.needs_scrub, locked_request(request.id)
        if request.held_at or request.step != Step.VERIFY:
            return
        if not has_failed(request):
            note(request, Step.VERIFY, late := _written_meanwhile(target, since, seen_files))
            needs_scrub |= bool(late.found)
        if has_failed(request):
            request.needs_scrub = needs_scrub
            retry_later(request)
            return
        request.unresolved = list(dict.fromkeys([*request.unresolved, *unresolved]))
        request.kept = {"identifiers": sum(term.kept for term in target.search.terms), "matches": inspector.excused}
        request.step, request.verified_at = Step.SIGN, timezone.now()
        request.save()
        end_restrictions_on(target)
        drop_block(request)
        ledger.append(events.FINISH, request.id, {})


def _written_meanwhile(target: Target, since: str, seen_files: set[str]) -> Finding:
    inspector = Inspector(target)
    findings = [*sweep_tables(inspector, since=since), *sweep_files(inspector, seen_files)]
    failed = [finding for finding in findings if finding.result not in ACCEPTABLE]
    return Finding(
        "meanwhile",
        "Rows and files written during these checks",
        Result.FAILED if failed else Result.PASSED,
        sum(finding.examined for finding in findings),
        sum(finding.found for finding in findings),
        " ".join(finding.detail for finding in failed),
    )
