"""How each source is doing."""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import pairwise
from statistics import median

from django.contrib.postgres.expressions import ArraySubquery
from django.db.models import Exists, OuterRef, Subquery, Sum
from django.utils import timezone

from claims.models import Source
from claims.resolution.types import CERTAIN, DEFAULT_CONFIDENCE
from gate.errors import NotFound
from gate.models import Refusal
from gate.screen import current_screen
from imports.models import Import, Sync
from imports.sources.fix_list import resent_values

_FRESH_AT_LEAST, _FRESH_AT_MOST = timedelta(days=2), timedelta(days=90)
_FRESH_WITHOUT_RHYTHM = timedelta(days=30)
_RECENT_EXPORTS = 6


@dataclass(frozen=True)
class Health:
    source: Source
    name: str
    last_run: Import | None
    held_run_id: int | None
    exports: list[datetime]  # when the latest ones were taken, the newest first
    is_synced: bool
    sync_is_failing: bool
    refused: int  # values of erased people
    resent: int  # suppressed values

    @property
    def is_stale(self) -> bool:
        """Its newest export is over twice as old as the usual time between its exports."""
        if not self.exports:
            return False
        gaps = [later - earlier for later, earlier in pairwise(self.exports)]
        days = [gap.total_seconds() for gap in gaps if gap > timedelta(hours=12) or self.is_synced]
        allowed = timedelta(seconds=2 * median(days)) if days else _FRESH_WITHOUT_RHYTHM
        return timezone.now() - self.exports[0] > min(max(allowed, _FRESH_AT_LEAST), _FRESH_AT_MOST)

    @property
    def confidence(self) -> str:
        share = DEFAULT_CONFIDENCE if self.source.confidence is None else self.source.confidence
        return f"{share * 100 / CERTAIN:g}%"


def find_source(source_id: int) -> Source:
    """For pages: its name has been through the gate, so it must not be saved."""
    if source := Source.objects.filter(id=source_id).first():
        source.name = current_screen().redact(source.name)
        return source
    raise NotFound("There is no such source.")


def health_of(source_ids: list[int]) -> list[Health]:
    runs, syncs = Import.objects.filter(source=OuterRef("id")), Sync.objects.filter(source=OuterRef("id"), paused=False)
    exports = runs.filter(state=Import.State.DONE).order_by("-observed_at").values("observed_at").distinct()
    refusals = Refusal.objects.filter(source=OuterRef("name")).values("source")
    sources = Source.objects.filter(id__in=source_ids).annotate(
        last_run_id=Subquery(runs.order_by("-id").values("id")[:1]),
        held_run_id=Subquery(runs.filter(state=Import.State.HELD).order_by("id").values("id")[:1]),
        exports=ArraySubquery(exports[:_RECENT_EXPORTS]),
        is_synced=Exists(syncs),
        sync_is_failing=Exists(syncs.exclude(error="")),
        refused=Subquery(refusals.annotate(total=Sum("count")).values("total")),
    )
    last_runs = Import.objects.defer("mapping").in_bulk([source.last_run_id for source in sources])
    resent, screen = Counter(value.source_id for value in resent_values(source_ids)), current_screen()
    return [
        Health(
            source=source,
            name=screen.redact(source.name),
            last_run=last_runs.get(source.last_run_id),
            held_run_id=source.held_run_id,
            exports=source.exports,
            is_synced=source.is_synced,
            sync_is_failing=source.sync_is_failing,
            refused=source.refused or 0,
            resent=resent[source.id],
        )
        for source in sources
    ]
