"""Lays a field's periods out in rows. Those too short to read are drawn together, as one block."""

from collections.abc import Iterable
from datetime import timedelta
from typing import NamedTuple

from claims.reading import Fact
from claims.resolution import Standing
from handoff.timeline.axis import Axis

MOST_ROWS = 6
_WIDEST_BLOCK = 0.25
_SET_ASIDE = (Standing.OUTRANKED, Standing.SUPPRESSED)

Block = list[Fact]


class Packed(NamedTuple):
    rows: list[list[Block]]
    left_out: int  # for want of rows

    @property
    def bars(self) -> list[Fact]:
        """The periods that get a bar of their own."""
        return [block[0] for row in self.rows for block in row if len(block) == 1]


def pack(facts: Iterable[Fact], axis: Axis, narrowest: float) -> Packed:
    """What holds lies above what was set aside. `narrowest` is the share of the width that earns a bar of its own."""
    ordered = sorted(facts, key=lambda fact: (fact.valid_from, fact.fact))
    holding, left_out = _rows([fact for fact in ordered if fact.standing not in _SET_ASIDE], MOST_ROWS - 1)
    aside, more = _rows([fact for fact in ordered if fact.standing in _SET_ASIDE], MOST_ROWS - len(holding))
    return Packed([_blocks(row, axis, axis.span * narrowest) for row in holding + aside], left_out + more)


def _rows(facts: list[Fact], most: int) -> tuple[list[list[Fact]], int]:
    rows: list[list[Fact]] = []
    for fact in facts:
        for row in rows:
            if row[-1].valid_to <= fact.valid_from:
                row.append(fact)
                break
        else:
            if len(rows) < most:
                rows.append([fact])
    return rows, len(facts) - sum(map(len, rows))


def _blocks(row: list[Fact], axis: Axis, narrowest: timedelta) -> list[Block]:
    blocks: list[Block] = []
    widest, joinable = axis.span * _WIDEST_BLOCK, False
    for fact in row:
        narrow = fact.valid_to - fact.valid_from < narrowest
        near = narrow and joinable and fact.valid_from - blocks[-1][-1].valid_to < narrowest
        if near and fact.valid_to - blocks[-1][0].valid_from < widest:
            blocks[-1].append(fact)
        else:
            blocks.append([fact])
        joinable = narrow
    return blocks
