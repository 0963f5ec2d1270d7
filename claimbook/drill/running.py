"""Running checks. One that cannot run has failed."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from access.roles import Role
from access.users import add_user
from claimbook.drill.report import FAILED, NOT_CHECKED, Outcome, Row
from claimbook.drill.scene import CheckFailed, Scene
from claimbook.drill.stand_in import echo, language_model
from knowledge.models import CachedAnswer


class Copy(NamedTuple):
    name: str
    owner: str
    criterion: str
    state_when_met: str


class Check(NamedTuple):
    name: str
    run: Callable[[Scene], Iterator[str]]  # yields the evidence for each of its copies, in order
    copies: list[Copy]


def run_checks(checks: Iterable[Check], *, folder: Path) -> list[Outcome]:
    """This removes documents and replaces the database: only ever call it in a scratch installation."""
    officer = add_user(username="drill", roles=[Role.PRIVACY], by=None)
    with language_model() as model:
        model.reply = echo
        return [Outcome(check.name, list(_rows(check, Scene(model, officer, folder)))) for check in checks]


def _rows(check: Check, scene: Scene) -> Iterator[Row]:
    CachedAnswer.objects.all().delete()  # Each check starts cold, whatever the one before left.
    steps, failed = check.run(scene), False
    for name, owner, criterion, state in check.copies:
        try:
            state, evidence = (NOT_CHECKED, "The check had already failed.") if failed else (state, next(steps))
        except Exception as error:
            evidence = str(error) if isinstance(error, CheckFailed) else f"It could not run: {error!r}"
            state, failed = FAILED, True
        yield Row(name, owner, criterion, state, evidence)
