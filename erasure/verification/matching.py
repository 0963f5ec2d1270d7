"""The verification's own way to find a person in text. It agrees with `gate.terms` and shares no code with it."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import phonenumbers

from erasure.hooks import Finding
from erasure.models import Result
from gate.personal_data import Target
from gate.spelling import fold_text
from gate.terms import Term, text_id

_UNSPACED_SCRIPTS = (range(0x0E00, 0x0F00), range(0x1100, 0x1200), range(0x2E80, 0xA000))
_NO_ACCENTS = dict.fromkeys(range(0x300, 0x370)) | str.maketrans({"đ": "d", "ı": "i", "ł": "l", "ø": "o"})
_SYLLABLE_ENDINGS = frozenset(map(chr, [*range(0x11A8, 0x1200), 0x3099, 0x309A]))
_NUMBER_PUNCTUATION = frozenset(" ()./-")
_IN_MAILBOX = "abcdefghijklmnopqrstuvwxyz0123456789._+-"
_REFERENCE = re.compile(r"^REF:(\d+)$")


class Needle(NamedTuple):
    term: Term
    pieces: list[str]  # words, or digits, that follow one another
    country: str = ""
    extension: str = ""


class Inspector:
    """Judges texts, and counts the matches that the officer's decisions excuse."""

    def __init__(self, target: Target) -> None:
        self.target = target
        self.needles = [needle for term in target.search.terms for needle in _needles(term)]
        self.excused = 0

    def survives(
        self,
        texts: Iterable[str],
        subject_id: int | None = None,
        *,
        stemmed: Iterable[Term] = (),
        someone_else: bool = False,
    ) -> bool:
        """Whether one row or file holds something that should be gone.

        `stemmed` are the terms that its search vectors hold. `someone_else` says that it is another's own record.
        """
        texts = list(texts)
        if any(int(id) in self.target.subjects for text in texts for id in _REFERENCE.findall(text)):
            return True
        bare = [_bare(text) for text in texts]
        terms = [*stemmed, *(needle.term for needle in self.needles if any(_holds(text, needle) for text in bare))]
        if not terms:
            return False
        kept_texts = self.target.search.kept_texts
        chosen = someone_else or (bool(kept_texts) and any(text_id(text) in kept_texts for text in texts))
        if all(term.kept or subject_id in term.spared_subjects or (term.ambiguous and chosen) for term in terms):
            self.excused += 1
            return False
        return True


def tally(name: str, label: str, examined: int, found: int, detail: str = "") -> Finding:
    return Finding(name, label, Result.FAILED if found else Result.PASSED, examined, found, detail)


def _needles(term: Term) -> Iterator[Needle]:
    if term.kind == "phone":
        number, _, extension = term.text.partition(";ext=")
        country = str(phonenumbers.parse(number).country_code) if number.startswith("+") else ""
        yield Needle(term, list(number.removeprefix("+").removeprefix(country)), country, extension)
        return
    text = _bare(term.text)
    if term.kind != "name":
        yield Needle(term, text.split())
        return
    for name in _forms_of(text):
        for spelling in dict.fromkeys([name, name.replace("'", "")]):
            yield Needle(term, spelling.replace("-", " ").replace("_", " ").split())


def _forms_of(name: str) -> Iterator[str]:
    yield from dict.fromkeys([name, name.replace(" ", ".")])
    surname, comma, given = name.partition(", ")
    if comma and surname and name.count(",") == 1:
        yield f"{given} {surname}"
    elif len(words := name.split()) == 2 and "," not in name:
        yield f"{words[1]}, {words[0]}"


def _bare(text: str) -> str:
    folded = fold_text(text)
    return folded if folded.isascii() else unicodedata.normalize("NFKD", folded).translate(_NO_ACCENTS)


def _holds(text: str, needle: Needle) -> bool:
    stands_alone = _is_whole_number if needle.term.kind == "phone" else _is_whole_word
    return any(stands_alone(text[:start], text[end:], needle) for start, end in _occurrences(text, needle))


def _occurrences(text: str, needle: Needle) -> Iterator[tuple[int, int]]:
    fillers = _NUMBER_PUNCTUATION if needle.term.kind == "phone" else " "
    start = -1
    while (start := text.find(needle.pieces[0], start + 1)) >= 0:
        end = start
        for piece in needle.pieces:
            limit = min(end + 3, len(text))
            if needle.term.kind == "name" and start < end and text.startswith(("-", "_"), end):
                end = limit = end + 1
            while start < end < limit and text[end] in fillers:
                end += 1
            if not text.startswith(piece, end):
                break
            end += len(piece)
        else:
            yield start, end


def _is_letter(character: str) -> bool:
    return character.isalnum() and not any(ord(character) in script for script in _UNSPACED_SCRIPTS)


def _is_whole_word(before: str, after: str, needle: Needle) -> bool:
    if _is_letter(needle.pieces[0][0]) and _is_letter(before[-1:]):
        return False
    if _is_letter(after[:1]) if _is_letter(needle.pieces[-1][-1]) else after[:1] in _SYLLABLE_ENDINGS:
        return False
    is_dotted_name = needle.term.kind == "name" and len(needle.pieces) == 1 and "." in needle.pieces[0]
    if is_dotted_name and after.lstrip(_IN_MAILBOX).startswith("@"):  # an address, which may be anyone's
        return False
    if needle.term.kind == "email" and before.endswith(tuple("._+-")) and _is_letter(before[-2:-1]):
        return False
    return not (needle.term.kind != "name" and after.startswith(tuple("._@+-")) and _is_letter(after[1:2]))


def _is_whole_number(before: str, after: str, needle: Needle) -> bool:
    if needle.extension:
        dialled = re.match(r"[ ,;]*(?:extension|ext|x|#)[ .:=]*(\d+)", after)
        if not dialled or dialled[1] != needle.extension:
            return False
    elif after[:1].isascii() and after[:1].isdigit():
        return False
    attached = re.split(r"[^a-z0-9]", before[-10:])[-1]
    country = needle.country
    return attached in ("", "0", country, f"{country}0", f"00{country}", f"00{country}0")
