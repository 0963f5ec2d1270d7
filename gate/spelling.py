"""One spelling for texts, e-mail addresses and phone numbers that mean the same."""

import re
from unicodedata import normalize

_LOOKALIKES = str.maketrans("‘’“”‐‑–—", "''\"\"----", "\u00ad\u200b\u200e\u200f\u202a\u202c\u2060\ufeff")
_BRACKETED_ADDRESS = re.compile(r"[^<>@]*<([^<>]+)>")
_NORTH_AMERICAN = re.compile(r"(\+1|1)?[ .-]?\(?([2-9]\d\d)\)?[ .-]?(\d{3})[ .-]?(\d{4})", re.ASCII)
_EXTENSION = re.compile(r"(?:extension|ext|x|#)[ .:=]*(\d+)$")


def fold_text(text: str) -> str:
    """Remove differences of Unicode form, letter case and spacing. No upper-case ASCII letter remains."""
    if text.isascii():
        return " ".join(text.lower().split())
    # Folding can undo a normal form, so normalise on both sides of it.
    folded = normalize("NFKC", normalize("NFKC", text).casefold().translate(_LOOKALIKES))
    return " ".join(folded.split())


def fold_email(text: str) -> str:
    """The bare address in lower case, also from `Ana <ana@example.com>` or a mailto link."""
    folded = fold_text(text)
    if "<" in folded and (bracketed := _BRACKETED_ADDRESS.fullmatch(folded)):
        folded = bracketed[1].strip()
    return folded.removeprefix("mailto:")


def fold_phone(text: str, region: str = "US") -> str:
    """E.164 where the number can be dialled from `region`, else its digits. An extension follows as `;ext=12`."""
    number = fold_text(text)
    # The commonest shape skips the library, which is slow to load and takes 20 times as long.
    if (parts := _NORTH_AMERICAN.fullmatch(number)) and (region in ("US", "CA") or parts[1] == "+1"):
        return f"+1{parts[2]}{parts[3]}{parts[4]}"
    if extension := _EXTENSION.search(number):
        return f"{fold_phone(number[: extension.start()].rstrip(' ,;'), region)};ext={extension[1]}"
    return _e164(number, region) or re.sub(r"\D", "", number)


def _e164(number: str, region: str) -> str | None:
    import phonenumbers

    try:
        parsed = phonenumbers.parse(number, region)
    except phonenumbers.NumberParseException:
        return None
    if phonenumbers.is_possible_number_with_reason(parsed) != phonenumbers.ValidationResult.IS_POSSIBLE:
        return None
    return phonenumbers.format_number(parsed, phonenumbers.PhoneNumberFormat.E164)
