"""A file bound to its mapping, its source and its feeds: all that a batch needs to know."""

from collections.abc import Callable
from datetime import datetime
from functools import cache
from pathlib import Path
from typing import NamedTuple

from xxhash import xxh3_64_intdigest

from access.models import User
from claims.built_in import BuiltIn, label_for
from claims.feeds import hash_seed
from claims.models import Feed, Predicate, Source
from claims.predicates import Predicates, all_predicates, allowed_only, check_name, create_predicate
from claims.sources import source_named
from claims.values import Value
from gate.errors import Refused
from imports.engine.memory import open_feed
from imports.mapping import Mapping, WidePlan
from imports.owners import owner_names
from imports.reading import bound
from imports.tables import open_table


class Side(NamedTuple):
    """One of a row's subjects: the first, or the account beside a person."""

    feed: Feed | None
    predicates: list[Predicate]  # those that it may state
    positions: list[int]  # of the cells that its digest covers
    names: list[str | None]  # the predicate of each of those cells; None where it bears on them all
    plain: bool  # a new subject's row is one undated claim for each predicate, and no more
    in_order: bool  # no later delivery of the feed has begun, so this one's rows can be remembered
    may_skip: bool  # a row that is remembered says nothing new


class Job:
    def __init__(
        self,
        *,
        path: Path,
        name: str,
        mapping: Mapping,
        source: Source,
        observed_at: datetime,
        by: User | None,
        import_id: int | None,  # None for a preview, whose caller rolls back
    ) -> None:
        self.source, self.observed_at, self.by, self.import_id = source, observed_at, by, import_id
        self.full = mapping.snapshot
        self.source_named = cache(source_named)
        self.plan = bound(mapping, open_table(path, name, mapping.headers()))
        details = {column.name for column in self.plan.subjects[0].details}
        if self.full and "source" in details:
            raise Refused("A full export comes from one source, so it cannot have a source column.")
        # Rows that carry their own times say nothing about the time of the delivery.
        self.timed_by_delivery = "observed_at" not in details
        self.predicates = self._with_new_predicates(all_predicates())
        self.adjusters: dict[str, Callable[[Value], Value]] = {
            name: allowed_only(predicate) for name, predicate in self.predicates.items() if predicate.allowed
        }
        owners = owner_names()
        self.adjusters.setdefault(BuiltIn.OWNER.name.lower(), lambda value: owners.get(value.fact, value))

        remembered = "source" not in details and (self.full or isinstance(self.plan, WidePlan))
        self.sides = [self._side(index, remembered) for index in range(len(self.plan.subjects))]
        self.own_feeds = [side.feed for side in self.sides if side.feed and side.in_order]
        # Whether its repeats can be inferred from its feeds, or each needs a sighting of its own.
        self.sighted = self.timed_by_delivery and all(it.feed and (it.in_order or it.feed.full) for it in self.sides)
        stated = [predicate for side in self.sides for predicate in side.predicates]
        bearing = [self.plan.fingerprint, source.confidence, source.confidence_by_predicate]
        bearing += [predicate.allowed for predicate in stated]
        bearing += [owners] if any(predicate.id == BuiltIn.OWNER for predicate in stated) else []
        self.key_seed = hash_seed()
        self.digest_seed = xxh3_64_intdigest(repr(bearing).encode(), self.key_seed)

    def _with_new_predicates(self, known: Predicates) -> Predicates:
        for name, (kind, many) in self.plan.mapping.predicates.items():
            if name in known:
                continue
            if self.import_id is None:  # unaudited: the chain's lock would be held for the whole preview
                check_name(name)
                known[name] = Predicate.objects.create(name=name, label=label_for(name), type=kind, many=many)
            else:
                known[name] = create_predicate(name=name, type=kind, many=many, by=self.by)
        return known

    def _side(self, index: int, remembered: bool) -> Side:
        plan, subject = self.plan, self.plan.subjects[index]
        if isinstance(plan, WidePlan):
            names: dict[int, str | None] = {}
            for column in subject.columns:
                names[column.position] = column.name if names.get(column.position, column.name) == column.name else None
            names |= {column.position: None for column in subject.details}
            names = {column.position: "" for column in (subject.key, *subject.hints)} | names
            names |= {} if len(names) > 1 else {-1: ""}  # so that picking the cells always gives a tuple
            predicates = [self.predicates[name] for name in dict.fromkeys(column.name for column in subject.columns)]
        else:
            names, predicates = dict.fromkeys(range(len(plan.headers))), list(self.predicates.values())
        if not remembered:
            return Side(
                None, predicates, list(names), list(names.values()), plain=False, in_order=False, may_skip=False
            )

        kind, prefix = (
            ("account", plan.mapping.account.prefix)
            if index and plan.mapping.account
            else (plan.mapping.kind, plan.mapping.prefix)
        )
        start = "".join(f"{part}:" for part in (kind, prefix) if part)
        # An export of people that names their accounts does not list every account.
        feed = open_feed(self.source, start, predicates, full=self.full and not index)
        # An older export's claims may already be ended by what a newer one left out.
        late = any(other.deliveries and other.deliveries[-1] >= self.observed_at for other in self.source.feeds.all())
        plain = not (subject.details or late) and len(subject.columns) == len(predicates)
        delivered = feed.deliveries[-1] if feed.deliveries else None
        may_skip = not self.timed_by_delivery or feed.begun_at is None or self.observed_at >= feed.begun_at
        in_order = may_skip and not (self.timed_by_delivery and self.observed_at == delivered)
        return Side(feed, predicates, list(names), list(names.values()), plain, in_order, may_skip)
