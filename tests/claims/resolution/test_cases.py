"""The worked examples, through the pure functions."""

import json
from pathlib import Path

import pytest

from tests.claims.resolution.slots import DropsRepeats, KeepsAll, day, holding

CASES = json.loads((Path(__file__).parents[2] / "cases" / "claims.json").read_text())


def take(slot, step, ids):
    value = step.get("value")
    match step["do"]:
        case "claim":
            options = {key: step[key] for key in ("source", "record", "confidence") if key in step}
            return slot.claim(value, step["observed_at"], step.get("valid_from"), step.get("valid_to"), **options)
        case "end":
            assert slot.ends_again(value, step["at"]) is None
            return slot.end(value, step["at"])
        case "settle":
            return slot.settle(value, step["at"])
        case "suppress":
            return slot.suppress(value, step.get("since"))
        case "correct":
            return slot.correct(value, step["valid_from"], step["valid_to"])
        case "retract":
            return slot.retract(ids[step["step"]])
        case "unsuppress":
            return slot.retract(next(decision.id for decision in slot.decisions if decision.fact == value))
    raise ValueError(step["do"])


@pytest.mark.parametrize("store", [KeepsAll, DropsRepeats])
@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_worked_example(case, store):
    slot, ids, answers = store(), [], []
    for step in case["steps"]:
        ids.append(take(slot, step, ids))
        answers.append(slot.periods())
    for expected in case["expect"]:
        assert holding(answers[expected.get("known_after_step", -1)], day(expected["at"])) == expected["values"]
