"""Reading a file or a long text in a process of its own, with limits on its time and memory.

In a web server's thread a parser would slow every other request, and could not be stopped. Nor is it a worker's job:
the file would have to be stored, and the person who chose it should hear at once if it cannot be read.
"""

import json
import pickle
import resource
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from gate.errors import Refused
from knowledge.documents.markup import Extracted

MAX_CPU_SECONDS = 30
MAX_MEMORY_BYTES = 2 << 30


def read_apart(read: Callable[..., Extracted], *arguments: Any) -> Extracted:
    """`read` is a module's function that needs neither Django nor the database."""
    limits = {resource.RLIMIT_CPU: MAX_CPU_SECONDS, resource.RLIMIT_AS: MAX_MEMORY_BYTES, resource.RLIMIT_CORE: 0}
    reader = subprocess.run(
        [sys.executable, "-m", __name__],
        cwd=Path(__file__).parents[2],
        input=pickle.dumps((limits, read, arguments)),
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,  # A parser's errors quote the text.
    )
    if reader.returncode:
        raise Refused(
            f"This could not be read within {MAX_CPU_SECONDS} seconds and {MAX_MEMORY_BYTES >> 30} GB of memory. "
            "Split it, or save it as plain text."
        )
    reply = json.loads(reader.stdout)
    if "refusal" in reply:
        raise Refused(reply["refusal"])
    return Extracted(**reply)


def _read_for_parent() -> dict[str, str]:
    limits, read, arguments = pickle.load(sys.stdin.buffer)
    for kind, most in limits.items():
        with suppress(ValueError):  # The system has a lower limit already, or none of this kind.
            resource.setrlimit(kind, (most, most))
    try:
        return read(*arguments)._asdict()
    except Refused as refusal:
        return {"refusal": str(refusal)}


if __name__ == "__main__":
    json.dump(_read_for_parent(), sys.stdout)
