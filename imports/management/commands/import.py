import json
import os
import sys
from argparse import ArgumentParser
from collections import Counter
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand

from claims.times import named_instant
from gate.errors import Conflict, Refused
from imports.engine.report import COUNTS, Report
from imports.files import import_file
from imports.mapping import Mapping
from imports.saved import mapping_for, save_mapping

_PROBLEMS_SHOWN = 20
_MAX_PROCESSES = 4
_COUNTS = (
    "  {rows:,} rows: {rows_read:,} read, {rows_refused:,} refused, {rows_filtered:,} filtered out, "
    "{rows_skipped:,} empty or totals\n"
    "  {added:,} claims added, {confirmed:,} confirmed, {suppressed:,} suppressed, {tombstoned:,} refused as erased\n"
    "  {changed:,} facts changed, of which {ended:,} ended; {contested:,} contested"
)


class Command(BaseCommand):
    help = "Import claims from CSV, TSV, xlsx, JSON or JSON Lines files."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("files", metavar="FILE", nargs="+", type=Path)
        parser.add_argument("--source", metavar="NAME", required=True, help="the system that the files come from")
        parser.add_argument(
            "--mapping",
            metavar="FILE",
            type=Path,
            help="which column says what, as TOML (default: the source's saved mapping, else one claim a row)",
        )
        parser.add_argument("--save-mapping", action="store_true", help="keep the mapping for the source's next files")
        parser.add_argument("--observed-at", metavar="TIME", help="when the export was taken (default: now)")
        parser.add_argument("--dry-run", action="store_true", help="say what would happen, and store nothing")
        parser.add_argument(
            "--confirm-endings", action="store_true", help="let a full export end over a fifth of the facts"
        )
        parser.add_argument("--json", action="store_true")

    def handle(self, *args: Any, **options: Any) -> None:
        observed_at = named_instant(options["observed_at"], "--observed-at")
        if options["save_mapping"] and (options["dry_run"] or not options["mapping"]):
            raise Refused("--save-mapping goes with --mapping, and not with --dry-run.")
        mappings = [mapping_for(path, source=options["source"], toml=options["mapping"]) for path in options["files"]]
        if observed_at and sum(mapping.snapshot for mapping in mappings) > 1:
            raise Refused(
                "Each of these files is a full export, so they cannot share one time. Import them one by one."
            )
        reports = {}
        for path, mapping in zip(options["files"], mappings, strict=True):
            reports[path] = report = self._import(path, mapping, observed_at, options)
            if report.held and not options["dry_run"]:
                raise Conflict(f"{path.name}: {report.message} If that is right, add --confirm-endings.")
            if options["save_mapping"]:
                save_mapping(path, mapping=mapping, source=options["source"], by=None)
            if not options["json"]:
                self.stdout.write(_summary(path, report, dry_run=options["dry_run"]))
        if options["json"]:
            self.stdout.write(json.dumps(_as_json(reports)))

    def _import(self, path: Path, mapping: Mapping, observed_at: Any, options: dict[str, Any]) -> Report:
        def show(share: float) -> None:
            if sys.stderr.isatty():
                self.stderr.write(
                    f"\r{path.name}: {share:.0%}" if share < 1 else "\r\x1b[K", lambda text: text, ending=""
                )

        return import_file(
            path,
            mapping=mapping,
            source=options["source"],
            observed_at=observed_at,
            dry_run=options["dry_run"],
            endings_confirmed=options["confirm_endings"],
            processes=min(os.cpu_count() or 1, _MAX_PROCESSES),
            on_progress=show,
        )


def _summary(path: Path, report: Report, *, dry_run: bool) -> str:
    counts = report.counts
    lines = [f"{path.name}{' (a dry run: nothing is stored)' if dry_run else ''}", _COUNTS.format_map(counts)]
    lines += [f"  Row {it.row}{it.column and ', '}{it.column}: {it.cause}" for it in report.problems[:_PROBLEMS_SHOWN]]
    if (more := counts["problems"] + counts["warnings"] - _PROBLEMS_SHOWN) > 0:
        lines.append(f"  and {more:,} more, listed by --json and on the import's page.")
    return "\n".join(filter(None, [*lines, report.message]))


def _as_json(reports: dict[Path, Report]) -> dict[str, Any]:
    counts = sum((report.counts for report in reports.values()), Counter())
    listed: dict[bool, list[dict[str, Any]]] = {False: [], True: []}
    for path, report in reports.items():
        for row, column, cause, is_warning, *_ in report.problems:
            listed[is_warning].append({"index": row, "error": cause, "file": path.name, "row": row, "column": column})
    messages = [report.message for report in reports.values() if report.message]
    return {name: counts[name] for name in COUNTS} | {
        "rejected": listed[False],
        "flagged": listed[True],
        "notes": messages,
    }
