import argparse
import signal

from django.core.management import CommandError

from claimbook.drill.report import as_json, as_text
from claimbook.drill.scratch import scratch_installation

SUMMARY = "Run the four deletion checks on scratch data, and print what became of each copy."


def drill_command(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser(prog="claimbook drill", description=SUMMARY)
    parser.add_argument("--json", action="store_true", help="print the report as JSON")
    options = parser.parse_args(arguments)
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the scratch data goes then too
    with scratch_installation() as folder:
        from claimbook.drill.checks import CHECKS
        from claimbook.drill.running import run_checks

        outcomes = run_checks(CHECKS, folder=folder)
    print(as_json(outcomes) if options.json else as_text(outcomes))
    if failed := [outcome.check for outcome in outcomes if not outcome.passed]:
        raise CommandError(f"The drill failed: {', '.join(failed)}.")
