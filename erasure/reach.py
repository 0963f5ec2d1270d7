"""What a request reaches: the officer's preview, and the target that their decisions make of it."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from access.installation import installation
from access.models import User
from access.policy import require_role
from access.roles import Role
from claims.identifiers import Identifier, identifiers_of, others_known_by, whole_groups
from erasure.blocks import erasure_blocks
from erasure.models import VALUE, Request
from erasure.word_names import WORD_NAMES
from gate.errors import Refused
from gate.mentions import may_name, strings_in
from gate.models import Block
from gate.personal_data import Belongings, Item, OfPerson, OwnRecords, Target, Unresolved, declared, places, removable
from gate.screen import current_screen, search_of
from gate.spelling import fold_email, fold_phone, fold_text
from gate.terms import REDACTED, Search, Term, plain, text_id

SHORTEST = {"phone": 7, "name": 3}  # Anything shorter matches too much that is not the person.


@dataclass(frozen=True)
class Choices:
    """The officer's decisions. Whatever is left out takes its default."""

    keep: Mapping[str, bool] = field(default_factory=dict)  # `Known.id` -> leave it alone outside their own record
    keep_texts: Collection[str] = ()  # each `Passage.id` that means someone else, though its identifier is erased


@dataclass(frozen=True)
class Known:
    """Something that the person is known by."""

    kind: str
    text: str
    shown: str
    wrong: bool = False
    shared_with: frozenset[int] = frozenset()  # other subjects
    also: tuple[str, ...] = ()  # others who are not subjects, such as "A colleague's account"
    leaving: frozenset[int] = frozenset()  # other subjects, who are being erased too and so cast no doubt

    @property
    def id(self) -> str:
        return Term(self.kind, self.text).id

    @property
    def is_shared(self) -> bool:
        return bool(self.shared_with or self.also)

    @property
    def doubt(self) -> str:
        """Why it is the officer's decision. Empty where it is not."""
        if self.is_shared:
            return "Someone else is known by this too."
        if self.wrong:
            return "It was retracted or suppressed as wrong, so it may be someone else's."
        if self._is_short:
            return "It is so short that it will match other things."
        if self._is_a_word:
            return "It is also an everyday word, so it will match other things."
        if self.kind == "name" and " " not in self.text:
            return "A single name may also mean someone else."
        return ""

    @property
    def kept_by_default(self) -> bool:
        return self.is_shared or self.wrong or self._is_short or self._is_a_word

    @property
    def _is_a_word(self) -> bool:
        return self.kind == "name" and plain(self.text) in WORD_NAMES

    @property
    def _is_short(self) -> bool:
        return plain(self.text).isascii() and len(self.text) < SHORTEST.get(self.kind, 0)

    def term(self, choices: Choices) -> Term:
        kept = bool(self.doubt) and choices.keep.get(self.id, self.kept_by_default)
        return Term(self.kind, self.text, bool(self.doubt), tuple(sorted(self.shared_with | self.leaving)), kept)


class Passage(NamedTuple):
    """A text that matches only identifiers in doubt. Equal texts are one decision."""

    id: str
    place: str
    subject_id: int | None
    text: str
    identifiers: tuple[str, ...]  # each a `Known.id`


@dataclass(frozen=True)
class Reach:
    identifiers: list[Known]
    places: dict[str, list[Item]]  # by label, under the given choices; places with nothing are left out
    passages: list[Passage]
    unresolved: list[str]


def preview_reach(*, request: Request, by: User, choices: Choices | None = None) -> Reach:
    """What approving would reach. It searches every place, so it can take seconds in a large store."""
    require_role(by, Role.PRIVACY)
    current_screen()
    subjects = subjects_of(request)
    identifiers = known_by(request, subjects)
    target, _ = aim(request, subjects, decided(identifiers, choices or Choices()))
    found = _items_by_label(target)
    widest = decided(identifiers, Choices({known.id: False for known in identifiers}))
    at_most = found if widest == target.search else _items_by_label(aim(request, subjects, widest)[0])
    passages = {}
    for label, items in at_most.items():
        for _, subject_id, text in items:
            if text and (terms := widest.matching_terms(text, subject_id)) and all(term.ambiguous for term in terms):
                passages[text_id(text)] = Passage(text_id(text), label, subject_id, text, tuple(t.id for t in terms))
    return Reach(identifiers, found, list(passages.values()), unresolved_scope(target))


