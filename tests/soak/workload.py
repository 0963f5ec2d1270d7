"""What the soak's threads do. Each function is one step, called again and again with the thread's own generator."""

import csv
import html
import io
import os
import re
import signal
import subprocess
import time
from contextlib import suppress
from pathlib import Path

from tests.soak.journal import Said, new_surname
from tests.soak.target import PATIENCE
from tests.support.installation import PROCESSES
from tests.support.waiting import wait_for

ACCOUNTS = [f"account:{number}" for number in range(12)]  # few, so that writers meet
PLANS, SOURCES = ["Free", "Pro", "Team"], ["crm", "billing", "support"]
DAYS = [f"2025-{month:02}-01" for month in range(1, 13)]
NAMING = {"champion", "risk"}  # the only fields of an account that name people, and so may change by erasure
CONTROL = "zqxjbystande"  # is never erased
MOST_OPEN_ERASURES = 4


def record_of(surname, key=None):
    facts = {"name": f"Ana {surname.title()}", "email": f"{surname}@acme.example", "title": "CTO"}
    return [Said(key or f"person:{surname}", predicate, value, "crm") for predicate, value in facts.items()]


def mentions_of(surname, random):
    return [
        Said(random.choice(ACCOUNTS), "champion", f"person:{surname}", "crm"),
        Said(random.choice(ACCOUNTS), "risk", f"{surname}@acme.example may leave", "support"),
    ]


def body_of(claims):
    return {"claims": [said._asdict() for said in claims]}


def prepare(site):
    claims = [Said(account, "name", account.title(), "crm") for account in ACCOUNTS] + record_of(CONTROL)
    assert site.insist("/claims", body_of(claims)).json()["added"] == len(claims)
    site.journal.claims += claims


def write(site, random):
    account, source, journal = random.choice(ACCOUNTS), random.choice(SOURCES), site.journal
    claims = [_note(random, account, source), Said(random.choice(ACCOUNTS), "plan", random.choice(PLANS), source)]
    body = body_of(claims)
    body["claims"][1] |= {"valid_from": random.choice(DAYS), "confidence": random.choice([0.5, 0.8, 0.9])}
    if reply := site.call("/claims", body):
        journal.claims += claims
        journal.claim_ids.append(reply.json()["ids"][1])
        journal.known_times.append(reply.json()["recorded_at"])


def decide(site, random):
    day = random.choice(DAYS)
    times = {"end": "at", "settle": "at", "suppress": "since", "unsuppress": "since", "correct": "valid_from"}
    action = random.choice([*times, "retract"])
    if action != "retract":
        fact = {"subject": random.choice(ACCOUNTS), "predicate": "plan", "value": random.choice(PLANS)}
        reply = site.call(f"/facts/{action}", fact | {times[action]: day})
    else:
        reply = (ids := site.journal.claim_ids) and site.call(f"/claims/{random.choice(ids)}/retract", {})
    if reply:
        site.journal.decisions.append(reply.json()["id"])


def read(site, random):
    """At the newest known times, where other writes may still be open."""
    journal = site.journal
    body = {"subject": random.choice(ACCOUNTS), "at": random.choice([*DAYS, *[None] * len(DAYS)])}
    if journal.known_times:
        body["known_at"] = random.choice(journal.known_times[-3:])
        if reply := site.call("/read", body):
            journal.reads.append((body, lasting_facts(reply)))
    if journal.filed:
        site.call("/read", {"subject": f"person:{random.choice(list(journal.filed)[-3:])}"})


def lasting_facts(reply):
    return [fact for fact in reply.json()["facts"] if fact["predicate"] not in NAMING]


def browse(site, random):
    """Sign in, and follow links for a while."""
    if session := site.sign_in():
        links = ["/"]
        with session:
            for _ in range(10):
                path = random.choice(links)
                if page := site.noted(path, lambda path=path: session.get(site.url + path, timeout=PATIENCE)):
                    found = re.findall(r'(?:href|hx-get)="(/(?!static|sign-|me/|api/)[^"]*)"', page.text)
                    links = sorted({"/", *map(html.unescape, found)})


