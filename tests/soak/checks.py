"""What must hold after a soak. Each check yields its faults, and has a sabotage that it must notice."""

import json
from collections import Counter

from tests.soak.journal import Said
from tests.soak.workload import ACCOUNTS, CONTROL, lasting_facts
from tests.support.installation import PROCESSES

MOST_READS_REPEATED = 300
_CLAIMS = """
    SELECT subject.key, predicate.name, claim.value, source.name
    FROM claims_claim claim JOIN claims_subject subject ON subject.id = claim.subject_id
    JOIN claims_predicate predicate ON predicate.id = claim.predicate_id
    JOIN claims_source source ON source.id = claim.source_id
"""
_RECEIPTS = """
    SELECT (SELECT count(*) FROM erasure_receipt WHERE request_id = %s),
           (SELECT count(*) FROM access_auditentry WHERE action = 'erasure.verified' AND ids ->> 'request' = %s)
"""


def no_acknowledged_claim_is_lost(site):
    yield from set(site.journal.claims) - set(site.sql(_CLAIMS))


def no_acknowledged_decision_is_lost(site):
    yield from _in_claimbook(
        site,
        "from claims.models import Decision; from claims.public_ids import public_id\n"
        f"lost = set({site.journal.decisions}) - set(map(public_id, Decision.objects.values_list('id', flat=True)))\n"
        "assert not lost, lost",
    )


def each_posted_row_is_stored_once(site):
    stored = Counter(Said(*row) for row in site.sql(_CLAIMS))
    for id, (rows, names_someone) in site.journal.posted.items():
        run = site.insist(f"/imports/{id}").json()
        if run["state"] == "failed" and names_someone and "erasure" in run["message"]:
            continue  # an erasure deletes a waiting file that names the person, and the import says so
        if run["state"] != "done" or {stored[row] for row in rows} != {1}:
            yield id, run["state"], run["message"], Counter(stored[row] for row in rows)


def past_reads_are_unchanged(site):
    reads = site.journal.reads
    for body, facts in reads[:: -(1 + len(reads) // MOST_READS_REPEATED)]:
        if lasting_facts(site.insist("/read", body)) != facts:
            yield body


def nobody_was_shown_after_approval(site):
    for subject in [*ACCOUNTS, *(f"person:{surname}" for surname in site.journal.approved)]:
        site.insist("/read", {"subject": subject})
    yield from site.journal.shown


def no_table_holds_an_erased_person(site):
    yield from site.journal.left_at_receipt
    yield from _of_the_erased(site, site.surnames_in_tables())


def no_file_holds_an_erased_person(site):
    yield from _of_the_erased(site, site.surnames_in_files())


def each_approval_has_one_signed_receipt(site):
    for surname in site.journal.approved:
        id = site.journal.filed[surname]
        if (counts := site.sql(_RECEIPTS, id, id)) != [(1, 1)]:
            yield id, site.insist(f"/erasures/{id}").json()["state"], counts
        elif site.insist(f"/erasures/{id}/receipt").json() != site.journal.receipts.get(surname):
            yield id, "the receipt changed"
    yield from _in_claimbook(
        site,
        "from gate.signing import check_signature, public_key\n"
        f"for receipt in {list(map(json.dumps, site.journal.receipts.values()))}:\n"
        "    check_signature(receipt.encode(), public_key(), what='A receipt')",
    )


def beliefs_equal_a_fresh_resolution(site):
    yield from _in_claimbook(site, "from tests.facts import assert_beliefs_are_fresh; assert_beliefs_are_fresh()")


def the_audit_chain_holds(site):
    yield from _failure(site.run("verify-log", check=False))


def nothing_crashed(site):
    """503 is right while a server is away."""
    yield from Counter(
        answer for answer in site.journal.answers if (answer[1] or 0) >= 500 and answer[1] != 503
    ).items()
    yield from site.journal.crashes


def everything_was_tried(site):
    journal = site.journal
    done = ("claim_ids", "decisions", "posted", "imports_by_command", "reads", "approved")
    yield from (f"no {name}: run it for longer" for name in done if not getattr(journal, name))
    yield from (f"{name} was not killed: run it for longer" for name in PROCESSES if not journal.kills[name])


def _of_the_erased(site, found):
    if CONTROL not in dict(found):
        yield "the search did not find the person who was not erased"
    yield from sorted((surname, place) for surname, place in found if surname in site.journal.approved)


def _in_claimbook(site, code):
    return _failure(site.run("shell", "--no-imports", input=code, check=False))


def _failure(result):
    return result.stderr.splitlines()[-1:] or ["failed"] if result.returncode else []


def _delete_claim(site, said):
    site.sql("DELETE FROM claims_claim WHERE value = %s", said.value)


def _bring_back(site):
    site.sql("UPDATE claims_belief SET value = %s WHERE value = %s", site.journal.approved[0], ACCOUNTS[0].title())


def _break_a_route(site):
    site.sql("ALTER TABLE claims_predicate RENAME label TO lost")
    site.call("/predicates")


def _last_plain_file(site):
    return [rows for rows, names_someone in site.journal.posted.values() if not names_someone][-1]


# Each check, and damage that it must notice. They are done in this order, after all checks have passed.
CHECKS = {
    beliefs_equal_a_fresh_resolution: lambda site: site.sql(
        "UPDATE claims_belief SET valid_from = valid_from - interval '1 day' WHERE value = %s", ACCOUNTS[1].title()
    ),
    no_acknowledged_decision_is_lost: lambda site: site.sql("DELETE FROM claims_decision"),
    no_acknowledged_claim_is_lost: lambda site: _delete_claim(site, site.journal.claims[0]),
    each_posted_row_is_stored_once: lambda site: _delete_claim(site, _last_plain_file(site)[0]),
    past_reads_are_unchanged: lambda site: site.sql("UPDATE claims_belief SET value = 'x' WHERE value ~ '^Note '"),
    no_file_holds_an_erased_person: lambda site: (site.folder / "tmp/left").write_text(site.journal.approved[0]),
    no_table_holds_an_erased_person: lambda site: site.sql(
        "UPDATE claims_claim SET reason = %s WHERE value = 'CTO'", site.journal.approved[0].upper()
    ),
    nobody_was_shown_after_approval: _bring_back,
    each_approval_has_one_signed_receipt: lambda site: site.sql(
        "DELETE FROM erasure_receipt WHERE request_id = %s", site.journal.filed[site.journal.approved[0]]
    ),
    the_audit_chain_holds: lambda site: site.sql("UPDATE access_auditentry SET action = 'x.y' WHERE position = 3"),
    nothing_crashed: _break_a_route,
    everything_was_tried: lambda site: site.journal.kills.clear(),
}
