"""An approved request's progress, as three stages with the checks of each."""

from dataclasses import dataclass
from typing import NamedTuple

from erasure.desk.deadlines import is_unfinished
from erasure.models import Check, Request, Result, State, Step

# Listed before they have run, so that the officer sees what is still to come.
_TO_COME = {
    "probes": "Reads at six instants on each time axis",
    "rows": "Columns that point at a person",
    "columns": "Every column that can hold text",
    "files": "Stored files",
    "control": "An unrelated record is still readable",
    "meanwhile": "Rows and files written during these checks",
}
_ONLY_FOR_PEOPLE = ("rows", "columns", "files")
_BADGES: dict[str, tuple[str, str]] = {
    Result.PASSED: ("ok", "Passed"),
    Result.FAILED: ("failed", "Failed"),
    Result.WAITING: ("waiting", "Waiting"),
    Result.ATTESTED: ("info", "Attested"),
    Result.RETAINED: ("warning", "Retained"),
}
_STILL_THERE = (
    "Try again, which deletes and checks afresh. If it is found again, this place is one that the deletion does not "
    "reach: ask whoever runs Claimbook to remove it there."
)
_ADVICE = {  # by the start of a check's name
    "table:": _STILL_THERE,
    "store": "Check that the store can be reached and allows deletion, then try again. "
    "If it cannot erase, record it as a retained copy.",
    "unread-files": "Ask whoever runs Claimbook to move files that are not its own out of its storage, then try again.",
    "control": "Nothing at all could be read, so finding nothing proves nothing. Have the database checked.",
    "meanwhile": "Something wrote this data while the checks ran. Trying again removes it.",
}
_BROKEN = "Try again. If it still cannot run, ask whoever runs Claimbook to read the worker's log."


class Line(NamedTuple):
    label: str
    badge: tuple[str, str]
    check: Check | None = None
    advice: str = ""


@dataclass(frozen=True)
class Progress:
    deletion: list[Line]
    scrub: list[Line]
    verification: list[Line]
    scrub_waits: bool

    @property
    def failures(self) -> list[Line]:
        """Where the sweep names the tables, its total says nothing more."""
        failed = {line.check.name: line for line in self.lines if line.check and line.advice}
        if any(name.startswith("table:") for name in failed):
            failed.pop("columns", None)
        return list(failed.values())

    @property
    def lines(self) -> list[Line]:
        return [*self.deletion, *self.scrub, *self.verification]


def badge_of(result: str) -> tuple[str, str]:
    return _BADGES[result]


def progress_of(request: Request) -> Progress:
    checks = list(request.checks.all())

    def lines(*steps: Step) -> list[Line]:
        return [Line(one.label, badge_of(one.result), one, _advice(one)) for one in checks if one.step in steps]

    scrub, verification = lines(Step.SCRUB), lines(Step.VERIFY)
    scrub_waits = request.step == Step.SCRUB and any(line.badge == badge_of(Result.WAITING) for line in scrub)
    if is_unfinished(request):
        scrub = scrub or [_to_come(request, "Rewrite the database's files", Step.SCRUB)]
        done = {check.name for check in checks if check.step == Step.VERIFY}
        left = [
            name for name in _TO_COME if name not in done and (request.is_about_person or name not in _ONLY_FOR_PEOPLE)
        ]
        verification += [_to_come(request, _TO_COME[name], Step.VERIFY if name == left[0] else None) for name in left]
    return Progress(lines(Step.PURGE, Step.OUTSIDE), scrub, verification, scrub_waits)


def _to_come(request: Request, label: str, step: Step | None) -> Line:
    if request.step == step and not request.held_at:
        return Line(label, ("running", "Running"))
    return Line(label, ("waiting", "Not run" if request.state == State.INCOMPLETE else "To come"))


def _advice(check: Check) -> str:
    if check.result != Result.FAILED:
        return ""
    known = (advice for start, advice in _ADVICE.items() if check.name.startswith(start))
    return next(known, _STILL_THERE if check.found else _BROKEN)
