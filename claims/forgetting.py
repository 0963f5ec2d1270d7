"""Takes values out of other subjects' history: those that name an erased person, or should never have been stored.

This is the only code that edits history. A claim or decision keeps its place and loses its value, at every known
time, so that it still closes what it closed. The claims of a removed import go outright, and what they had closed
comes back.
"""

import secrets
from collections import defaultdict
from collections.abc import Collection, Iterator

from django.db.models import Exists, OuterRef, Q, QuerySet

from claims.beliefs import resolve_again
from claims.keys import reference_to, referenced_id
from claims.models import Belief, Claim, Decision, FeedRow, Membership, Predicate, Reassertion, Sighting, Subject
from claims.resolution.types import REMOVED, Standing
from claims.writing import open_write
from gate.mentions import may_name
from gate.personal_data import Item, Target
from gate.screen import fact_id
from gate.tombstones import Kind, fact_text

IMPORT = "import"

Entry = Claim | Decision
_NOTES = {Claim: ["record", "reason"], Decision: ["reason"], Belief: []}
_LEFTOVERS = (Belief, FeedRow, Sighting, Reassertion)


def entries_in_reach(target: Target) -> list[Item]:
    """Other subjects' claims and decisions. Each item's id is the row itself."""
    items = [*_in_reach(Claim, target), *_in_reach(Decision, target)]
    going = [item.id for item in items if _loses_value(item.id, target)]
    target.touched_subjects |= _ever_grouped({entry.subject_id for entry in going} | target.subjects) - target.subjects
    target.removed_claims |= {entry.id for entry in going} | target.claims
    for model in (Claim, Decision):
        target.removed_claims |= set(model.objects.filter(subject_id__in=target.subjects).values_list("id", flat=True))
    return items


def beliefs_in_reach(target: Target) -> list[Item]:
    """Those that hold a value in reach, or rest on a claim that goes: after a merge that may be the person's own."""
    items = {item.id.id: Item(item.id, item.subject_id) for item in _in_reach(Belief, target)}
    for belief in Belief.objects.filter(subject_id__in=target.touched_subjects):
        if not target.removed_claims.isdisjoint(belief.claims):
            items[belief.id] = Item(belief, belief.subject_id)
    return list(items.values())


def history_in_reach(target: Target) -> list[Item]:
    entries = entries_in_reach(target)
    cited = {item.id.id for item in entries} | target.removed_claims
    # A belief is listed only where no claim accounts for it, so that the officer sees each thing once.
    strays = [item for item in beliefs_in_reach(target) if cited.isdisjoint(item.id.claims)]
    merged = _ever_grouped(target.subjects) - target.subjects
    return [*entries, *strays, *(Item(subject, subject.id) for subject in Subject.objects.filter(id__in=merged))]


def removed_facts(target: Target, items: list[Item]) -> dict[str, set[str]]:
    """What must not be stated again. A removed import may be followed by a mended one, so it buries nothing."""
    if target.ids(IMPORT):
        return {}
    entries = [item.id for item in items if isinstance(item.id, Entry) and _holds_value_in_reach(item.id, target)]
    subject_ids = {entry.subject_id for entry in entries} | {referenced_id(entry.fact) or 0 for entry in entries}
    keys = dict(Subject.objects.filter(id__in=subject_ids).values_list("id", "key"))
    names = dict(Predicate.objects.values_list("id", "name"))
    return {
        Kind.FACT: {
            fact_text(keys[entry.subject_id], names[entry.predicate_id], _stated_fact(entry.fact or "", keys))
            for entry in entries
        }
    }


def stated_values(subject_id: int, predicate_id: int) -> list[tuple[str, str]]:
    """Each fact ever stored in a slot, with the text of its tombstone."""
    slot = {"subject_id": subject_id, "predicate_id": predicate_id}
    stored = (model.objects.filter(**slot).values_list("fact", flat=True) for model in (Claim, Decision))
    facts = {fact for facts in stored for fact in facts if fact}
    keys = dict(
        Subject.objects.filter(id__in=[subject_id, *filter(None, map(referenced_id, facts))]).values_list("id", "key")
    )
    name = Predicate.objects.get(id=predicate_id).name
    return [(fact, fact_text(keys[subject_id], name, _stated_fact(fact, keys))) for fact in facts]


def _stated_fact(fact: str, keys: dict[int, str]) -> str:
    """A stored fact as a source states it: a reference goes by the other subject's key."""
    return keys.get(referenced_id(fact) or 0, fact)


