"""Cutting text into sentences and clauses, and telling whether a clause states something as true now."""

import re
from collections.abc import Iterator

from knowledge.messages.extraction.findings import LONGEST_QUOTE

_SHORT_LINE = 50  # Mail programs wrap later than this, so a shorter line was ended by its writer.
_BREAK = re.compile(r"(?<=[.!?])(?<!\b[A-Z]\.)(?<!\b(?:Mr|Ms|Dr|vs|Sr)\.)\s+(?!\d{1,2}\b(?! [a-z]))|\n\s*")
_NEW_ITEM = re.compile(r"[-*•] |\d+[.)] |[A-Z][\w ]{1,20}: ")
_STRETCH = re.compile(rf"\S.{{0,{LONGEST_QUOTE - 2}}}(?=\s|$)", re.DOTALL)
_CLAUSE = re.compile(
    r";|,? but |, (?:and|so|which|though|although|because) | and (?=(?:we|i|they|our|your|their|the|it)\b)"
    r"|, (?=not |(?:down|up) from |(?:we|i)\b)",
    re.IGNORECASE,
)
_SUPPOSED = re.compile(
    r"\b(?:if(?! (?:you (?:have|need)|anything|that helps))|assuming|suppos(?:e|ing)|unless|whether|in case"
    r"|provided that|hypothetically|imagine)\b",
    re.IGNORECASE,
)
_DENIED = r"not|never|no longer|cannot|neither|nor|\w+n't"
_UNSURE = (
    r"would|could|might|may(?! \d)|maybe|perhaps|\w+'d|hop(?:e|es|ing)|consider(?:ing)?|thinking|want(?:s|ed)?|wish"
    r"|doubt|evaluating|interested|looking (?:at|into|to)|plan(?:ning)? to|needs?|quot(?:e|ed|es)|propos\w+|offer\w*"
)
_PAST = r"was|were|had|paid|used to|originally|previously|former(?:ly)?|last (?:year|time)|back (?:then|in)|old"
_SOMEONE_ELSES = r"competitor|vendor|(?:sister|parent|other|another) compan\w+|says|shows|lists|claims"
_NOT_STATED = re.compile(rf"\b(?:{_DENIED}|{_UNSURE}|{_PAST}|{_SOMEONE_ELSES})\b", re.IGNORECASE)


def sentences_in(text: str) -> Iterator[str]:
    """Each exactly as it stands in the text, line breaks and all."""
    start = 0
    for gap in _BREAK.finditer(text):
        line_length = gap.start() - text.rfind("\n", max(0, gap.start() - _SHORT_LINE - 1), gap.start())
        is_short = line_length <= _SHORT_LINE
        wrapped = gap[0] == "\n" and not is_short and text[gap.start() - 1] not in ".!?:"
        if not wrapped or _NEW_ITEM.match(text, gap.end()):
            yield from _STRETCH.findall(text[start : gap.start()])
            start = gap.end()
    yield from _STRETCH.findall(text[start:])


def clauses_of(sentence: str) -> list[str]:
    """Each on one line. A question or a supposition has none."""
    line = " ".join(sentence.replace("’", "'").split()).lstrip("-*• ")
    return [] if line.endswith("?") or _SUPPOSED.search(line) else _CLAUSE.split(line)


def stated(pattern: re.Pattern[str], clause: str) -> Iterator[re.Match[str]]:
    """The matches that nothing before them denies, doubts, puts in the past or gives to someone else."""
    return (found for found in pattern.finditer(clause) if not _NOT_STATED.search(clause, 0, found.start()))
