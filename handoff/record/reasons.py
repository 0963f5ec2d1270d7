"""The rules of resolution, and people's decisions, as sentences."""

from collections.abc import Iterator
from datetime import datetime

from claims.evidence.entries import Entry
from claims.evidence.stories import is_said_at, stands_at
from claims.evidence.voices import Voice
from claims.resolution import CERTAIN, DEFAULT_CONFIDENCE, FOREVER, Rule, Standing
from handoff.moment import day_or_time
from handoff.record.labels import GONE
from handoff.record.lines import Line, Lines, listed
from ui.dates import day

_CLOSED = {
    Rule.EXPIRED: "It ran until {at}, the end that was given with it.",
    Rule.MOVED_ON: "{source} changed to {other} on {at}.",
    Rule.SAID_NOTHING: "{source} stopped giving a value on {at}.",
    Rule.LEFT_OUT: "{source} reported without it on {at}.",
    Rule.REPLACED: "{source} later gave {other} for the same start, so this never counted.",
    Rule.SCHEDULE_DROPPED: "{source} called this change off before it began.",
    Rule.MORE_CONFIDENT: "{rival} is clearly more credible here, and took over with {other} on {at}.",
    Rule.NEWER_DATED: "{rival} dated a later change, to {other} on {at}.",
    Rule.CAUGHT_UP: "{rival} came to agree with this correction, then changed to {other} on {at}.",
}
_UNQUOTED = {"nothing": "nothing", GONE: "a value that has since been erased"}
_DID = {
    "end": "said that {value} stopped being true on {start}",
    "suppress": "marked {value} as wrong {since}, to be kept down",
    "correct": "corrected it to {value} {period}",
    "settle": "settled a contest in favour of {value}",
    "retract": "retracted an entry about {value} as a mistake",
    "lift": "lifted the suppression of {value}",
}


def quoted(text: str) -> str:
    return _UNQUOTED.get(text) or f"“{text if len(text) <= 80 else text[:79] + '…'}”"


def percent(confidence: int) -> str:
    return f"{confidence * 100 / CERTAIN:g}%"


def period(start: datetime | None, end: datetime | None) -> str:
    until = f"until {day_or_time(end)}" if end and end < FOREVER else ""
    return " ".join(filter(None, [f"from {day_or_time(start)}" if start else "", until]))


def what_was_done(entry: Entry, value: str) -> str:
    """The rest of a sentence that begins with who did it."""
    withdrawn = entry.value is None and entry.fact is not None  # one of several values
    if entry.is_claim:
        said = f"{'stopped giving' if withdrawn else 'gave' if value == GONE else 'said'} {quoted(value)}"
        return f"{said if entry.fact else 'gave no value'} {period(entry.valid_from, entry.valid_to)}".strip()
    start, span = day_or_time(entry.valid_from) if entry.valid_from else "", period(entry.valid_from, entry.valid_to)
    if withdrawn and entry.action == "correct":
        return f"took {quoted(value)} out {span}"
    since = f"since {start}" if start else "for all time"
    return _DID[entry.action].format(value=quoted(value), start=start, since=since, period=span)


def fate(voice: Voice, lines: Lines) -> Iterator[str]:
    """What closed or hid a run."""
    entries, run = lines.evidence.entries, voice.run
    if run is None:
        return
    if run.closure:
        by = entries.get(run.closure.by)
        yield _CLOSED[run.closure.rule].format(
            at=day(run.closure.at),
            source=voice.entry.speaker,
            rival=by.speaker if by else "Another source",
            other=quoted(lines.labels.text(by)) if by and by.fact else "another value",
        )
    for decision_id in dict.fromkeys(filter(None, [*(hidden.decision for hidden in run.hidden), run.suppressed_by])):
        if decision := entries.get(decision_id):
            yield _decided(decision, lines)


def deciding_rule(lines: Lines, standing: list[Line], voices: list[Voice], at: datetime) -> list[str]:
    """Why one field's answer at that time is what it is. `voices` are the field's runs, the latest first."""
    holding = [line for line in standing if line.fact.standing <= Standing.CONTESTED]
    dissent = [line for line in standing if line.fact.standing == Standing.OUTRANKED]
    sentences = [_lead(holding, dissent, any(line.is_removed for line in standing))]
    facts = {line.fact.fact for line in standing}
    others = [voice for voice in voices if voice.run and voice.run.fact not in (None, *facts) and voice.run.start <= at]
    still_said = [voice for voice in others if voice.run and is_said_at(voice.run, at) and not stands_at(voice.run, at)]
    for voice in (still_said or others[: 0 if holding else 1])[:3]:
        value = quoted(lines.labels.text(voice.entry))
        says = (
            f"{voice.entry.speaker} gives {value}, which does not count."
            if still_said
            else f"The last value was {value}."
        )
        sentences.append(" ".join([says, *fate(voice, lines)]))
    return sentences


def _lead(holding: list[Line], dissent: list[Line], removed: bool) -> str:
    if not holding:
        return "The value was removed by an erasure." if removed else "No value is known for this time."
    margin = f"{holding[0].predicate.epsilon * 100 / CERTAIN:g} points"
    says = "; ".join(map(_says, holding))
    if holding[0].fact.standing == Standing.CONTESTED:
        return f"{says}. Their credibility is within {margin}, and no dated change puts one after the other."
    if dissent:
        return f"{says}. That outweighs the dissent by more than {margin}: {'; '.join(map(_says, dissent))}."
    if correction := next((voice.entry for voice in holding[0].voices if not voice.entry.is_claim), None):
        return (
            f"{correction.speaker} corrected it to {quoted(holding[0].text)} on {day(correction.recorded_at)}. "
            "A correction hides whatever had been said about its period until then."
        )
    several = len(holding[0].voices) > 1
    return f"{holding[0].sources or 'A source'} {'say' if several else 'says'} so, and nothing that counts disagrees."


def _says(line: Line) -> str:
    def weighed(voice: Voice) -> str:
        confidence = voice.run.confidence if voice.run else voice.entry.confidence
        return f"{voice.entry.speaker} ({percent(DEFAULT_CONFIDENCE if confidence is None else confidence)})"

    speakers = listed(map(weighed, line.voices)) or "A source"
    return f"{speakers} {'say' if len(line.voices) > 1 else 'says'} {quoted(line.text)}"


def _decided(decision: Entry, lines: Lines) -> str:
    return f"On {day(decision.recorded_at)}, {decision.speaker} {what_was_done(decision, lines.labels.text(decision))}."
