"""Imports skip, infer and pack what the API stores one by one. Whatever happens in between, both must read the same."""

from contextlib import suppress
from itertools import count
from random import Random

import pytest

from claims.intake import SentClaim, submit_claims
from claims.merging import merge_subjects
from claims.models import Subject
from gate.errors import Refused
from tests.facts import assert_beliefs_are_fresh, decide, describe, values

NUMBERS = count()
CHOICES = {"plan": ["Pro", "Team"], "goal": ["Grow", "Save"], "champion": ["person:ana", "person:ben"]}
DAYS = [f"2025-01-{day:02}" for day in range(1, 21)]


def invent_story(random):
    """Mostly in order of time, with some reports late and some exports replayed."""
    days = sorted(DAYS[:-1], key=lambda day: int(day[-2:]) + random.choice([0, 0, 0, 3.5]))
    usual = {name: choices[0] for name, choices in CHOICES.items()}
    story = []
    for day in days[: random.randint(4, 9)]:
        key, predicate, luck = random.choice("ab"), random.choice(list(CHOICES)), random.random()
        value = random.choice(CHOICES[predicate])
        if luck < 0.6:
            columns = random.choice([list(CHOICES), list(CHOICES), ["plan"]])
            rows = [
                (key, {it: usual[it] if random.random() < 0.7 else random.choice(["", *CHOICES[it]]) for it in columns})
                for key in random.choice(["ab", "ab", "ab", "a", "b", "aab"])
            ]
            story.append(("export", day, random.random() < 0.6, rows))
        elif luck < 0.8:
            story.append(("claim", day, key, predicate, value, random.choice(["crm", "crm", "desk"])))
        elif luck < 0.87:
            story += random.choices([step for step in story if step[0] == "export"] or [("merge",)])
        elif luck < 0.97:
            story.append((random.choice(["end", "suppress", "correct", "settle"]), day, key, predicate, value))
        else:
            story.append(("merge",))
    return story


class Twin:
    """Two accounts and two sources of its own. Without `load`, it sends each export cell by cell to the API."""

    def __init__(self, load=None):
        self.load, self.number = load, next(NUMBERS)

    def key(self, letter):
        return f"account:{letter}{self.number}"

    def live(self, story):
        for action, *details in story:
            if action in ("export", "claim", "merge"):
                getattr(self, action)(*details)
                continue
            day, key, predicate, value = details
            time = {"suppress": "since", "correct": "valid_from"}.get(action, "at")
            with suppress(Refused):
                decide(action, self.key(key), predicate, value, **{time: day})
        return self

    def export(self, day, full, rows):
        columns = list(rows[0][1])
        if self.load:
            mapping = f'snapshot = {str(full).lower()}\nkind = "account"\nkey = "Id"\n[columns]\n'
            mapping += "".join(f'{name} = "{name}"\n' for name in columns)
            lines = [",".join([f"{key}{self.number}", *cells.values()]) for key, cells in rows]
            self.load(",".join(["Id", *columns]), *lines, mapping=mapping, on=day, source=f"crm{self.number}")
            return
        said = [(key, name, value) for key, cells in rows for name, value in cells.items() if value]
        self.send(day, said + [(key, name, None) for key in "ab" for name in columns if full], "crm")

    def claim(self, day, key, predicate, value, source):
        self.send(day, [(key, predicate, value)], source)

    def send(self, day, said, source):
        common = {"source": f"{source}{self.number}", "observed_at": day}
        claims = [SentClaim(subject=self.key(key), predicate=name, value=value, **common) for key, name, value in said]
        assert submit_claims(claims, by=None)["rejected"] == []

    def merge(self):
        first, second = (describe(self.key(key), "desk", name="Named").id for key in "ab")
        with suppress(Refused):
            merge_subjects(duplicate_id=first, into_id=second, by=None)

    def answers(self, day):
        known = [key for key in "ab" if Subject.objects.filter(key=self.key(key)).exists()]
        found = {(key, name): values(self.key(key), name, day) for key in known for name in CHOICES}
        return {place: held for place, held in found.items() if held}


def last_words(story):
    """What holds in the end by a model that forgets nothing: for a story of one source, without decisions."""
    held = {}
    for action, _, *details in sorted(story, key=lambda step: step[1]):
        full, rows = details if action == "export" else (False, [(details[0], {details[1]: details[2]})])
        for key in "ab":
            for name in rows[0][1]:
                said = {cells[name] for whose, cells in rows if whose == key} - {""}
                if full or said:
                    held[key, name] = said | held.get((key, name), set()) if name == "goal" and not full else said
    return {place: sorted(said) for place, said in held.items() if said}


@pytest.mark.parametrize("seed", range(12))
def test_files_and_the_api_give_the_same_answer(load, seed):
    story = invent_story(Random(seed))
    assert Twin(load).live(story).answers(DAYS[-1]) == Twin().live(story).answers(DAYS[-1])
    assert_beliefs_are_fresh()


@pytest.mark.parametrize("seed", range(12, 24))
def test_a_sources_last_word_holds(load, seed):
    story = [step for step in invent_story(Random(seed)) if step[0] == "export" or step[-1] == "crm"]
    assert Twin(load).live(story).answers(DAYS[-1]) == last_words(story)
