"""Finding a person in text by their keys, addresses, numbers and names.

Matches ignore case, spacing and accents, and respect word boundaries.
"""

import json
import re
import unicodedata
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from functools import cache, cached_property

from gate.keys import keyed_hash
from gate.spelling import fold_text

REDACTED = "[removed]"

# Scripts that are written without spaces have no word boundaries to respect.
_LETTER = r"[^\W_\u0e00-\u0eff\u1100-\u11ff\u2e80-\u9fff]"
_ACCENTS = re.compile("[\u0300-\u036f]")
_STROKED = str.maketrans("ıłøđ", "ilod")  # Unicode does not decompose these, and the capital of the first is I.
_SAME_SYLLABLE = "[\u11a8-\u11ff\u3099\u309a]"  # A Korean final or a Japanese voicing mark makes it another one.
_SURNAME_FIRST = re.compile("([^,]+), ([^,]+)")
_MOST_PASSES = 5
_BETWEEN_DIGITS = r"[\s()./-]{0,3}"


@dataclass(frozen=True)
class Term:
    kind: str  # key, email, phone or name
    text: str  # As the store normalises it.
    # An ambiguous term may mean someone else. It spares their records, and the texts that the officer kept.
    ambiguous: bool = False
    spared_subjects: tuple[int, ...] = ()
    kept: bool = False  # The officer left it alone everywhere: it is only counted.

    @property
    def id(self) -> str:
        """The same keyed hash as its tombstone."""
        return keyed_hash(self.kind, self.text)

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        if self.kind == "phone":
            return re.compile(_phone_pattern(self.text))
        return re.compile("|".join(_word_pattern(spelling, self.kind) for spelling in self._spellings))

    @property
    def like(self) -> str:
        """A LIKE pattern that the lower-case ASCII of any text with a match also fits, to narrow a scan cheaply."""
        runs = (
            list(national_number(self.text)[1]) if self.kind == "phone" else re.findall("[a-z0-9]+", plain(self.text))
        )
        if runs and len(self._spellings) > 1:
            runs = [max(runs, key=len)]
        return f"%{'%'.join(runs)}%"

    @property
    def _spellings(self) -> list[str]:
        """A name is also found the other way round, as Jennings, Ana, as ana.jennings, and without apostrophes."""
        spellings = [text := plain(self.text)]
        if self.kind != "name":
            return spellings
        if parts := _SURNAME_FIRST.fullmatch(text):
            spellings.append(f"{parts[2]} {parts[1]}")
        elif len(words := text.split()) == 2 and "," not in text:
            spellings.append(f"{words[1]}, {words[0]}")
        spellings += [text.replace(" ", ".")] if " " in text else []
        return [*spellings, *(spelling.replace("'", "") for spelling in spellings if "'" in spelling)]


@dataclass(frozen=True)
class Search:
    """One request's terms, with the officer's decisions."""

    terms: tuple[Term, ...] = ()
    kept_texts: frozenset[str] = frozenset()

    @cached_property
    def sought(self) -> list[Term]:
        return [term for term in self.terms if not term.kept]

    def mentions(self, text: str, subject_id: int | None = None) -> bool:
        """`subject_id` is the subject in whose record the text stands."""
        return bool(self.matching_terms(text, subject_id))

    def matching_terms(self, text: str, subject_id: int | None = None) -> list[Term]:
        folded = plain(text)
        found = [term for term in self.sought if subject_id not in term.spared_subjects and term.pattern.search(folded)]
        if found and self.kept_texts and text_id(text) in self.kept_texts:
            return [term for term in found if not term.ambiguous]
        return found

    def redact(self, text: str, subject_id: int | None = None) -> str:
        # Cutting one match out can leave its neighbour standing alone, and so make it a match.
        for _ in range(_MOST_PASSES):
            if not (terms := self.matching_terms(text, subject_id)):
                break
            folded = plain(text)
            origins = [index for index, character in enumerate(text) for _ in _plain_character(character)] + [len(text)]
            spans = [match.span() for term in terms for match in term.pattern.finditer(folded)]
            text = cut_out(text, [(origins[start], max(origins[end], origins[end - 1] + 1)) for start, end in spans])
        return text

    def dumps(self) -> bytes:
        return json.dumps({"terms": [asdict(term) for term in self.terms], "kept": sorted(self.kept_texts)}).encode()

    @classmethod
    def loads(cls, content: bytes) -> "Search":
        stored = json.loads(content)
        terms = (Term(**term | {"spared_subjects": tuple(term["spared_subjects"])}) for term in stored["terms"])
        return cls(tuple(terms), frozenset(stored["kept"]))


def text_id(text: str) -> str:
    """Names a passage that the officer decides on, in a way that outlives a restore."""
    return keyed_hash("text", fold_text(text))


def cut_out(text: str, spans: Iterable[tuple[int, int]]) -> str:
    pieces, done = [], 0
    for start, end in sorted(spans):
        if start >= done:
            pieces += [text[done:start], REDACTED]
        done = max(done, end)
    return "".join(pieces) + text[done:]


def plain(text: str) -> str:
    """Lower case without accents, folded character by character so that a match can be traced back."""
    return text.lower() if text.isascii() else "".join(map(_plain_character, text))


@cache
def _plain_character(character: str) -> str:
    if character.isspace():
        return " "
    return _ACCENTS.sub("", unicodedata.normalize("NFKD", fold_text(character))).translate(_STROKED)


def national_number(phone: str) -> tuple[str, str, str]:
    """The country code, the digits dialled within the country, and the extension of a folded phone number."""
    import phonenumbers

    number, _, extension = phone.partition(";ext=")
    if not number.startswith("+"):
        return "", number, extension
    country = str(phonenumbers.parse(number).country_code)
    return country, number[1 + len(country) :], extension


def _word_pattern(text: str, kind: str) -> str:
    # Keys and file names spell a name ana-jennings or Ana_Jennings.
    words, gap = (re.findall(r"[^\s_-]+", text), r"(?:\s*|[_-])") if kind == "name" else (text.split(), r"\s*")
    body = gap.join(map(re.escape, words))
    # A longer address or key is someone else's: jo.ana@example.com, person:ana-2.
    before = rf"(?<!{_LETTER}[._+-])" if kind == "email" else ""
    after = rf"(?![._@+-]{_LETTER})" if kind in ("email", "key") else ""
    after += r"(?![a-z0-9._+-]*@)" if kind == "name" and len(words) == 1 and "." in text else ""
    before += f"(?<!{_LETTER})" if re.match(_LETTER, words[0]) else ""
    after += f"(?!{_LETTER if re.match(_LETTER, words[-1][-1]) else _SAME_SYLLABLE})"
    return before + body + after


def _phone_pattern(phone: str) -> str:
    country, national, extension = national_number(phone)
    prefix = rf"(?:(?:\+|00)?{country}{_BETWEEN_DIGITS})?" if country else r"\+?"
    suffix = rf"[\s,;]*(?:extension|ext|x|#)[\s.:=]*{extension}" if extension else ""
    digits = _BETWEEN_DIGITS.join(national)
    return rf"(?<![a-z0-9]){prefix}\(?(?:0{_BETWEEN_DIGITS})?{digits}{suffix}(?![0-9])"
