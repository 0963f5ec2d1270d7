"""Sorts a file's records into bins by subject, in a nameless temporary file that vanishes with the process."""

import marshal
import os
from collections.abc import Callable, Iterator
from tempfile import TemporaryFile
from typing import IO

from xxhash import xxh3_64_intdigest

from claims.feeds import key_hash
from gate.errors import Refused
from imports.engine.job import Job
from imports.engine.report import Report, RowProblem
from imports.tables import BadRow

MAX_ROWS = 5_000_000
BINS = 1024
_BIN_SHIFT = 53  # from a 63-bit key hash to its bin
_MAX_BIN_ROWS = 250_000
_BUFFERED_CELLS = 400_000
_BATCH_CELLS, _BATCH_BYTES = 20_000, 8_000_000

# A key's hash, the key, which of the row's subjects it is, the row's number, and its cells (None for a bad row).
Entry = tuple[int, str, int, int, tuple[str, ...] | None]


def hash_range(bins: range) -> tuple[int, int]:
    return bins.start << _BIN_SHIFT, (bins.stop << _BIN_SHIFT) - 1


class Spool:
    def __init__(self, job: Job) -> None:
        self.job = job
        self.report = Report()
        self.blanks = {"", " ", *job.plan.mapping.blank}
        self.unidentified = False  # some bad row might be anyone's, so nobody can be said to be missing
        self._file: IO[bytes] = TemporaryFile()  # noqa: SIM115
        self._buffers: list[list[Entry]] = [[] for _ in range(BINS)]
        self._chunks: list[list[tuple[int, int]]] = [[] for _ in range(BINS)]
        self._rows = [0] * BINS

    def close(self) -> None:
        self._file.close()

    def fill(self, on_progress: Callable[[float], None]) -> None:
        plan, seed, buffers = self.job.plan, self.job.key_seed, self._buffers
        keys = [(index, subject.key.convert, subject.key.position) for index, subject in enumerate(plan.subjects)]
        between_flushes = left = max(1, _BUFFERED_CELLS // len(plan.headers))
        for number, cells in plan.records(self._note_bad_row):
            for side, convert, position in keys:
                key = convert(cells[position])
                if type(key) is str:
                    hashed = xxh3_64_intdigest(key.encode(), seed) >> 1  # claims.feeds.key_hash, without the call
                    buffers[hashed >> _BIN_SHIFT].append((hashed, key, side, number, cells))
                elif not side:
                    self._note_bad_key(number, cells, key)
            left -= 1
            if not left:
                self._flush()
                on_progress(plan.progress)
                left = between_flushes
        if any(self._chunks):  # else it all fits, and stays in memory
            self._flush()
        tally, counts = plan.tally, self.report.counts
        counts.update(rows=tally.rows, rows_skipped=tally.skipped, rows_filtered=tally.filtered, rows_refused=tally.bad)
        counts["rows_read"] = tally.rows - tally.skipped - tally.filtered - counts["rows_refused"]

    def batches(self, *, done: set[int], remembered_rows: int) -> Iterator[range]:
        """Runs of bins that are not done, each a short transaction. Rows that only the feed has weigh a little too."""
        width, first, cells, size = len(self.job.plan.headers), 0, 0.0, 0
        for number in range(BINS):
            if number in done:
                first = number + 1
                continue
            cells += (self._rows[number] + len(self._buffers[number])) * width + remembered_rows / BINS
            size += sum(length for _, length in self._chunks[number])
            if cells >= _BATCH_CELLS or size >= _BATCH_BYTES or number + 1 in done or number + 1 == BINS:
                yield range(first, number + 1)
                first, cells, size = number + 1, 0.0, 0

    def entries(self, bins: range) -> list[Entry]:
        found: list[Entry] = []
        for number in bins:
            found += self._buffers[number]
            for offset, length in self._chunks[number]:
                found += marshal.loads(os.pread(self._file.fileno(), length, offset))
        return found

    def _flush(self) -> None:
        for number, buffer in enumerate(self._buffers):
            if buffer:
                self._chunks[number].append((self._file.tell(), self._file.write(marshal.dumps(buffer, 2))))
                self._rows[number] += len(buffer)
                buffer.clear()
        self._file.flush()
        if max(self._rows) > _MAX_BIN_ROWS:
            raise Refused(f"One account or person has over {_MAX_BIN_ROWS:,} rows in this file. Split the file.")
        if sum(self._rows) > MAX_ROWS * len(self.job.sides):
            raise Refused(f"A file has at most {MAX_ROWS:,} rows. Split it.")

    def _note_bad_row(self, row: BadRow) -> None:
        keys = self.job.plan.keys_of_bad_row(row)
        self.unidentified |= not keys
        for key in keys[:1]:
            hashed = key_hash(key, self.job.key_seed)
            self._buffers[hashed >> _BIN_SHIFT].append((hashed, key, 0, row.number, None))
        header = self.job.plan.table.header
        cells = {header[at] if at < len(header) else f"Column {at + 1}": cell for at, cell in enumerate(row.cells)}
        self.report.note(RowProblem(row.number, row.column, row.cause, key=keys[0] if keys else "", cells=cells))

    def _note_bad_key(self, number: int, cells: tuple[str, ...], problem: object) -> None:
        plan = self.job.plan
        self.unidentified |= problem is not None  # a blank id is nobody's, but a mangled one is somebody's
        self.report.counts["rows_refused"] += 1
        column, cause = plan.convert((number, cells)).problems[0]
        self.report.note(RowProblem(number, column, cause, cells=dict(zip(plan.headers, cells, strict=True))))
