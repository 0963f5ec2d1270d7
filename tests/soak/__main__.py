"""`make soak`: work on a real `claimbook up` while its processes are killed, then check what is left.

The seed fixes each thread's choices. It cannot fix how they interleave, so a fault may need several runs to return.
"""

import argparse
import shutil
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from random import Random

import tests.settings  # noqa: F401  # clears the variables that could point at a real installation
from tests.soak import workload
from tests.soak.checks import CHECKS
from tests.soak.target import PATIENCE, Site

PAUSE = 0.1  # seconds between a thread's steps
_UNFINISHED_IMPORTS = "SELECT id FROM imports_import WHERE file <> '' AND state IN ('queued', 'running')"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--seconds", type=int, default=120)
    options = parser.parse_args()
    site = Site(Path(tempfile.mkdtemp(prefix="claimbook-soak-")))
    print(f"Seed {options.seed}, {options.seconds} s, in {site.folder}", flush=True)
    try:
        site.open()
        work(site, options.seed, options.seconds)
        settle(site)
        summarise(site.journal)
        passed = all([holds(site, check) for check in CHECKS]) and each_check_can_fail(site)  # noqa: C419
    finally:
        site.close()
    if not passed:
        sys.exit(f"FAILED. The home and its log are kept in {site.folder}")
    shutil.rmtree(site.folder)


def work(site, seed, seconds):
    workload.prepare(site)
    deadline = time.monotonic() + seconds

    def repeat(number):
        random = Random(f"{seed}/{number}")
        while time.monotonic() < deadline:
            workload.THREADS[number](site, random)
            time.sleep(PAUSE)

    with ThreadPoolExecutor(len(workload.THREADS)) as threads:
        list(threads.map(repeat, range(len(workload.THREADS))))


def settle(site):
    """Nothing is nudged: the installation has to finish its work by itself. What it does not, the checks name."""
    journal, started = site.journal, time.monotonic()
    while len(journal.receipts) < len(journal.approved) or site.sql(_UNFINISHED_IMPORTS):
        if time.monotonic() > started + PATIENCE:
            break
        workload.collect_receipts(site)
    print(f"Waited {time.monotonic() - started:.0f} s for the background work.")


def summarise(journal):
    print(
        f"Acknowledged: {len(journal.claims)} claims, {len(journal.decisions)} decisions, {len(journal.posted)} posted "
        f"files, {journal.imports_by_command} imports by command, {len(journal.reads)} past reads, "
        f"{len(journal.approved)} erasures.\nKills: {dict(journal.kills)}\n"
        f"Answers, on {len(dict(journal.answers))} routes: {dict(Counter(status for _, status in journal.answers))}"
    )


def holds(site, check):
    faults = list(check(site))
    print(f"{'FAIL' if faults else 'ok':<5}{check.__name__.replace('_', ' ')}", flush=True)
    for fault in faults[:10]:
        print(f"       {fault}")
    return not faults


def each_check_can_fail(site):
    blind = []
    for check, sabotage in CHECKS.items():
        sabotage(site)
        if not any(True for _ in check(site)):
            blind.append(check.__name__)
    print(f"FAIL sabotage was not noticed by {blind}" if blind else "ok   each check noticed its sabotage")
    return not blind


main()
