"""The server programs, installed once from conda-forge into a folder that all homes share."""

import os
import shutil
import sys
from pathlib import Path
from typing import NamedTuple

from claimbook.home import is_root
from claimbook.stack import locks
from gate.errors import Unavailable


class Bundle(NamedTuple):
    title: str
    folder: str
    packages: list[str]


SERVERS = Bundle("PostgreSQL and Valkey", "postgresql-18", ["postgresql 18.*", "pgvector", "valkey-server 9.*"])


def programs_dir() -> Path:
    if chosen := os.environ.get("CLAIMBOOK_PROGRAMS"):
        return Path(chosen).resolve()
    # Root's own cache folder is closed to the account that PostgreSQL runs as.
    cache = "/var/cache" if is_root() else os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache"
    return Path(cache) / "claimbook"


def program(name: str, bundle: Bundle = SERVERS) -> Path:
    """The path of one program, such as `postgres` or `pg_dump`."""
    prefix = programs_dir() / bundle.folder
    finished = prefix / "installed"
    if not finished.exists():
        umask = os.umask(0o022)
        try:
            prefix.parent.mkdir(parents=True, exist_ok=True)
            with locks.hold(prefix.parent / "install.lock"):
                if not finished.exists():
                    _install(prefix, bundle)
                    finished.touch()
        except Exception as error:  # rattler's errors share no base class
            raise Unavailable(
                f"Could not install {bundle.title} into {prefix}: {error}\n"
                "Check the network, or set DATABASE_URL and CELERY_BROKER_URL to use servers of your own."
            ) from error
        finally:
            os.umask(umask)
    return prefix / "bin" / name


def database_client(name: str) -> Path:
    """`pg_dump` or `psql`. For a server of the user's own, the one on PATH is the likelier to match its version."""
    found = os.environ.get("DATABASE_URL") and shutil.which(name)
    return Path(found) if found else program(name)


def _install(prefix: Path, bundle: Bundle) -> None:
    import asyncio

    import rattler

    async def install() -> None:
        channel = os.environ.get("CLAIMBOOK_CONDA_CHANNEL", "conda-forge")
        records = await rattler.solve([channel], bundle.packages, virtual_packages=rattler.VirtualPackage.detect())
        await rattler.install(records, prefix, cache_dir=prefix.parent / "packages", show_progress=False)

    print(f"Installing {bundle.title} into {prefix} (once)", file=sys.stderr)
    shutil.rmtree(prefix, ignore_errors=True)
    asyncio.run(install())
