import subprocess
from contextlib import ExitStack
from types import SimpleNamespace

import pytest

from claimbook.cli import prepare
from claimbook.home import Home
from claimbook.stack import locks
from gate.errors import Conflict


def test_overlapping_commands_share_the_servers_and_the_last_stops_them(installation):
    names = ["ada", "bob", "cy"]
    commands = [installation.spawn("adduser", name, "--role", "agent", stdout=subprocess.DEVNULL) for name in names]
    assert [command.wait() for command in commands] == [0, 0, 0]
    assert installation.run("shell", "-v0", "-c", "print(User.objects.count())").stdout == "3\n"

    refused = installation.run("token", "nobody-here", check=False)
    assert refused.returncode == 1
    assert "nobody-here" in refused.stderr
    assert "Traceback" not in refused.stderr
    assert not locks.is_held(installation.home.lock_file("postgres"))
    assert not locks.is_held(installation.home.lock_file("broker"))


def test_help_lists_the_products_commands_and_starts_nothing(installation):
    listing = installation.run().stdout
    assert all(f"\n  {name} " in listing for name in ["up", "adduser", "verify-log"])
    assert "makemigrations" not in listing
    assert "--role" in installation.run("adduser", "--help").stdout
    assert not (installation.path / "postgres").exists()


def test_an_unknown_command_is_named(installation):
    result = installation.run("imprt", check=False)
    assert (result.returncode, result.stderr) == (1, "There is no command 'imprt'. `claimbook --help` lists them.\n")


def test_an_unreachable_database_is_explained(installations, tmp_path):
    installation = installations(DATABASE_URL=f"postgres:///claimbook?host={tmp_path}")
    result = installation.run("verify-log", check=False)
    assert result.returncode == 1
    assert result.stderr.startswith("The database is not available:")
    assert "Traceback" not in result.stderr


def test_a_command_can_insist_that_up_is_stopped(settings):
    command = SimpleNamespace(needs_up_stopped=True, needs_database=False)
    up_lock = Home(settings.CLAIMBOOK_HOME).lock_file("up")
    with ExitStack() as held:
        prepare(command, name="restore", held=held)
        assert locks.is_held(up_lock)
    with locks.hold(up_lock), pytest.raises(Conflict, match="Stop `claimbook up` first"):
        prepare(command, name="restore", held=ExitStack())


def test_a_database_of_another_kind_is_refused(installations):
    result = installations(DATABASE_URL="sqlite:///claims.db").run("verify-log", check=False)
    assert (result.returncode, result.stderr) == (1, "DATABASE_URL must start with postgres:// or postgresql://.\n")
