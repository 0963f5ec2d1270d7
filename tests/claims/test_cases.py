"""Every worked example, through the HTTP routes."""

import json
from pathlib import Path

import pytest

from tests.facts import ACME, assert_beliefs_are_fresh

CASES = json.loads((Path(__file__).parents[1] / "cases" / "claims.json").read_text())


def perform(client, step, earlier):
    fields = {name: value for name, value in step.items() if name != "do"}
    if step["do"] == "claim":
        reply = client.post("/claims", claims=[{"subject": ACME, "predicate": "plan", **fields}])
    elif step["do"] == "retract":
        done = earlier[step["step"]]
        reply = client.post(
            f"/claims/{done['ids'][0]}/retract" if "ids" in done else f"/decisions/{done['id']}/retract"
        )
    else:
        reply = client.post(f"/facts/{step['do']}", subject=ACME, predicate="plan", **fields)
    assert reply.status_code == 200, reply.json()
    assert not reply.json().get("rejected")
    return reply.json()


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_case(case, api, agent):
    client, replies = api(agent), []
    for step in case["steps"]:
        replies.append(perform(client, step, replies))

    for expected in case["expect"]:
        known_at = replies[expected["known_after_step"]]["recorded_at"] if "known_after_step" in expected else None
        facts = client.post("/read", subject=ACME, at=expected["at"], known_at=known_at).json()["facts"]
        assert sorted(fact["value"] for fact in facts) == expected["values"], expected
        assert {fact["status"] for fact in facts} <= {"contested" if len(facts) > 1 else "asserted"}
    assert_beliefs_are_fresh()
