"""Numbers and sums of money as people write them, turned into plain decimals such as -1200.5."""

import re
from decimal import Decimal
from functools import lru_cache
from typing import Literal

from gate.errors import Refused
from gate.spelling import fold_text

DecimalMark = Literal[".", ","]

MAX_DIGITS = 30
SYMBOLS = {"USD": "$", "EUR": "€", "GBP": "£", "JPY": "¥", "INR": "₹", "CAD": "CA$", "AUD": "A$", "BRL": "R$"}
_CURRENCY_OF_SYMBOL = {symbol.lower(): code for code, symbol in SYMBOLS.items()} | {
    **{"us$": "USD", "c$": "CAD", "au$": "AUD", "nz$": "NZD", "hk$": "HKD", "s$": "SGD", "mx$": "MXN"},
    **{"₩": "KRW", "₪": "ILS", "zł": "PLN"},
}
_SHARED_SYMBOLS = {"$": {"CAD", "AUD", "NZD", "SGD", "HKD", "MXN"}, "¥": {"CNY"}, "kr": {"SEK", "NOK", "DKK", "ISK"}}

_UNIT = r"[a-z]{0,2}\$|[€£¥₹₩₪]|zł|kr|[a-z]{3}"
_WITH_UNIT = re.compile(
    rf"([-+(]?) ?(?:({_UNIT}) ?)?(?:(?<=[a-z] )\$)?([-+(]?[\d.,](?:[^a-z]|e[-+\d])*?) ?({_UNIT})?(\)?)"
)
_DIGITS = {
    mark: re.compile(
        rf"(?P<whole>\d*|[1-9]\d{{0,2}}(?P<group>[{group} '])(?:\d{{3}}(?P=group))*\d{{3}}"
        rf"|[1-9]\d?(?:{group}\d\d)+{group}\d{{3}})"
        rf"(?:\{mark}(?P<fraction>\d*))?(?P<exponent>e[-+]?\d{{1,4}})?",
        re.ASCII,
    )
    for mark, group in ((".", ","), (",", r"\."))
}
_LONGEST = 100


def parse_number(text: str, mark: DecimalMark = ".") -> str:
    """The plain decimal. Thousands must be grouped properly, so 1,5 is never read as 15."""
    sign, digits = _split_sign(_fold(text))
    parts = _DIGITS[mark].fullmatch(digits)
    if not parts or not (parts["whole"] or parts["fraction"]):
        raise Refused(f"This is not a number. Write it like 1200{mark}50.")
    whole = re.sub(r"\D", "", parts["whole"])
    return plain_decimal(Decimal(f"{sign}{whole}.{parts['fraction'] or 0}{parts['exponent'] or ''}"))


def parse_money(text: str, currency: str, mark: DecimalMark = ".") -> tuple[str, str]:
    """The currency and the plain amount. `currency` applies where the text names none."""
    unit, amount = split_unit(text)
    if not unit or currency in _SHARED_SYMBOLS.get(unit, ()):
        return currency, parse_number(amount, mark)
    return _CURRENCY_OF_SYMBOL.get(unit) or currency_code(unit), parse_number(amount, mark)


def split_unit(text: str) -> tuple[str, str]:
    """The currency's symbol or code, if there is one, and the rest."""
    parts = _WITH_UNIT.fullmatch(_fold(text))
    if not parts:
        raise Refused("This is not an amount of money. Write it like 1200 or 1200 EUR.")
    opening, before, amount, after, closing = parts.groups("")
    if before and after and before not in ("$", _symbol(after)):
        raise Refused("This amount names two currencies.")
    return after or before, opening + amount + closing


@lru_cache(maxsize=512)
def currency_code(text: str) -> str:
    code = fold_text(text).upper()
    if code not in SYMBOLS:
        from babel.numbers import is_currency

        if not is_currency(code):
            raise Refused("This currency is not known. Use a three-letter code such as USD.")
    return code


def plain_decimal(number: Decimal) -> str:
    """No exponent, no grouping and no needless zeros."""
    if not number.is_finite():
        raise Refused("This is not a finite number.")
    if not number:
        return "0"
    if abs(number.adjusted()) >= MAX_DIGITS:
        raise Refused(
            f"This number is out of range: it may have at most {MAX_DIGITS} digits before or after the point."
        )
    text = f"{number:f}"
    return text.rstrip("0").rstrip(".") if "." in text else text


def _symbol(code: str) -> str:
    return SYMBOLS.get(code.upper(), "").lower()


def _fold(text: str) -> str:
    if len(text) > _LONGEST:
        raise Refused(f"A number may be at most {_LONGEST} characters long.")
    return fold_text(text).replace("\u2212", "-")


def _split_sign(text: str) -> tuple[str, str]:
    if text.startswith("(") and text.endswith(")"):
        return "-", text[1:-1].strip()
    if text.startswith(("-", "+")):
        return text[0], text[1:].lstrip()
    return ("-", text[:-1].rstrip()) if text.endswith("-") else ("", text)
