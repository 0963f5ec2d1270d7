"""The actions that some accounts call for, the most urgent first, each with what was done about it."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from django.db.models.expressions import RawSQL
from django.utils import timezone

from access.models import User
from claims.built_in import BuiltIn
from claims.models import Predicate, Subject
from claims.promises import read_promise
from claims.reading import NOW, Fact
from claims.resolution import FOREVER
from gate.spelling import fold_text
from handoff.actions.models import ActionMark
from handoff.actions.rules import RULES, Advice
from handoff.actions.situations import read_situations
from handoff.book import LARGEST_BOOK
from handoff.evidence import basis_of
from handoff.portfolio.criteria import spellings_of
from handoff.portfolio.scope import Scope
from handoff.record.lines import Addresses

OPEN = "open"

_MAY_BE_THEIRS = f"""
    belief.predicate_id = {BuiltIn.PROMISE} AND belief.known_to = '{FOREVER.isoformat()}'
    AND EXISTS (SELECT FROM unnest(%(marks)s::text[]) mark WHERE strpos(belief.fact, mark) > 0)
"""


@dataclass
class Action:
    account_id: int
    basis: int
    advice: Advice
    predicates: dict[int, Predicate]
    mark: ActionMark | None = None

    @property
    def state(self) -> str:
        return self.mark.state if self.mark else OPEN

    @property
    def promise(self) -> Fact | None:
        """The promise that doing it keeps."""
        return next((fact for fact in self.advice.facts if fact.predicate_id == BuiltIn.PROMISE), None)

    @property
    def links(self) -> list[tuple[str, str]]:
        """The label and the why of each field behind it."""
        fields = {fact.predicate_id: fact for fact in self.advice.facts}
        return [
            (predicate.label, Addresses(Subject(id=fact.subject_id), NOW).why(predicate, fact.claims[0]))
            for fact in fields.values()
            for predicate in [self.predicates[fact.predicate_id]]
        ]


def actions_of_colleague(owner: User, book: Sequence[int]) -> list[Action]:
    """Those of their own accounts, and of the promises that they own on other accounts."""
    names, own = set(filter(None, spellings_of(owner))), set(book)
    scope = Scope(NOW)
    mentioning = f"SELECT DISTINCT subject_id FROM {scope.across(_MAY_BE_THEIRS)} ORDER BY 1 LIMIT {LARGEST_BOOK}"
    others = [id for (id,) in scope.fetch(mentioning, marks=[f"(owner: {name}" for name in names]) if id not in own]

    def is_theirs(action: Action) -> bool:
        return bool(action.promise and fold_text(read_promise(action.promise.value).owner) in names)

    return [action for action in actions_for([*book, *others]) if action.account_id in own or is_theirs(action)]


def actions_for(account_ids: Collection[int]) -> list[Action]:
    """Of equally urgent ones for one day, in the order of the accounts."""
    situations, labels = read_situations(account_ids)
    actions = [
        Action(account.id, basis_of(advice.facts, name + advice.occasion), advice, labels.predicates)
        for account in situations
        for name, rule in RULES.items()
        for advice in rule(account, labels)
    ]
    ids = RawSQL("SELECT unnest(%s::bigint[])", [list({action.account_id for action in actions})])  # one parameter
    marked = ActionMark.objects.filter(subject_id__in=ids).select_related("user")
    marks = {(mark.subject_id, mark.basis): mark for mark in marked.exclude(until__lte=timezone.localdate())}
    for action in actions:
        action.mark = marks.get((action.account_id, action.basis))
    return sorted(actions, key=lambda action: (action.advice.urgency, action.advice.day))
