"""Turning this process into a throwaway installation, which knows nothing of the user's own."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import django
from django.conf import settings
from django.db import connections

from claimbook import schema
from claimbook.home import Home
from claimbook.stack.embedded import EmbeddedServers
from claimbook.stack.programs import program, programs_dir

# Any other variable might name a real database, ledger, bucket, model or proxy, to us or to a library.
_INHERITED = ("PATH", "LANG", "TMPDIR", "LD_LIBRARY_PATH", "PYTHONHOME", "PYTHONPATH")


@contextmanager
def scratch_installation() -> Iterator[Path]:
    """Yields a folder for files that must lie outside the home. Enter it before anything reads the settings."""
    if settings.configured:
        raise RuntimeError("The settings of another installation are already loaded.")
    program("postgres")  # A first download may need the user's proxy.
    with ExitStack() as held:
        folder = Path(held.enter_context(tempfile.TemporaryDirectory(prefix="claimbook-drill-")))
        home = Home.open(folder / "home")
        if (link := home.short_path()).is_symlink():
            held.callback(link.unlink)
        _replace_environment(home)
        django.setup()
        held.enter_context(EmbeddedServers(home))
        held.callback(connections.close_all)
        schema.migrate()
        yield folder


def _replace_environment(home: Home) -> None:
    environment = {name: os.environ[name] for name in _INHERITED if name in os.environ} | {
        "DJANGO_SETTINGS_MODULE": "claimbook.settings",
        "CLAIMBOOK_HOME": str(home.path),
        "CLAIMBOOK_PROGRAMS": str(programs_dir()),
        "CLAIMBOOK_THROWAWAY": "1",
        "CLAIMBOOK_EMBEDDING_MODEL": "off",
    }
    os.environ.clear()
    os.environ.update(environment)
