"""What changed between two texts: line by line, and within a changed stretch word by word."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import NamedTuple

from knowledge.chunking import without_headings

SAME, REMOVED, ADDED, SKIPPED = "same", "removed", "added", "skipped"
_MOST_WORDS = 3_000  # Comparing takes quadratic time, so a longer stretch is shown as replaced whole.
_ALIKE = 0.4


class Run(NamedTuple):
    kind: str
    text: str


def differences(old: str, new: str) -> list[list[Run]]:
    """Blocks of runs. Unchanged lines are skipped, but for one on each side of a change. Empty for equal texts."""
    before, after = ([without_headings(line) for line in text.splitlines() if line] for text in (old, new))
    if before == after:
        return []
    blocks = []
    for action, start, end, new_start, new_end in SequenceMatcher(None, before, after).get_opcodes():
        lines = before[start:end]
        if action != "equal":
            blocks.append(list(_by_word("\n".join(lines), "\n".join(after[new_start:new_end]))))
        elif len(lines) > 3:
            skipped = Run(SKIPPED, f"{len(lines) - 2:,} unchanged paragraphs")
            blocks += [[Run(SAME, lines[0])], [skipped], [Run(SAME, lines[-1])]]
        else:
            blocks += [[Run(SAME, line)] for line in lines]
    return blocks


def _by_word(old: str, new: str) -> Iterator[Run]:
    before, after = (re.findall(r"\w+ ?|\W ?", text) for text in (old, new))
    matcher = SequenceMatcher(None, before, after, autojunk=False)
    if max(len(before), len(after)) > _MOST_WORDS or matcher.ratio() < _ALIKE:
        yield from (Run(kind, f"{text}\n") for kind, text in ((REMOVED, old), (ADDED, new)) if text)
        return
    for action, start, end, new_start, new_end in matcher.get_opcodes():
        if start < end:
            yield Run(SAME if action == "equal" else REMOVED, "".join(before[start:end]))
        if action != "equal" and new_start < new_end:
            yield Run(ADDED, "".join(after[new_start:new_end]))
