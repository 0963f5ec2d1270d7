"""From a question to the facts and passages that answer it, with a record of where each came from."""

import re
from collections import Counter
from dataclasses import replace

from django.utils import timezone

from claims.known_time import await_known
from claims.models import Subject
from claims.reading import Moment
from claims.resolution.types import FOREVER
from claims.subjects import find_subject, group_ids
from gate.errors import Refused
from gate.screen import Screen
from knowledge.answers.answer import Citation, KeptAnswer, Statement
from knowledge.answers.dates import Dated, read_date
from knowledge.answers.facts import find_facts, named
from knowledge.answers.naming import subjects_named
from knowledge.answers.notices import ENDED_MEANWHILE, date_notices, search_notices
from knowledge.answers.retrieval import Found, Results, search, terms_of
from knowledge.chunking import UNDER, without_headings
from knowledge.sources import Sources
from ui.dates import day

MOST_CITATIONS = 5
MOST_OF_ONE = 3
NEARLY_AS_GOOD = 0.75  # of the best passage's score
LOWEST_BESIDE_FACTS = 0.5

_FOLLOW_UP = re.compile(r"(?:and|what about|how about)\b", re.I)
_SOMEONE = "they|them|their|theirs|he|him|his|she|her"
_MEANS_SOMEONE = re.compile(rf"\b(?:{_SOMEONE})\b", re.I)
# "Is there a refund?" and "Is it possible to cancel?" refer to nothing.
_REFERS_BACK = re.compile(rf"\b(?:{_SOMEONE}|it(?! \w+ to\b)|its|that|then)\b", re.I)
_FEW_TERMS = 3

Grounded = tuple[KeptAnswer, Sources]


def gather(
    question: str, subject: Subject | None, asked: Moment, screen: Screen, previous: Grounded | None
) -> Grounded:
    """The answer as it stands without a language model."""
    if asked.known_at:
        await_known(asked.known_at)
    dated = _date_in(question, asked)
    topic, sources = dated.rest, Sources()
    subject_ids = [subject.id] if subject else subjects_named(topic, screen)
    at, origin = (asked.at, "") if asked.at else (dated.at, f", read from “{dated.phrase}”" if dated.phrase else "")
    is_dated = bool(asked.at or dated.at)
    if previous and _follows_on(topic):
        earlier, sources = previous
        topic = _continued(earlier, topic, renamed=bool(subject_ids and not subject))
        subject_ids = subject_ids or earlier.subject_ids
        if earlier.is_dated and not (at or dated.phrase):
            at, origin, is_dated = earlier.at, ", as in the question before", True
    elif previous and _MEANS_SOMEONE.search(topic):
        subject_ids = subject_ids or previous[0].subject_ids
    moment = Moment(at or asked.known_at or timezone.now(), asked.known_at)
    assert moment.at
    subjects = [find_subject(id, known_at=asked.known_at) for id in subject_ids]
    findings = find_facts(topic, subjects, moment, screen)
    scope = [id for one in subjects for id in group_ids(one, asked.known_at)]
    results = search(topic, moment, screen, subject_ids=scope)
    cited = _worth_citing(results, lowest=LOWEST_BESIDE_FACTS if findings.facts else 0)
    names, naming = named({id for found in cited for id in (found.account_id, found.author_id) if id}, moment)
    citations = [_citation(found, names, screen) for found in cited]
    notices = [*date_notices(dated, asked, citations), *search_notices(results)]
    if dated.first and dated.at and not (asked.at or cited or findings.facts):
        at_first = search(topic, Moment(dated.first, asked.known_at), screen, subject_ids=scope)
        notices += [ENDED_MEANWHILE.format(day(dated.first))] if at_first.ranked else []
    known = f", as known on {day(asked.known_at)}" if asked.known_at else ""
    date_note = f"As of {'' if at or known else 'today, '}{day(moment.at)}{origin}{known}"
    answer = KeptAnswer(
        question=question,
        answer=in_plain_words(date_note, findings.statements, citations),
        at=moment.at,
        known_at=asked.known_at,
        date_note=date_note,
        citations=citations,
        facts=findings.facts,
        statements=findings.statements,
        notices=notices,
        topic=topic,
        subject_ids=subject_ids,
        is_dated=is_dated,
    )
    sources |= findings.sources | naming | _sources_of(cited)
    # A fact that is still shown rests on its other claims.
    return answer, replace(sources, claims=sources.claims - screen.claims)


def in_plain_words(date_note: str, statements: list[Statement], citations: list[Citation]) -> str:
    if not statements and not citations:
        return f"{date_note}, nothing was found: no fact, document or message answers this."
    quotes = [f"[{number}] {heading_of(one)}:\n“{one.text}”" for number, one in enumerate(citations, 1)]
    return "\n\n".join([f"{date_note}:", *(statement.text for statement in statements), *quotes])


def heading_of(citation: Citation) -> str:
    title = f"{citation.title} ({citation.account})" if citation.account else citation.title
    if citation.message:
        return f"{title}, {day(citation.valid_from)}"
    until = f" until {day(citation.valid_to)}" if citation.valid_to else ""
    return f"{title}, version {citation.revision}, in force from {day(citation.valid_from)}{until}"


def _date_in(question: str, asked: Moment) -> Dated:
    try:
        return read_date(question, timezone.localtime(asked.known_at))
    except Refused:
        if asked.at:  # The question's own date would not be used anyway.
            return Dated(question)
        raise


def _follows_on(topic: str) -> bool:
    count = len(terms_of(topic))
    return bool(not count or _FOLLOW_UP.match(topic.strip()) or (count <= _FEW_TERMS and _REFERS_BACK.search(topic)))


def _continued(earlier: KeptAnswer, topic: str, *, renamed: bool) -> str:
    """“And in 2022?” and “What about Globex?” repeat the question; “And their seats?” asks a new one."""
    if not terms_of(topic):
        return earlier.topic
    return topic if earlier.facts and not renamed else f"{topic} {earlier.topic}"[:1000]


def _worth_citing(results: Results, *, lowest: float) -> list[Found]:
    cited: list[Found] = []
    taken: Counter[object] = Counter()
    for score, found in results.ranked:
        good = score >= max(lowest, NEARLY_AS_GOOD * results.ranked[0][0])
        if good and taken[found.owner] < MOST_OF_ONE and not taken[found.wording_id]:
            cited.append(found)
            taken.update([found.owner, found.wording_id])
    return cited[:MOST_CITATIONS]


def _citation(found: Found, names: dict[int, str], screen: Screen) -> Citation:
    title, _, section = found.context.partition(UNDER)
    return Citation(
        document=found.key and screen.redact(found.key),
        revision=found.number,
        valid_from=found.valid_from,
        valid_to=None if found.valid_to == FOREVER else found.valid_to,
        text=without_headings(found.text),
        title=title,
        section=section,
        account=names.get(found.account_id or 0, ""),
        document_id=found.document_id,
        message=found.message_id,
        position=found.position,
    )


def _sources_of(cited: list[Found]) -> Sources:
    return Sources.of(
        documents=(found.document_id for found in cited),
        revisions=(found.revision_id for found in cited),
        messages=(found.message_id for found in cited),
        wordings=(found.wording_id for found in cited),
    )
