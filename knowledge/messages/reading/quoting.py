"""Giving each stretch of a message to its own author."""

import re
from collections.abc import Iterator
from itertools import groupby, takewhile

from knowledge.documents.markup import text_of_html, tidy
from knowledge.messages.reading.drafts import Voice, Words
from knowledge.messages.reading.introductions import introduction_at

DEEPEST_QUOTE = 50

_UNSEEN = re.compile("[\ufeff\u200b\u200e\u200f\u00ad]")
_FORWARDED = (
    r"(?:begin forwarded|forwarded|original) message|(?:anfang der )?weitergeleiteten? (?:nachricht|e-mail)"
    r"|ursprüngliche nachricht|(?:début du )?message (?:transféré|transmis|réexpédié|d'origine)"
    r"|(?:inicio del )?mensaje (?:reenviado|original)"
)
_MARKER = re.compile(rf"-{{2,}} ?(?:{_FORWARDED}) ?-{{2,}}|(?:{_FORWARDED}) ?:", re.IGNORECASE)
_RULE = re.compile(r"[-_]{5,}")
# Yahoo writes the marker and all the headers on one line.
_RUN_ON = re.compile(r"^ *(-{5} [^-\n]{1,40} -{5}) (\S.*)$", re.MULTILINE)
_RUN_ON_LABEL = re.compile(r"(?=(?:To|An|À|Cc|CC|Sent|Gesendet|Envoyé|Subject|Betreff|Objet)\s?: )")
_BLOCKQUOTE = re.compile(r"<(/?)blockquote\b[^<>]*>", re.IGNORECASE)
_OPENS, _CLOSES = "\ue000", "\ue001"


def words_in(text: str, author: Voice) -> list[Words]:
    """In the order written. Only the lines that introduce a quotation are left out."""
    text = _UNSEEN.sub("", tidy(text)).replace("\u00a0", " ").replace("\u202f", " ")
    text = _RUN_ON.sub(lambda found: "\n".join([found[1], *_RUN_ON_LABEL.split(found[2]), ""]), text)
    runs = groupby(_lines_by_author(text.split("\n"), author, 0), key=lambda line: line.voice)
    joined = (Words(voice, _trimmed([line.text for line in lines])) for voice, lines in runs)
    return [words for words in joined if words.text]


def marked_text_of(html: str) -> str:
    """The text, with each blockquote marked as plain-text mail would."""
    lines, depth = [], 0
    for line in text_of_html(_BLOCKQUOTE.sub(lambda tag: f"<p>{_CLOSES if tag[1] else _OPENS}</p>", html)).split("\n"):
        if line.endswith((_OPENS, _CLOSES)):
            depth = max(0, depth + (1 if line.endswith(_OPENS) else -1))
        else:
            lines.append("> " * min(depth, DEEPEST_QUOTE) + line)
    return "\n".join(lines)


def _lines_by_author(lines: list[str], author: Voice, depth: int) -> Iterator[Words]:
    quoted, at = Voice(quoted=True), 0  # An answer between two marked blocks does not change whose they are.
    forwarding = False
    while at < len(lines):
        if _is_marked(lines[at]):
            # Nobody answers inside a forward, so there a line without its mark has only lost it.
            marked = takewhile(bool if forwarding else _is_marked, _from(lines, at))
            block = [line.removeprefix(">").removeprefix(" ") for line in marked]
            if depth < DEEPEST_QUOTE:
                yield from _lines_by_author(block, quoted, depth + 1)
            else:
                yield from (Words(quoted, line.lstrip("> ")) for line in block)
            at += len(block)
        elif introduction := introduction_at(lines, at):
            at += introduction.lines
            if _marked_block_follows(lines, at):
                quoted = introduction.voice
            else:
                author, quoted = introduction.voice, Voice(quoted=True)
        elif _MARKER.fullmatch(lines[at].strip()):
            at += 1
            quoted, forwarding = Voice(quoted=True), _marked_block_follows(lines, at)
            author = author if forwarding else Voice(quoted=True)
        else:
            yield Words(author, lines[at])
            at += 1


def _from(lines: list[str], start: int) -> Iterator[str]:
    return (lines[index] for index in range(start, len(lines)))


def _is_marked(line: str) -> bool:
    return line.startswith(">")


def _marked_block_follows(lines: list[str], at: int) -> bool:
    return _is_marked(next(filter(str.strip, _from(lines, at)), ""))


def _trimmed(lines: list[str]) -> str:
    """Without the rule that Outlook draws above a quotation."""
    text, _, last = tidy("\n".join(lines)).rpartition("\n")
    return text.strip() if _RULE.fullmatch(last) else f"{text}\n{last}".strip()
