"""The facts that a question asks for, each as a sentence. A contested fact is never given as one value."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field

from claims.built_in import BuiltIn
from claims.keys import referenced_id
from claims.models import ACCOUNT, Claim, Predicate, Subject
from claims.predicates import all_predicates
from claims.public_ids import public_ids
from claims.reading import Fact, Moment, facts_at, facts_referring_to, names_of, periods_of
from claims.resolution.types import FOREVER, Standing
from claims.subjects import group_ids
from claims.values import display_value
from gate.screen import Screen
from gate.spelling import fold_text
from knowledge.answers.answer import AnsweredFact, Statement
from knowledge.sources import Sources
from ui.dates import day

MOST_VALUES = 20  # of one field
_ASKED_AS = {
    BuiltIn.NAME: "named called",
    BuiltIn.PLAN: "tier edition package subscription",
    BuiltIn.ARR: "revenue mrr worth spend pay paying amount",
    BuiltIn.SEATS: "licence license",
    BuiltIn.RENEWAL_DATE: "renew renewal renewing renewed expire",
    BuiltIn.HEALTH: "healthy risk churn",
    BuiltIn.OWNER: "own owned csm manage manager",
    BuiltIn.CHAMPION: "sponsor contact",
    BuiltIn.INDUSTRY: "sector",
    BuiltIn.DOMAIN: "website",
    BuiltIn.OPEN_TICKETS: "ticket",
    BuiltIn.TITLE: "role job position",
    BuiltIn.WORKS_AT: "work employer employee people contact",
    BuiltIn.EMAIL: "address",
    BuiltIn.PHONE: "telephone mobile",
}
_EVERYTHING = re.compile(r"\b(?:summar\w+|overview|brief me|everything|facts|know about|tell me about)\b", re.I)
_DOUBTS = re.compile(r"\b(?:contested|unsure|not sure|uncertain|disagree\w*|conflict\w*)\b", re.I)


@dataclass
class Findings:
    facts: list[AnsweredFact] = field(default_factory=list)
    statements: list[Statement] = field(default_factory=list)
    sources: Sources = field(default_factory=Sources)


def find_facts(words: str, subjects: Collection[Subject], moment: Moment, screen: Screen) -> Findings:
    """The fields that the words name, or all of them for a general question."""
    predicates = {predicate.id: predicate for predicate in all_predicates().values()}
    asked, findings = _fields_in(words, predicates.values()), Findings()
    for subject in subjects:
        held = facts_at([subject.id], moment)
        names = [fact.fact for fact in held if fact.predicate_id == BuiltIn.NAME]
        about = _stems(words) - _stems(" ".join([*names, subject.key, "who what is was are about and the s"]))
        fields = {id for id in asked if predicates[id].applies_to in ("", subject.kind)}
        doubted = bool(_DOUBTS.search(words))
        wanted = [
            fact
            for fact in held
            if fact.predicate_id in fields
            or (doubted and fact.standing == Standing.CONTESTED)
            or (not asked and not doubted and (not about or _EVERYTHING.search(words)))
        ]
        if subject.kind == ACCOUNT and BuiltIn.WORKS_AT in asked:
            staff = [it for it in facts_referring_to(subject.id, moment) if it.predicate_id == BuiltIn.WORKS_AT]
            wanted += staff[:MOST_VALUES]
        _add(findings, subject, wanted, fields, predicates, moment, screen)
    return findings


def named(subject_ids: Collection[int], moment: Moment) -> tuple[dict[int, str], Sources]:
    """Labels for subjects, with the claims that they rest on."""
    labels = names_of(subject_ids, moment)
    names = facts_at(labels, moment, predicates=[BuiltIn.NAME])
    for subject_id in labels.keys() - {fact.subject_id for fact in names}:
        names += periods_of(subject_id, moment.known_at, predicates=[BuiltIn.NAME])
    return labels, Sources.of(subjects=labels, claims=(id for fact in names for id in fact.claims))


def _fields_in(words: str, predicates: Collection[Predicate]) -> set[int]:
    stems = _stems(words)
    synonyms = {int(id): _stems(text) for id, text in _ASKED_AS.items()}
    return {
        predicate.id
        for predicate in predicates
        if any(own and own <= stems for own in map(_stems, (predicate.name, predicate.label)))
        or stems & synonyms.get(predicate.id, set())
    }


def _stems(text: str) -> set[str]:
    return {word.removesuffix("s") for word in re.findall(r"[^\W_]+", fold_text(text))}


def _add(
    findings: Findings,
    subject: Subject,
    facts: list[Fact],
    fields: set[int],
    predicates: dict[int, Predicate],
    moment: Moment,
    screen: Screen,
) -> None:
    slots: dict[tuple[int, int], list[Fact]] = {(subject.id, id): [] for id in sorted(fields)}
    for fact in facts:
        slots.setdefault((fact.subject_id, fact.predicate_id), []).append(fact)
    slots = {slot: values[-MOST_VALUES:] for slot, values in slots.items()}
    facts = [fact for values in slots.values() for fact in values]
    involved = {subject.id, *(id for it in facts for id in (it.subject_id, referenced_id(it.fact)) if id)}
    labels, sources = named(involved, moment)
    owners = Subject.objects.in_bulk(involved)
    members = [id for owner in owners.values() for id in group_ids(owner, moment.known_at)]
    claim_ids = {id for fact in facts for id in fact.claims} - screen.claims
    claims = Claim.objects.filter(subject_id__in=members, id__in=claim_ids)
    said_by = {id: screen.redact(name) for id, name in claims.values_list("id", "source__name")}
    findings.sources |= sources | Sources.of(claims=claim_ids)
    for (subject_id, predicate_id), values in slots.items():
        predicate = predicates[predicate_id]
        told = [_told(fact, predicate, labels, said_by) for fact in values]
        contested = any(fact.standing == Standing.CONTESTED for fact in values)
        text = f"contested between {' and '.join(told)}" if contested else "; ".join(told) or "nothing is recorded"
        if values or not facts:
            sentence = f"{labels[subject_id]}, {predicate.label}: {text}."
            findings.statements.append(Statement(subject_id=subject_id, text=sentence, contested=contested))
        findings.facts += [_answered(fact, owners[subject_id], predicate) for fact in values]


def _told(fact: Fact, predicate: Predicate, labels: dict[int, str], said_by: dict[int, str]) -> str:
    value = labels.get(referenced_id(fact.fact) or 0) or display_value(predicate.type, fact.value, fact.fact)
    sources = " and ".join(sorted({said_by[id] for id in fact.claims if id in said_by})) or "a correction"
    if fact.standing == Standing.CONTESTED:
        return f"{value} (from {sources})"
    return f"{value} ({'since' if fact.dated else 'first seen'} {day(fact.valid_from)}, from {sources})"


def _answered(fact: Fact, subject: Subject, predicate: Predicate) -> AnsweredFact:
    return AnsweredFact(
        subject=subject.key,
        predicate=predicate.name,
        value=fact.value,
        status="contested" if fact.standing == Standing.CONTESTED else "asserted",
        valid_from=fact.valid_from,
        valid_to=None if fact.valid_to == FOREVER else fact.valid_to,
        claims=public_ids(fact.claims),
    )
