"""Which people and which account a message is about. Nothing is linked on a guess, and no record is created."""

import re
from collections.abc import Collection, Iterable, Mapping
from datetime import datetime

from claims.built_in import BuiltIn
from claims.keys import referenced_id
from claims.models import ACCOUNT, PERSON, Subject
from claims.reading import KNOWN, NOW, Moment, facts_at, facts_referring_to, names_of
from claims.resolution.types import Standing
from claims.subjects import find_subject
from gate.database import fetch
from gate.errors import NotFound, Refused
from gate.spelling import fold_text
from gate.terms import plain
from imports.mapping.hints import company_domain
from knowledge.messages.reading.drafts import Draft, Voice

_HOLDERS = f"""
    SELECT belief.fact, belief.subject_id
    FROM claims_belief belief JOIN claims_subject subject ON subject.id = subject_id
    WHERE predicate_id = %(predicate)s::smallint AND fact = ANY(%(facts)s::text[]) AND subject.kind = %(kind)s::text
      AND standing <= {Standing.CONTESTED} AND {KNOWN}
"""
_BRACKETS = re.compile(r"\([^()]*\)")


class Directory:
    """Who has each address in these drafts. No index serves that, so it is asked once for a whole mailbox."""

    def __init__(self, drafts: Iterable[Draft]) -> None:
        addresses = {voice.address for draft in drafts for voice in draft.voices if voice.address}
        keyed = Subject.objects.filter(key__in=[f"{PERSON}:{address}" for address in addresses])
        held = [(person.key.partition(":")[2], person.merged_into_id or person.id) for person in keyed]
        self.people = _unshared([*held, *_holders(BuiltIn.EMAIL, addresses, PERSON)])
        domains = {domain for address in addresses if (domain := _domain(address))}
        self.accounts = _unshared(_holders(BuiltIn.DOMAIN, domains, ACCOUNT))

    def account_of(self, draft: Draft, sent_at: datetime) -> int | None:
        """The sender's, or else the one that the recipients share, or else those quoted."""
        quoted = [voice for voice in draft.voices if voice.quoted]
        for voices in ([draft.sender] if draft.sender else [], draft.recipients, quoted):
            if len(accounts := self._accounts(voices, sent_at)) == 1:
                return accounts.pop()
        return None

    def _accounts(self, voices: list[Voice], at: datetime) -> set[int]:
        people = [self.people[voice.address] for voice in voices if voice.address in self.people]
        for moment in (Moment(at), NOW) if people else ():
            if jobs := facts_at(people, moment, predicates=[BuiltIn.WORKS_AT]):
                return {id for job in jobs if (id := referenced_id(job.fact))}
        return {id for voice in voices if (id := self.accounts.get(_domain(voice.address)))}


def people_of(account_id: int | None) -> dict[int, str]:
    """The names of those who work there or champion it."""
    if not account_id:
        return {}
    head = find_subject(account_id).id
    people = {fact.subject_id for fact in facts_referring_to(head) if fact.predicate_id == BuiltIn.WORKS_AT}
    champions = (referenced_id(fact.fact) for fact in facts_at([head], predicates=[BuiltIn.CHAMPION]))
    return names_of(people.union(filter(None, champions)))


def person_named(name: str, people: Mapping[int, str], *, or_first_name: bool = False) -> int | None:
    """The only one of them with that name, which may be written "Silva, Ana (Acme)"."""
    if not (wanted := _name_words(name)):
        return None
    length = 1 if or_first_name and len(wanted) == 1 else None
    matching = [id for id, known in people.items() if _name_words(known)[:length] == wanted]
    return matching[0] if len(matching) == 1 else None


def account_called(text: str) -> Subject:
    """By its name or its key."""
    named = {id for _, id in _holders(BuiltIn.NAME, [fold_text(text)], ACCOUNT)}
    if len(named) > 1:
        raise Refused("Several accounts have that name. Give the key of the one you mean, such as account:acme.")
    try:
        return find_account(named.pop() if named else f"{ACCOUNT}:{text.removeprefix(ACCOUNT + ':')}")
    except NotFound:
        raise Refused("No account has that name or key.") from None


def find_account(key_or_id: str | int) -> Subject:
    if (account := find_subject(key_or_id)).kind != ACCOUNT:
        raise NotFound("There is no such account.")
    return account


def _holders(predicate: BuiltIn, facts: Collection[str], kind: str) -> list[tuple[str, int]]:
    params = {"predicate": int(predicate), "facts": list(facts), "kind": kind, **NOW._asdict()}
    return fetch(_HOLDERS, params, prepare=False) if facts else []


def _unshared(pairs: Iterable[tuple[str, int]]) -> dict[str, int]:
    holders: dict[str, set[int]] = {}
    for fact, subject_id in pairs:
        holders.setdefault(fact, set()).add(subject_id)
    return {fact: ids.pop() for fact, ids in holders.items() if len(ids) == 1}


def _domain(address: str) -> str:
    return (address and company_domain(address.rpartition("@")[2])) or ""


def _name_words(name: str) -> list[str]:
    surname, comma, first = plain(_BRACKETS.sub("", name)).partition(",")
    return f"{first} {surname}".split() if comma else surname.split()
