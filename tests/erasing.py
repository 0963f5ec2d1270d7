"""Short ways to take a request through its states."""

from django.db import connection

from erasure.approval import approve
from erasure.hooks import Finding
from erasure.models import Request, Result
from erasure.progress import finish_scrub, run_purge, run_scrub, run_verification
from erasure.requests import file_erasure

NOT_SCRUBBED = Finding("tables", "Dead rows", Result.RETAINED, detail="A test's transaction cannot rewrite tables.")


def approved(subject, officer, *, choices=None, **form):
    """File and approve as the only officer. The person is then blocked."""
    request = file_erasure(by=officer, subject=subject, **form)
    return approve(request_id=request.id, by=officer, identity_check="Called back", choices=choices)


def purged(request):
    """Purge, and scrub for real unless the test runs in a transaction."""
    Request.objects.filter(id=request.id).update(retry_at=None)
    run_purge(request.id)
    request.refresh_from_db()
    if connection.in_atomic_block:
        finish_scrub(request, [NOT_SCRUBBED])
    else:
        run_scrub(now=True, patience=60)
    request.refresh_from_db()
    return request


def verified(request):
    """Run the verification, whatever its outcome."""
    run_verification(request.id)
    request.refresh_from_db()
    return request


def finished(request):
    """Run the remaining steps of an approved request, which must end in a receipt."""
    request = verified(purged(request))
    assert request.state == "verified", failures(request)
    return request


def erase(subject, officer, **details):
    return finished(approved(subject, officer, **details))


def failures(request):
    return {check.name: check.detail for check in request.checks.filter(result=Result.FAILED)}


def tables_holding(*texts):
    """Each table in which any of these stands in any letter case, found without the product's own searches."""
    with connection.cursor() as cursor:
        holding = set()
        for table in connection.introspection.table_names():
            patterns = [f"%{text}%" for text in texts]
            cursor.execute(f'SELECT 1 FROM "{table}" AS t WHERE ROW(t.*)::text ILIKE ANY(%s) LIMIT 1', [patterns])
            holding |= {table} if cursor.fetchone() else set()
    return holding