def replay(site, random):
    """A source that has not heard of an erasure sends the person again: before, during and after it."""
    if claims := _replayed(site, random):
        site.call("/claims", body_of(claims))
    if site.journal.approved:
        site.call("/claims", body_of(record_of(random.choice(site.journal.approved), f"person:{random.random()}")))


def post_file(site, random):
    rows, source = _rows(random), random.choice(SOURCES)
    named = _replayed(site, random) if random.random() < 0.3 else []
    if reply := site.call("/imports", files={"file": ("export.csv", _csv(rows + named))}, data={"source": source}):
        site.journal.posted[reply.json()["id"]] = (rows, bool(named))
    time.sleep(random.uniform(1, 3))


def import_by_command(site, random):
    rows, path = _rows(random), site.folder / "export.csv"
    path.write_text(_csv(rows + _replayed(site, random)))
    command = site.spawn("import", path, "--source", "warehouse", stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
    errors = command.communicate(timeout=PATIENCE)[1]
    path.unlink()
    if command.returncode == 0:
        site.journal.claims += rows
        site.journal.imports_by_command += 1
    elif "Traceback" in errors:
        site.journal.crashes.append(errors)
    time.sleep(random.uniform(1, 3))


def erase(site, random):
    journal, surname = site.journal, new_surname(random)
    time.sleep(random.uniform(0.5, 2))
    if len(journal.approved) - len(journal.receipts) >= MOST_OPEN_ERASURES:
        return
    called = Said(random.choice(ACCOUNTS), "risk", f"ANA {surname.upper()} called", "support")
    site.insist("/claims", body_of([*record_of(surname), *mentions_of(surname, random), called])).raise_for_status()
    # Sent once: a second filing after a lost reply would be another request.
    if not (filed := site.call("/erasures", {"subject": f"person:{surname}", "reason": f"Ana {surname} wrote in"})):
        return
    journal.filed[surname] = id = filed.json()["id"]
    time.sleep(random.uniform(0, 1))
    site.insist(f"/erasures/{id}/approve", {"identity_check": "Called back"})  # 409 where a lost try got through
    assert site.insist(f"/erasures/{id}").json()["state"] != "accepted"
    journal.approved.append(surname)


def collect_receipts(site, random=None):
    """Search the database as soon as a receipt is seen, before a later erasure can tidy up after it."""
    journal = site.journal
    time.sleep(0.5)
    for surname in set(journal.approved) - set(journal.receipts):
        if receipt := site.call(f"/erasures/{journal.filed[surname]}/receipt"):
            journal.left_at_receipt += [found for found in site.surnames_in_tables() if found[0] == surname]
            journal.receipts[surname] = receipt.json()


def kill(site, random):
    """Whichever has been killed least, once the last victim is back. Sometimes it is one of a server's children."""
    wait_for(lambda: site.call("/predicates"), seconds=PATIENCE)
    time.sleep(random.uniform(1, 6))
    kills = site.journal.kills
    name = min(random.sample(PROCESSES, len(PROCESSES)), key=kills.__getitem__)
    with suppress(FileNotFoundError, ProcessLookupError, TypeError, ValueError):  # it is still starting
        pid = site.pid(name)
        children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
        os.kill(int(random.choice(children)) if children and random.random() < 0.4 else pid, signal.SIGKILL)
        kills[name] += 1


THREADS = [write, write, decide, read, browse, replay, post_file, import_by_command, erase, collect_receipts, kill]


def _note(random, account, source):
    return Said(account, "note", f"Note {random.getrandbits(64):x}", source)


def _rows(random):
    """For the accounts that others are writing to, and for new ones."""
    accounts = [*random.sample(ACCOUNTS, 4), *(f"account:{random.randrange(100, 2000)}" for _ in range(60))]
    return [_note(random, account, "warehouse") for account in accounts]


def _replayed(site, random):
    if not site.journal.filed:
        return []
    surname = random.choice(list(site.journal.filed)[-3:])
    return record_of(surname) + mentions_of(surname, random)


def _csv(rows):
    text = io.StringIO()
    csv.writer(text).writerows([Said._fields, *rows])
    return text.getvalue()
