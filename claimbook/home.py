"""The folder that holds one installation's data, and where things are in it."""

import hashlib
import os
import secrets
import stat
import tempfile
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from gate.errors import Refused

# A socket's whole path may hold about 100 bytes, and ours end up to 25 bytes below the home.
LONGEST_DIRECT_PATH = 75


def is_root() -> bool:
    return os.geteuid() == 0


def default_home(name: str = "claimbook") -> Path:
    if is_root():
        return Path("/var/lib") / name
    return Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share") / name


@dataclass(frozen=True)
class Home:
    path: Path

    @classmethod
    def open(cls, path: Path | None = None) -> "Home":
        """Create the folder if need be, and close it to other users."""
        path = Path(path or os.environ.get("CLAIMBOOK_HOME") or default_home()).expanduser().resolve()
        try:
            path.mkdir(mode=0o700, parents=True, exist_ok=True)
            if path.stat().st_mode & stat.S_ISVTX:
                raise Refused(f"CLAIMBOOK_HOME is {path}, which all users share. Name a folder inside it.")
            path.chmod(0o700)
            (path / "run").mkdir(exist_ok=True)
        except OSError as error:
            raise Refused(f"Cannot use {path} as CLAIMBOOK_HOME: {error.strerror}.") from error
        return cls(path)

    def lock_file(self, name: str) -> Path:
        return self.path / "run" / f"{name}.lock"

    def pid_file(self, name: str) -> Path:
        return self.path / "run" / f"{name}.pid"

    def secret_key(self) -> str:
        return self._generated("secret-key")

    def id(self) -> str:
        """Tells this home from one at the same path on another machine."""
        return self._generated("id")

    def _generated(self, name: str) -> str:
        file = self.path / name
        if not file.exists():
            # Linking a finished file means that racing processes all read one whole key.
            with tempfile.NamedTemporaryFile("w", dir=self.path) as draft:
                draft.write(secrets.token_urlsafe(50))
                draft.flush()
                os.fsync(draft.fileno())
                with suppress(FileExistsError):
                    file.hardlink_to(draft.name)
        return file.read_text()

    def short_path(self) -> Path:
        """A path to the home that fits in a socket's address and needs no quoting in a URL."""
        text = str(self.path)
        if len(text) <= LONGEST_DIRECT_PATH and all(c.isascii() and (c.isalnum() or c in "/._-") for c in text):
            return self.path
        links = Path(f"/tmp/claimbook-{os.geteuid()}")
        links.mkdir(mode=0o700, exist_ok=True)
        found = links.lstat()
        if found.st_uid != os.geteuid() or found.st_mode & 0o077:
            raise Refused(f"{links} is open to another user. Remove it, or choose a shorter CLAIMBOOK_HOME.")
        link = links / hashlib.sha256(os.fsencode(self.path)).hexdigest()[:16]
        with suppress(FileExistsError):
            link.symlink_to(self.path)
        return link

    @property
    def postgres_socket_dir(self) -> Path:
        return self.short_path() / "postgres"

    @property
    def broker_socket(self) -> Path:
        return self.short_path() / "broker/broker.sock"
