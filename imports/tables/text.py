"""A file read as text, a piece at a time."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from io import TextIOWrapper
from pathlib import Path
from typing import BinaryIO

from gate.errors import Refused

MAX_LINE_BYTES = 4 << 20
_BLOCK = 1 << 16
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_SAVE_AS = "Save it as CSV in UTF-8, or as xlsx."


class TextFile:
    def __init__(self, path: Path, name: str) -> None:
        self.path, self.name = path, name
        self._size = path.stat().st_size
        self._encoding = self._find_encoding()
        self._file: BinaryIO | None = None
        with self.open() as file:
            self.start = file.read(4 * _BLOCK)
        if not self.start.strip():
            raise Refused(f"{name} is empty.")
        if "\x00" in self.start[:100].partition("\n")[0] or self.start.startswith("%PDF"):
            raise Refused(f"{name} is not a table. {_SAVE_AS}")

    @contextmanager
    def open(self) -> Iterator[TextIOWrapper]:
        try:
            with self.path.open("rb") as self._file, TextIOWrapper(self._file, self._encoding, newline="") as file:
                yield file
        except UnicodeError:
            raise Refused(f"{self.name} mixes text encodings or is damaged. {_SAVE_AS}") from None

    @property
    def progress(self) -> float:
        return self._file.tell() / self._size if self._file and not self._file.closed else 1.0

    def check_line_lengths(self) -> None:
        """A line is held in memory whole, so refuse an endless one before reading it."""
        unbroken = 0
        for block in self._blocks():
            unbroken = 0 if b"\n" in block or b"\r" in block else unbroken + len(block)
            if unbroken > MAX_LINE_BYTES:
                raise Refused(f"{self.name} has a line longer than {MAX_LINE_BYTES >> 20} MB.")

    def _blocks(self) -> Iterator[bytes]:
        with self.path.open("rb") as file:
            yield from iter(partial(file.read, _BLOCK), b"")

    def _find_encoding(self) -> str:
        blocks = self._blocks()
        # Only bytes beyond ASCII tell encodings apart, and the first may come late in a large file.
        sample = next((block for block in blocks if not block.isascii()), None)
        if sample is None:
            return "utf-8"
        following = next(blocks, b"")
        # Stop after two ASCII bytes, which is never inside a character.
        ends = (end for end in range(2, len(following), 2) if following[end - 2 : end].isascii())
        sample += following[: next(ends, None)]

        from charset_normalizer import from_bytes

        # The order decides, not the library's score: a few accents in UTF-8 can score better as Windows-1252.
        matches = from_bytes(sample, cp_isolation=_ENCODINGS, threshold=float("inf"), preemptive_behaviour=False)
        match = min(matches, key=lambda match: _ENCODINGS.index(match.encoding), default=None)
        if match is None:
            raise Refused(f"{self.name} is not text in UTF-8, UTF-16 or Windows-1252. {_SAVE_AS}")
        return "utf-8-sig" if match.encoding == "utf_8" else match.encoding
