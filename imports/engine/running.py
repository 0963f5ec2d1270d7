"""Previews, starts, runs and resumes imports."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from datetime import datetime
from hashlib import file_digest
from pathlib import Path

from django.db import transaction
from django.utils import timezone
from xxhash import xxh3_128

from access.audit import audit
from access.installation import pinned_installation
from access.models import User
from claims.feeds import hash_seed
from claims.models import FeedRow
from claims.sources import source_named
from gate.database import fetch
from gate.errors import Refused
from gate.locks import Lock, held
from gate.screen import admit_write, current_screen
from imports.engine import memory
from imports.engine.batch import run_batch
from imports.engine.endings import count_endings, too_many
from imports.engine.job import Job
from imports.engine.problems import storable, store_problems
from imports.engine.report import CLAIM_COUNTS, COUNTS, Report
from imports.engine.spool import Spool
from imports.engine.workers import Mapper, without_collector, workers
from imports.mapping import Mapping, read_mapping, write_mapping
from imports.matching.landing import land
from imports.models import Import

OnProgress = Callable[[float], None]

_READING = 0.1  # the share of the progress bar that reading the file takes
_UNIDENTIFIED = "Missing rows ended nothing, because a row whose id could not be read might be any of them."
_UNFINISHED = (Import.State.QUEUED, Import.State.RUNNING, Import.State.HELD)


def unwatched(share: float) -> None:
    """Progress that nobody is shown."""


def preview_import(
    *,
    path: Path,
    name: str,
    mapping: Mapping,
    source: str,
    observed_at: datetime | None,
    on_progress: OnProgress = unwatched,
) -> Report:
    """What importing the file now would do. Nothing is stored."""
    observed_at = _checked(observed_at)
    with pinned_installation(), transaction.atomic():
        job = Job(
            path=path,
            name=name,
            mapping=mapping,
            source=source_named(source),
            observed_at=observed_at,
            by=None,
            import_id=None,
        )
        with _spooled(job, on_progress) as spool, workers(spool, 1) as each:
            report, batches = spool.report, _batches(spool, done=set())
            objection = _objection(spool, batches, each, attended=True)
            for done, batch in enumerate(each(_run_batch, batches), 1):
                report.add(batch)
                on_progress(_READING + (1 - _READING) * done / len(batches))
        report.problems = sorted(storable(job, current_screen(), report.problems), key=lambda problem: problem.row)
        report.held, report.message = bool(objection), objection or _left_undone(spool)
        transaction.set_rollback(True)
    return report


def create_import(
    *,
    path: Path,
    name: str,
    mapping: Mapping,
    source: str,
    observed_at: datetime | None,
    by: User | None,
    **details: object,
) -> Import:
    """Record an import of this file, or find the one that was cut short. `details` set its other fields."""
    try:
        with path.open("rb") as file:
            checksum = file_digest(file, lambda: xxh3_128(seed=hash_seed())).hexdigest()
    except OSError as error:
        raise Refused(f"{name} cannot be opened: {error.strerror}.") from None
    same = {"source": source_named(source), "checksum": checksum, "mapping": write_mapping(mapping)}
    unfinished = Import.objects.filter(
        state__in=_UNFINISHED, **same, **{"observed_at": observed_at} if observed_at else {}
    )
    if run := unfinished.last():
        Import.objects.filter(id=run.id).update(**details)
        return Import.objects.get(id=run.id)
    return Import.objects.create(name=name, observed_at=_checked(observed_at), by=by, **same, **details)


def run_import(run: Import, path: Path, *, processes: int = 1, on_progress: OnProgress = unwatched) -> Import:
    """Take an import to its end, from wherever it stopped. A file that is refused fails it, and raises."""
    with pinned_installation(), held(Lock.SOURCE, run.source_id):  # a source's imports run one at a time
        run.refresh_from_db()
        if run.state not in _UNFINISHED:
            return run
        _set(run, state=Import.State.RUNNING, message="")
        try:
            _deliver(run, path, processes, on_progress)
        except Refused as refusal:
            if refusal.status != 503:  # else it is the gate that is down, and the import can be taken up again
                _set(run, state=Import.State.FAILED, message=str(refusal), finished_at=timezone.now())
            raise
    return run


def _deliver(run: Import, path: Path, processes: int, on_progress: OnProgress) -> None:
    def progress(share: float) -> None:
        if share - run.progress >= 0.02:
            _set(run, progress=share)
        on_progress(share)

    mapping = read_mapping(run.mapping)
    job = Job(
        path=path,
        name=run.name,
        mapping=mapping,
        source=run.source,
        observed_at=run.observed_at,
        by=run.by,
        import_id=run.id,
    )
    feeds = [side.feed for side in job.sides if side.feed]
    finished = {
        number for first, end in run.batches.values_list("first_bin", "end_bin") for number in range(first, end)
    }
    with _spooled(job, progress) as spool:
        batches = _batches(spool, done=finished)
        with workers(spool, min(processes, len(batches))) as each:
            if not (run.endings_confirmed or finished) and (
                objection := _objection(spool, batches, each, attended=run.attended)
            ):
                return _set(run, state=Import.State.HELD, message=objection, progress=0)
            _set(run, feed=job.sides[0].feed)
            for feed in feeds if job.timed_by_delivery else ():
                memory.begin_delivery(feed, run.observed_at)
            for done, _ in enumerate(each(_store_batch, batches), 1):
                progress(_READING + (1 - _READING) * done / len(batches))
    spool.report.counts["subjects_matched"] = land(run)
    with transaction.atomic():
        store_problems(job, admit_write(), spool.report.problems)
        for feed in feeds if job.timed_by_delivery else ():
            memory.finish_delivery(feed, run.observed_at)
        counts = sum(map(Counter, run.batches.values_list("counts", flat=True)), spool.report.counts)
        run.batches.all().delete()
        _set(run, counts={name: counts[name] for name in COUNTS}, message=_left_undone(spool), progress=1)
        _set(run, state=Import.State.DONE, finished_at=timezone.now())
        audit(
            "import.finished",
            by=run.by,
            run=run.id,
            source=run.source_id,
            **{name: counts[name] for name in CLAIM_COUNTS},
        )
    return None


@contextmanager
def _spooled(job: Job, on_progress: OnProgress) -> Iterator[Spool]:
    with closing(Spool(job)) as spool:
        with without_collector():
            spool.fill(lambda share: on_progress(share * _READING))
        yield spool


def _batches(spool: Spool, *, done: set[int]) -> list[range]:
    remembered = FeedRow.objects.filter(feed__in=[side.feed for side in spool.job.sides if side.feed]).count()
    return list(spool.batches(done=done, remembered_rows=remembered))


def _objection(spool: Spool, batches: list[range], each: Mapper, *, attended: bool) -> str:
    side = spool.job.sides[0]
    if not (spool.job.full and side.in_order and FeedRow.objects.filter(feed=side.feed).exists()):
        return ""
    ending, facts = map(sum, zip(*each(count_endings, batches), strict=True))
    return too_many(ending, facts, attended=attended)


def _run_batch(spool: Spool, bins: range) -> Report:
    with without_collector():
        return run_batch(spool, bins)


def _store_batch(spool: Spool, bins: range) -> None:
    _run_batch(spool, bins)  # its report is in the database


def _left_undone(spool: Spool) -> str:
    return _UNIDENTIFIED if spool.job.full and spool.unidentified else ""


def _checked(observed_at: datetime | None) -> datetime:
    [(now,)] = fetch("SELECT clock_timestamp()")
    if observed_at and observed_at > now:
        raise Refused("The time at which the export was taken is in the future.")
    return observed_at or now


def _set(run: Import, **fields: object) -> None:
    for name, value in fields.items():
        setattr(run, name, value)
    run.save(update_fields=list(fields))
