"""The command line: `claimbook X`, or `manage.py X` in a checkout.

A management command runs with the servers up and the tables migrated, unless its class sets one of:

    needs_database = False    it works offline
    needs_tables = False      it wants the servers, but the tables as they are
    needs_up_stopped = True   it refuses to run beside `up`, and keeps `up` from starting
"""

import gc
import os
import sys
import warnings
from contextlib import ExitStack
from importlib.metadata import version

import django
from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.core.management import BaseCommand, CommandError, get_commands, load_command_class
from django.db import OperationalError, connections

from claimbook import schema
from claimbook.drill import command as drill
from claimbook.home import Home
from claimbook.stack import locks, up
from claimbook.stack.embedded import EmbeddedServers
from gate.errors import Conflict, Refused

# Django's own commands cannot declare what they need.
OFFLINE_COMMANDS = {"check", "collectstatic", "diffsettings", "findstatic", "makemigrations", "sendtestemail"}
SCHEMA_COMMANDS = {"dbshell", "migrate", "showmigrations", "sqlmigrate"}
DJANGO_OPTIONS = {
    "--force-color",
    "--no-color",
    "--pythonpath",
    "--settings",
    "--traceback",
    "--verbosity",
    "--version",
}


def main() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "claimbook.settings")
    try:
        _dispatch(sys.argv[1:])
    except CommandError as error:
        print(error, file=sys.stderr)
        sys.exit(error.returncode)
    except (Refused, ImproperlyConfigured) as error:
        sys.exit(str(error))
    except OperationalError as error:
        sys.exit(f"The database is not available: {str(error).strip()}")
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(141)
    except OSError as error:
        sys.exit(str(error))
    except KeyboardInterrupt:
        sys.exit(130)


def _dispatch(words: list[str]) -> None:
    match words:
        case ["up", *arguments]:  # it chooses the home, so it must run before the settings are read
            up.up_command(arguments)
        case ["drill", *arguments]:  # likewise
            drill.drill_command(arguments)
        case ["--version"]:
            print(version("claimbook"))
        case [] | ["help" | "--help" | "-h"]:
            _load_apps()
            print(_overview())
        case ["help", name]:
            _dispatch([name, "--help"])
        case [name, *arguments]:
            _load_apps()
            _run(name, arguments)


def _load_apps() -> None:
    # What start-up creates lives as long as the process, so collecting it, now or at exit, only costs time.
    gc.disable()
    django.setup()
    gc.freeze()
    gc.enable()


def _overview() -> str:
    summaries = {"up": up.SUMMARY, "drill": drill.SUMMARY}
    for name, app in sorted(get_commands().items()):
        if not app.startswith(("django", "allauth")):
            summaries[name.replace("_", "-")] = load_command_class(app, name).help.partition("\n")[0]
    return "\n".join(
        [
            "usage: claimbook COMMAND [--help]\n",
            *(f"  {name:<16}{summary}" for name, summary in summaries.items()),
            f"\nData is kept in {settings.CLAIMBOOK_HOME} (CLAIMBOOK_HOME). Django's own commands work too.",
        ]
    )


def _run(typed_name: str, arguments: list[str]) -> None:
    name = typed_name if typed_name in get_commands() else typed_name.replace("-", "_")
    if name not in get_commands():
        raise Refused(f"There is no command '{typed_name}'. `claimbook --help` lists them.")
    command = load_command_class(get_commands()[name], name)
    command._called_from_command_line = True  # type: ignore[attr-defined]
    command.requires_system_checks = []  # they would import every view
    command.suppressed_base_arguments = DJANGO_OPTIONS  # still accepted, but kept out of the help
    options = vars(command.create_parser("claimbook", typed_name).parse_args(arguments))
    options["skip_checks"] = True
    with ExitStack() as held:
        prepare(command, name=name, held=held)
        command.execute(*options.pop("args", ()), **options)


def prepare(command: BaseCommand, *, name: str, held: ExitStack) -> None:
    """Give the command what it needs, for as long as `held` is open."""
    home = Home(settings.CLAIMBOOK_HOME)
    if getattr(command, "needs_up_stopped", False):
        lock = locks.try_hold(home.lock_file("up"))
        if lock is None:
            raise Conflict(f"Claimbook is running on {home.path}. Stop `claimbook up` first.")
        held.enter_context(lock)
    if not getattr(command, "needs_database", name not in OFFLINE_COMMANDS):
        warnings.filterwarnings("ignore", "Got an error checking a consistent migration history")
        return
    held.enter_context(EmbeddedServers(home))
    held.callback(connections.close_all)
    if getattr(command, "needs_tables", name not in SCHEMA_COMMANDS):
        schema.join_database()
