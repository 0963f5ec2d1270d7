"""A mapping: which column says what. Each field has the name of its key in the TOML file (see docs/files.md)."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field
from zoneinfo import ZoneInfo

from claims.amounts import DecimalMark
from claims.instants import DateOrder
from claims.values import SUBJECT_KINDS, ValueType
from gate.errors import Refused

DETAILS = ("record", "observed_at", "valid_from", "valid_to", "confidence", "source")
PERIODS_A_YEAR = {"day": 365, "week": 52, "month": 12, "quarter": 4, "year": 1}
_PREFIX = r"[a-z0-9_-]{1,40}"


@dataclass(frozen=True, kw_only=True)
class Filter:
    """Keeps the rows whose cell is one of `only`, or none of `without`. A blank is ""."""

    column: str
    only: tuple[str, ...] = ()
    without: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        _require(bool(self.only) != bool(self.without), "a filter takes either only or without")


@dataclass(frozen=True, kw_only=True)
class Rollup:
    """One fact from all the rows of a subject."""

    predicate: str
    take: str
    column: str = ""
    by: str = ""  # for latest: the column of times
    quantity: str = ""
    interval: str = ""  # for arr: the column that says how often the amount is billed
    interval_count: str = ""
    every: str = ""  # for arr: how often, where no column says it
    filters: tuple[Filter, ...] = ()

    def __post_init__(self) -> None:
        _one_of("take", self.take, ("sum", "count", "latest", "arr"))
        _one_of("every", self.every or "month", PERIODS_A_YEAR)
        _require(bool(self.column) or self.take == "count", f"a roll-up that takes {self.take} needs a column")
        _require(bool(self.by) == (self.take == "latest"), "a roll-up has by if, and only if, it takes latest")
        _require(not self.quantity or self.take in ("sum", "arr"), "only sum and arr take a quantity")
        _require(
            bool(self.interval or self.every) == (self.take == "arr"),
            "a roll-up has interval or every if, and only if, it takes arr",
        )

    def headers(self) -> list[str]:
        named = [self.column, self.by, self.quantity, self.interval, self.interval_count]
        return [header for header in named if header] + [test.column for test in self.filters]


@dataclass(frozen=True, kw_only=True)
class Subject:
    """The columns that are about one subject."""

    key: str = ""
    prefix: str = ""
    columns: dict[str, str] = field(default_factory=dict)  # header: predicate
    joined: dict[str, tuple[str, ...]] = field(default_factory=dict)  # predicate: headers
    match: dict[str, str] = field(default_factory=dict)  # header: email, domain, id or id:prefix

    def __post_init__(self) -> None:
        _require(bool(self.key), "key must name the column of ids")
        _check_prefix(self.prefix)
        for header, way in self.match.items():
            known = re.fullmatch(rf"email|domain|id(:{_PREFIX})?", way)
            _require(bool(known), f'match for "{header}" must be email, domain, id or id:<prefix>')

    def headers(self) -> list[str]:
        return [self.key, *self.columns, *(header for parts in self.joined.values() for header in parts), *self.match]


@dataclass(frozen=True, kw_only=True)
class Mapping(Subject):
    shape: str = "wide"
    kind: str = ""
    snapshot: bool = False
    # Headers, as `key` is.
    predicate: str = ""
    value: str = ""
    currency: str = ""
    record: str = ""
    observed_at: str = ""
    valid_from: str = ""
    valid_to: str = ""
    confidence: str = ""
    source: str = ""
    # How cells are spelled.
    date_order: DateOrder | None = None
    decimal: DecimalMark | None = None
    zone: str = ""
    blank: tuple[str, ...] = ("#N/A",)

    fields: dict[str, str] = field(default_factory=dict)  # a history's field name: predicate
    predicates: dict[str, tuple[ValueType, bool]] = field(default_factory=dict)  # to create; name: (type, many)
    aliases: dict[str, tuple[str, ...]] = field(default_factory=dict)  # header: its other names
    references: dict[str, str] = field(default_factory=dict)  # predicate: the prefix of the ids it points to
    split: dict[str, str] = field(default_factory=dict)  # predicate: what stands between several values
    monthly: tuple[str, ...] = ()  # headers of amounts a month, to be read as amounts a year
    account: Subject | None = None
    filters: tuple[Filter, ...] = ()
    rollups: tuple[Rollup, ...] = ()

    def __post_init__(self) -> None:
        _one_of("shape", self.shape, ("wide", "claims", "history"))
        if self.kind or self.shape != "claims":
            _one_of("kind", self.kind, SUBJECT_KINDS)
        super().__post_init__()
        _one_of("date_order", self.date_order or "day-first", ("day-first", "month-first"))
        _one_of("decimal", self.decimal or ".", (".", ","))
        for prefix in self.references.values():
            _check_prefix(prefix)
        _require(all(self.split.values()), "split needs a separator for each predicate")
        _require(bool(self.kind) or not self.prefix, "a prefix needs a kind")
        self._check_zone()
        self._check_shape()

    def headers(self) -> list[str]:
        """Every header that the mapping may read, under any of its names."""
        named = [self.predicate, self.value, self.currency, *(getattr(self, detail) for detail in DETAILS)]
        named += [test.column for test in self.filters]
        named += [header for rollup in self.rollups for header in rollup.headers()]
        named += [alias for aliases in self.aliases.values() for alias in aliases]
        named += self.account.headers() if self.account else []
        named += DETAILS if self.shape == "claims" else ()
        return list(dict.fromkeys(filter(None, super().headers() + named)))

    def _check_zone(self) -> None:
        try:
            if self.zone:
                ZoneInfo(self.zone)
        except (KeyError, ValueError, OSError):
            _require(False, f'zone "{self.zone}" is not a time zone such as "Europe/Berlin"')

    def _check_shape(self) -> None:
        if self.shape == "wide":
            self._forbid("a wide mapping", "predicate", "value", "fields")
            said = self.columns or self.joined or self.rollups or self.account
            _require(bool(said), "it maps no column to anything")
        else:
            self._forbid(f'shape "{self.shape}"', "columns", "joined", "monthly", "account", "rollups")
            _require(bool(self.predicate and self.value), "predicate and value must each name a column")
        if self.shape == "history":
            self._forbid("a history", "snapshot")
            _require(bool(self.valid_from), "a history needs valid_from, the column that says when a field changed")
            _require(bool(self.fields), "a history needs [fields], to say which field is which predicate")
        if self.rollups:
            self._forbid("a mapping with roll-ups", "account", *DETAILS[1:])
        mapped = {*self.columns, *(self.account.columns if self.account else ())}
        _require(mapped.issuperset(self.monthly), "each header in monthly must also be under [columns]")
        _require(not self.account or self.kind == "person", '[account] goes with kind = "person"')

    def _forbid(self, what: str, *options: str) -> None:
        for option in options:
            _require(not getattr(self, option), f"{what} cannot have {option}")


def _require(condition: bool, cause: str) -> None:
    if not condition:
        raise Refused(f"The mapping is wrong: {cause}.")


def _one_of(option: str, value: str, choices: Collection[str]) -> None:
    _require(value in choices, f"{option} must be " + " or ".join(f'"{choice}"' for choice in choices))


def _check_prefix(prefix: str) -> None:
    plain = re.fullmatch(_PREFIX, prefix) and prefix not in SUBJECT_KINDS
    _require(not prefix or bool(plain), "a prefix is a system's name in lower-case letters, digits, - and _")


CLAIM_ROWS = Mapping(shape="claims", key="subject", predicate="predicate", value="value")