def forget_history(target: Target, items: list[Item]) -> None:
    subject_ids = target.touched_subjects | {item.subject_id for item in items if item.subject_id}
    tokens: dict[object, str] = defaultdict(lambda: REMOVED + secrets.token_hex(6))
    Subject.objects.filter(merged_into__in=target.subjects).exclude(id__in=target.subjects).update(merged_into=None)
    # Out of their groups first, so that resolving a former head no longer reads their claims.
    Subject.objects.filter(id__in=target.subjects).update(merged_into=None)
    with open_write() as write:
        write.lock(ids=subject_ids)
        # Read again, now that they are held: another erasure may have edited them since the search.
        ids = {item.id.id for item in items if isinstance(item.id, Entry)}
        found = Q(subject_id__in=subject_ids, id__in=ids)
        entries: list[Entry] = [*Claim.objects.filter(found), *Decision.objects.filter(found)]
        beliefs = [
            belief
            for belief in Belief.objects.filter(subject_id__in=subject_ids)
            if _holds_value_in_reach(belief, target) or not target.removed_claims.isdisjoint(belief.claims)
        ]
        slots = {(row.subject_id, row.predicate_id) for row in [*entries, *beliefs]}
        merged = [item.id.id for item in items if isinstance(item.id, Subject)]
        slots |= set(Claim.objects.filter(subject_id__in=merged).values_list("subject_id", "predicate_id"))
        deleted = _delete_outright(target, entries)
        _edit_entries(target, [entry for entry in entries if entry.id not in deleted], tokens)
        _edit_beliefs(target, beliefs, tokens)
        heads = {(write.by_id[subject].head, predicate, None) for subject, predicate in slots if subject in write.by_id}
        resolve_again(write, heads)
        Subject.objects.filter(id__in=subject_ids).update(touched_by_erasure=True)
        FeedRow.objects.filter(subject_id__in=subject_ids).update(digest=None)
        if target.ids(IMPORT):
            _delete_emptied(subject_ids | {id for entry in entries if (id := referenced_id(entry.fact))})


def _in_reach(model: type[Claim] | type[Decision] | type[Belief], target: Target) -> Iterator[Item]:
    rule = may_name(model, ["value", *_NOTES[model]], target.search)
    rule |= Q(fact__in=[reference_to(subject_id) for subject_id in target.subjects])
    for subject_id, predicate_id, _ in target.facts:
        rule |= Q(subject_id=subject_id, predicate_id=predicate_id)
    if model is not Belief:
        rule |= Q(id__in=target.claims)
        # A claim that one of several values went has no value, and names that one in its fact.
        rule |= Q(value=None) & may_name(model, ["fact"], target.search)
    for row in model.objects.filter(rule).exclude(subject_id__in=target.subjects):
        texts = [row.value or row.fact or "", *(getattr(row, name) for name in _NOTES[model])]
        if referenced_id(row.fact):
            texts.pop(0)
        named = next((text for text in texts if target.search.mentions(text, row.subject_id)), "")
        if named or _loses_value(row, target):
            yield Item(row, row.subject_id, named)


def _loses_value(row: Entry | Belief, target: Target) -> bool:
    return _holds_value_in_reach(row, target) or (row.id in target.claims and not _is_placeholder(row))


def _holds_value_in_reach(row: Entry | Belief, target: Target) -> bool:
    if not row.fact or _is_placeholder(row):
        return False
    if target.facts and (row.subject_id, row.predicate_id, fact_id(row.fact)) in target.facts:
        return True
    if other := referenced_id(row.fact):
        return other in target.subjects
    return target.search.mentions(row.value or row.fact, row.subject_id)


def _is_placeholder(row: Entry | Belief) -> bool:
    return (row.fact or "").startswith(REMOVED)


def _ever_grouped(subject_ids: Collection[int]) -> set[int]:
    """These subjects and those they were ever merged with: a head's beliefs hold its members' values."""
    pairs = Membership.objects.filter(Q(member__in=subject_ids) | Q(head__in=subject_ids))
    return {*subject_ids, *(id for pair in pairs.values_list("member_id", "head_id") for id in pair)}


