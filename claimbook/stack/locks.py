"""File locks. The kernel frees them when their holders die, so they stay true after kill -9 or a reboot."""

import fcntl
from pathlib import Path
from typing import IO


def hold(path: Path, *, shared: bool = False) -> IO[str]:
    """Wait for the lock. It lasts until the returned file is closed."""
    file = path.open("a+")
    fcntl.flock(file, fcntl.LOCK_SH if shared else fcntl.LOCK_EX)
    return file


def try_hold(path: Path) -> IO[str] | None:
    file = path.open("a+")
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        file.close()
        return None
    return file


def is_held(path: Path) -> bool:
    file = try_hold(path)
    if file:
        file.close()
    return file is None
