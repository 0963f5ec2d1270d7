"""The database as SQL, out through pg_dump and in through psql. Neither leaves a copy on the disk."""

import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

from django.db import connection

from gate.errors import Unavailable

# Extensions stay, since creating one again may need rights that our role lacks.
_EMPTY_THE_SCHEMA = b"""
    DO $$ DECLARE statement text; BEGIN
        FOREACH statement IN ARRAY ARRAY(
            SELECT format('DROP %s IF EXISTS %s CASCADE', type, identity)
            FROM pg_depend own, pg_identify_object(classid, objid, 0)
            WHERE refclassid = 'pg_namespace'::regclass AND refobjid = 'public'::regnamespace AND deptype = 'n'
              AND type <> 'extension'
              AND NOT EXISTS (SELECT FROM pg_depend WHERE (classid, objid, deptype) = (own.classid, own.objid, 'e'))
            ORDER BY type <> 'table'
        ) LOOP EXECUTE statement; END LOOP;
    END $$;
"""


@contextmanager
def dumped(pg_dump: Path, *, snapshot: str) -> Iterator[IO[bytes]]:
    options = [f"--snapshot={snapshot}", "--no-owner", "--no-privileges", "--no-comments"]
    with _running(pg_dump, options, "The backup failed", stdout=subprocess.PIPE) as process:
        assert process.stdout
        yield process.stdout


def replace_database(psql: Path, dump: IO[bytes]) -> None:
    """All in one transaction. Whatever goes wrong before its COMMIT is sent, the present data stays."""
    options = ["--no-psqlrc", "--quiet", "--set=ON_ERROR_STOP=1", "--set=VERBOSITY=terse"]
    streams = {"stdin": subprocess.PIPE, "stdout": subprocess.DEVNULL}
    with _running(psql, options, "The restore failed, and nothing was changed", **streams) as process:
        assert process.stdin
        with suppress(BrokenPipeError), process.stdin:  # It has stopped, and its own message says why.
            process.stdin.write(b"BEGIN; SET client_min_messages = error;" + _EMPTY_THE_SCHEMA)
            shutil.copyfileobj(dump, process.stdin)
            process.stdin.write(b"\nCOMMIT;\n")


@contextmanager
def _running(program: Path, options: list[str], failure: str, **streams: Any) -> Iterator["subprocess.Popen[bytes]"]:
    connection.ensure_connection()
    info = connection.connection.info
    command = [str(program), "--no-password", f"--dbname={info.dsn}", *options]
    with tempfile.TemporaryFile() as errors:
        with subprocess.Popen(command, env=os.environ | {"PGPASSWORD": info.password}, stderr=errors, **streams) as run:
            yield run
        if run.returncode:
            errors.seek(0)
            raise Unavailable(f"{failure}. {program.name} said: {errors.read(2000).decode(errors='replace').strip()}")
