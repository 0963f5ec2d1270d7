"""Events with dates, played in order through the real store, each as if it were then."""

from collections import defaultdict
from collections.abc import Callable
from datetime import datetime, timedelta
from functools import partial
from typing import Any

from django.utils import timezone

from access.models import User
from claims.intake import SentClaim, submit_claims, target
from claims.known_time import pretend_known_at


class Script:
    """Days count from today: -30 is a month ago."""

    def __init__(self) -> None:
        self.midnight = timezone.now().replace(hour=0, minute=0, second=0, microsecond=0)
        self._syncs: defaultdict[tuple[int, str], list[SentClaim]] = defaultdict(list)
        self._decisions: list[tuple[datetime, Callable[[], object]]] = []

    def day(self, number: int) -> datetime:
        return self.midnight + timedelta(days=number)

    def date(self, number: int) -> str:
        return self.day(number).date().isoformat()

    def say(self, day: int, source: str, subject: str, *, since: int | None = None, **facts: object) -> None:
        """A source's sync states these facts, in the evening of that day."""
        start = None if since is None else self.date(since)
        self._syncs[day, source] += [
            SentClaim(subject=subject, predicate=predicate, value=value, source=source, valid_from=start)
            for predicate, value in facts.items()
        ]

    def last_said(self, source: str, predicates: list[str]) -> dict[str, dict[str, object]]:
        """By subject, the latest value that the source gave for each of these."""
        said: dict[str, dict[str, object]] = {}
        for day in sorted(day for day, speaker in self._syncs if speaker == source):
            for claim in self._syncs[day, source]:
                if claim.predicate in predicates:
                    said.setdefault(claim.subject, {})[claim.predicate] = claim.value
        return said

    def decide(
        self,
        day: int,
        username: str,
        action: Callable[..., object],
        subject: str,
        predicate: str,
        value: Any,
        **details: Any,
    ) -> None:
        def act() -> None:
            about = target(subject, predicate, value, may_be_nothing=True)
            action(**about, by=User.objects.get(username=username), **details)

        self.do(day, act)

    def do(self, day: int, act: Callable[[], object]) -> None:
        """A colleague does this in the morning of that day."""
        self._decisions.append((self.day(day) + timedelta(hours=10, minutes=7 * len(self._decisions)), act))

    def play(self) -> None:
        syncs: list[tuple[datetime, Callable[[], object]]] = [
            (self.day(day) + timedelta(hours=22, minutes=len(source)), partial(_sync, claims))
            for (day, source), claims in self._syncs.items()
        ]
        for time, event in sorted([*syncs, *self._decisions], key=lambda timed: timed[0]):
            with pretend_known_at(time):
                event()


def _sync(claims: list[SentClaim]) -> None:
    rejected = submit_claims(claims, by=None)["rejected"]
    assert not rejected, rejected