def _delete_outright(target: Target, entries: list[Entry]) -> set[int]:
    """An import's claims, and any whose value another claim also gives: a placeholder would contest that one."""
    chosen = [entry for entry in entries if isinstance(entry, Claim) and entry.id in target.claims]
    if not (subject_ids := {entry.subject_id for entry in chosen}):
        return set()
    claims = Claim.objects.filter(subject_id__in=subject_ids)
    if not target.ids(IMPORT):
        others = set(claims.exclude(id__in=target.removed_claims).values_list("subject_id", "predicate_id", "fact"))
        chosen = [entry for entry in chosen if (entry.subject_id, entry.predicate_id, entry.fact) in others]
    ids = {entry.id for entry in chosen}
    claims.filter(id__in=ids).delete()
    claims.filter(repeats__in=ids).update(repeats=None)
    Sighting.objects.filter(claim_id__in=ids).delete()
    # Ending, settling or retracting a claim copies its value.
    facts = {(entry.predicate_id, entry.fact) for entry in chosen}
    decisions = Decision.objects.filter(subject_id__in=_ever_grouped(subject_ids))
    own_words = [Decision.Action.CORRECT, Decision.Action.SUPPRESS, Decision.Action.LIFT]
    for decision in decisions.exclude(action__in=own_words):
        if (decision.predicate_id, decision.fact) in facts:
            same = Q(subject_id__in=_ever_grouped([decision.subject_id]), predicate_id=decision.predicate_id)
            same &= Q(fact=decision.fact)
            if not (Claim.objects.filter(same).exists() or decisions.filter(same, action__in=own_words).exists()):
                decision.delete()
    return ids


def _edit_entries(target: Target, entries: list[Entry], tokens: dict[object, str]) -> None:
    for entry in entries:
        changes = {"reason": target.search.redact(entry.reason, entry.subject_id)}
        if isinstance(entry, Claim) and target.search.mentions(entry.record, entry.subject_id):
            changes["record"] = tokens[entry.record]
        if entry.fact and _loses_value(entry, target):
            # The reason was about the value, so it goes with it.
            changes |= {"fact": _token(entry, target, tokens), "reason": ""} | ({"value": ""} if entry.value else {})
        _itself(entry).update(**changes)


def _edit_beliefs(target: Target, beliefs: list[Belief], tokens: dict[object, str]) -> None:
    # A belief of a former head that rests on the person's own claims was never that head's to keep.
    own = set(Claim.objects.filter(subject_id__in=target.subjects).values_list("id", flat=True))
    own |= set(Decision.objects.filter(subject_id__in=target.subjects).values_list("id", flat=True))
    for belief in beliefs:
        others = [id for id in belief.claims if id not in target.removed_claims]
        if others and not _holds_value_in_reach(belief, target):
            _itself(belief).update(claims=others)
        elif own.issuperset(belief.claims) or belief.standing in (Standing.OUTRANKED, Standing.SUPPRESSED):
            _itself(belief).delete()
        else:
            behind = [] if target.ids(IMPORT) else [id for id in belief.claims if id not in own]
            fact = _token(belief, target, tokens)
            _itself(belief).update(fact=fact, value="", standing=Standing.REMOVED, claims=behind)


def _token(row: Entry | Belief, target: Target, tokens: dict[object, str]) -> str:
    """Equal values get equal tokens, so that runs and decisions still fit together."""
    return tokens[row.predicate_id, "the person" if referenced_id(row.fact) in target.subjects else row.fact]


def _itself(row: Entry | Belief) -> QuerySet:
    """With its slot, which is what the tables are partitioned and indexed by."""
    return type(row).objects.filter(subject_id=row.subject_id, predicate_id=row.predicate_id, id=row.id)


def _delete_emptied(subject_ids: set[int]) -> None:
    """Subjects that only the removed import knew of: a key can be as personal as a value."""
    emptied = Subject.objects.filter(id__in=subject_ids, ever_merged=False)
    for relation in Subject._meta.get_fields(include_hidden=True):
        model = relation.related_model
        if relation.auto_created and isinstance(model, type) and model not in _LEFTOVERS:
            rows = model._base_manager.filter(**{relation.remote_field.name: OuterRef("id")})  # type: ignore[union-attr]
            emptied = emptied.exclude(Exists(rows))
    ids = set(emptied.values_list("id", flat=True))
    for entries in (Claim.objects, Decision.objects):
        referring = entries.filter(fact__in=[reference_to(id) for id in ids]).values_list("fact", flat=True)
        ids -= {referenced_id(fact) for fact in referring}
    for leftover in _LEFTOVERS:
        leftover.objects.filter(subject_id__in=ids).delete()
    Subject.objects.filter(id__in=ids).delete()