def subjects_of(request: Request) -> frozenset[int]:
    return whole_groups([request.about_id]) if request.is_about_person and request.about_id else frozenset()


def known_by(request: Request, subjects: frozenset[int], *, recovered: Iterable[Identifier] = ()) -> list[Known]:
    """The person's identifiers, from their records and the request's form, and who shares each."""
    form = [
        Identifier("name", fold_text(request.name), request.name),
        Identifier("email", fold_email(request.email), request.email),
        Identifier("phone", request.phone and fold_phone(request.phone, installation().phone_region), request.phone),
    ]
    identifiers: dict[Term, Identifier] = {}
    # One that is right anywhere is theirs, so those come last and win.
    for one in sorted([*identifiers_of(subjects), *form, *recovered], key=lambda one: not one.wrong):
        # Another erasure may have cut its own person out of it.
        if any(character.isalnum() for character in one.text) and REDACTED not in one.text:
            identifiers[Term(one.kind, one.text)] = one
    search = Search(tuple(identifiers))
    sharing, also = others_known_by(search, subjects), _others_who_are_no_subjects(search)
    erased = {id for block in erasure_blocks() for id in block.subjects}
    known = []
    for term, one in sorted(identifiers.items(), key=lambda pair: pair[1]):
        others, labels = sharing.get(term, frozenset()), tuple(sorted(also.get(term, ())))
        known.append(Known(*one, shared_with=others - erased, also=labels, leaving=others & erased))
    return known


def decided(identifiers: list[Known], choices: Choices) -> Search:
    if choices.keep.keys() - {known.id for known in identifiers if known.doubt or not choices.keep.get(known.id, 1)}:
        raise Refused("Only an identifier that is in doubt can be kept. Look at the reach again: it may have changed.")
    return Search(tuple(known.term(choices) for known in identifiers), frozenset(choices.keep_texts))


def aim(request: Request, subjects: frozenset[int], search: Search) -> tuple[Target, list[Belongings]]:
    target = Target(request.id, subjects, search)
    belongings = []
    if request.is_about_person:
        belongings = [source.belongings(target) for source in declared(OfPerson)]
    elif request.about_id and request.kind == VALUE:
        slots = [(id, request.predicate_id or 0) for id in whole_groups([request.about_id])]
        target.facts = frozenset((*slot, request.fact_id) for slot in slots)
    elif request.about_id:
        itself = Belongings(things=[(request.kind, request.about_id)])
        belongings = [itself, removable(request.kind).belongings(request.about_id)]
    claims = frozenset(id for one in belongings for id in one.claims)
    things = frozenset(thing for one in belongings for thing in one.things)
    return replace(target, claims=claims, things=things), belongings


def target_of(request: Request) -> Target:
    """What an approved request blocks."""
    block = Block.objects.get(request=request.id)
    things, facts = (frozenset(map(tuple, listed)) for listed in (block.things, block.facts))
    return Target(request.id, frozenset(block.subjects), search_of(block), frozenset(block.claims), things, facts)


def unresolved_scope(target: Target) -> list[str]:
    return [target.search.redact(line) for source in declared(Unresolved) for line in source.lines(target)]


def _items_by_label(target: Target) -> dict[str, list[Item]]:
    found: dict[str, list[Item]] = {}
    for place in places():
        if items := place.find(target):
            found.setdefault(place.label, []).extend(items)
    return found


def _others_who_are_no_subjects(search: Search) -> dict[Term, set[str]]:
    labels: dict[Term, set[str]] = {}
    for records in declared(OwnRecords):
        rows = records.table._base_manager.filter(may_name(records.table, records.fields, search))
        for text in strings_in(list(rows.values_list(*records.fields))):
            for term in search.matching_terms(text):
                labels.setdefault(term, set()).add(records.label)
    return labels
