"""Times the erasure of a person with 1,000 claims, in the scratch installation at CLAIMBOOK_HOME.

    CLAIMBOOK_HOME=/tmp/scratch python -m benchmarks.erasure [--claims 1000000]

An empty installation is filled first. The steps run in this process, one after another, as a worker would run them.
"""

import argparse
import secrets
import time
from collections.abc import Callable

from benchmarks.dataset import fill, scratch_installation

OWN_CLAIMS, MENTIONS = 1_000, 20


def store_person() -> str:
    from claims.intake import SentClaim, submit_claims

    surname = "".join(secrets.choice("bcdfgklmnprstvz") + secrets.choice("aeiou") for _ in range(5)).title()
    key, name = f"person:{surname.lower()}", f"Marguerite {surname}"
    facts = [
        ("name", name),
        ("email", f"{surname}@home.example"),
        ("phone", f"+1 212 {secrets.randbelow(7000000) + 2000000}"),
    ]
    facts += [("note", f"Call {number}") for number in range(OWN_CLAIMS - len(facts))]
    stated = [(key, predicate, value) for predicate, value in facts]
    for number in range(MENTIONS // 2):
        stated += [(f"account:A{number:07}", "note", f"{name} rang"), (f"account:A{number:07}", "champion", key)]
    claims = [SentClaim(subject=s, predicate=p, value=v, source="CRM", record=f"{surname}-{s}") for s, p, v in stated]
    assert submit_claims(claims, by=None)["added"] == OWN_CLAIMS + MENTIONS
    return key


def seconds(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def measure(claims: int) -> None:
    from access.models import User
    from claims.models import Claim
    from erasure import progress
    from erasure.approval import approve
    from erasure.requests import file_erasure
    from erasure.scrub import longest_lock_estimate

    if not Claim.objects.exists():
        fill(claims)
    officer, _ = User.objects.get_or_create(username="officer", roles=["privacy"])
    agent, _ = User.objects.get_or_create(username="filer", roles=["agent"])
    request = file_erasure(by=agent, subject=store_person())
    stored, estimate = Claim.objects.count(), longest_lock_estimate()
    times = {
        "Approval": seconds(lambda: approve(request_id=request.id, by=officer, identity_check="Benchmark")),
        "Purge": seconds(lambda: progress.run_purge(request.id)),
        "Scrub": seconds(lambda: progress.run_scrub(now=True, patience=60)),
        "Verification and receipt": seconds(lambda: progress.run_verification(request.id)),
    }
    times["Purge plus verification"] = times["Purge"] + times["Verification and receipt"]
    request.refresh_from_db()
    assert request.state == "verified", list(request.checks.values_list("name", "result", "detail"))
    print(f"| {OWN_CLAIMS:,} claims of {stored:,} | Seconds |\n| --- | --- |")
    print(*(f"| {step} | {taken:.2f} |" for step, taken in times.items()), sep="\n")
    print(f"\n{request.checks.get(name='tables').detail} The scrub had estimated {estimate:.2f} s.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--claims", type=int, default=1_000_000)
    wanted = parser.parse_args().claims
    with scratch_installation():
        measure(wanted)
