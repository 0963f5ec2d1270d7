"""What changed between two texts: line by line, and within a changed stretch word by word."""

import re
from collections.abc import Iterator, Sequence
from difflib import Match, SequenceMatcher
from typing import NamedTuple

from knowledge.chunking import without_headings

SAME, REMOVED, ADDED, SKIPPED = "same", "removed", "added", "skipped"
_MOST_STEPS = 3_000_000  # Comparing can take cubic time. Past this, what is left is shown as replaced whole.
_ALIKE = 0.4


class Run(NamedTuple):
    kind: str
    text: str


class _Comparer(SequenceMatcher[str]):
    """All of its comparisons together take a bounded number of steps."""

    steps_left = _MOST_STEPS
    a: list[str]
    b2j: dict[str, list[int]]

    def changes(self, before: list[str], after: list[str]) -> Sequence[tuple[str, int, int, int, int]]:
        self.set_seqs(before, after)
        return self.get_opcodes()

    def find_longest_match(self, alo: int = 0, ahi: int | None = None, blo: int = 0, bhi: int | None = None) -> Match:
        if self.steps_left > 0:
            self.steps_left -= sum(1 + len(self.b2j.get(item, ())) for item in self.a[alo:ahi])
        return super().find_longest_match(alo, ahi, blo, bhi) if self.steps_left > 0 else Match(alo, blo, 0)


def differences(old: str, new: str) -> list[list[Run]]:
    """Blocks of runs. Unchanged lines are skipped, but for one on each side of a change. Empty for equal texts."""
    before, after = ([without_headings(line) for line in text.splitlines() if line] for text in (old, new))
    if before == after:
        return []
    blocks, words = [], _Comparer(autojunk=False)
    for action, start, end, new_start, new_end in _Comparer().changes(before, after):
        lines = before[start:end]
        if action != "equal":
            blocks.append(list(_by_word("\n".join(lines), "\n".join(after[new_start:new_end]), words)))
        elif len(lines) > 3:
            skipped = Run(SKIPPED, f"{len(lines) - 2:,} unchanged paragraphs")
            blocks += [[Run(SAME, lines[0])], [skipped], [Run(SAME, lines[-1])]]
        else:
            blocks += [[Run(SAME, line)] for line in lines]
    return blocks


def _by_word(old: str, new: str, comparer: _Comparer) -> Iterator[Run]:
    before, after = (re.findall(r"\w+ ?|\W ?", text) for text in (old, new))
    changes = comparer.changes(before, after)
    if comparer.ratio() < _ALIKE:
        yield from (Run(kind, f"{text}\n") for kind, text in ((REMOVED, old), (ADDED, new)) if text)
        return
    for action, start, end, new_start, new_end in changes:
        if start < end:
            yield Run(SAME if action == "equal" else REMOVED, "".join(before[start:end]))
        if action != "equal" and new_start < new_end:
            yield Run(ADDED, "".join(after[new_start:new_end]))
