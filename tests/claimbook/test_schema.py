"""Requests generated from our own OpenAPI schema, with real names mixed in: none may end in a server error."""

import json
import os

import pytest
import schemathesis
from django.db import transaction
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from access.roles import Role
from claimbook.api import api as routes
from tests.cast import make_user
from tests.facts import ACME, describe

EXAMPLES = int(os.environ.get("SCHEMA_EXAMPLES", "6"))
SCHEMA = schemathesis.openapi.from_dict(json.loads(json.dumps(routes.get_openapi_schema())))
OPERATIONS = [found.ok() for found in SCHEMA.get_all_operations()]
# Generated text is never a key, a predicate or a time, so without these most requests would stop at the first check.
REAL = {"subject": [ACME], "predicate": ["plan", "arr", "renewal_date", "champion", "note"], "source": ["crm"]}
REAL |= {name: ["2025-01-01", "1000-01-01", "9000-12-31"] for name in ("at", "since", "valid_from", "valid_to")}


def with_real_names(body, random):
    if isinstance(body, list):
        return [with_real_names(item, random) for item in body]
    if not isinstance(body, dict):
        return body
    return {
        name: random.choice(REAL[name]) if name in REAL and random.random() < 0.8 else with_real_names(value, random)
        for name, value in body.items()
    }


@pytest.mark.parametrize("operation", OPERATIONS, ids=lambda operation: operation.label)
def test_no_request_ends_in_a_server_error(operation, api):
    describe(ACME, observed_at="2024-01-01", plan="Pro")
    client = api(make_user("all", "All roles", *Role)).client

    @settings(max_examples=EXAMPLES, suppress_health_check=list(HealthCheck))
    @given(operation.as_strategy(), st.randoms(use_true_random=False))
    def send(case, random):
        body = json.dumps(with_real_names(case.body, random), default=lambda unset: None)
        with transaction.atomic():
            assert client.generic(case.method, case.formatted_path, body, "application/json").status_code < 500
            transaction.set_rollback(True)

    send()
