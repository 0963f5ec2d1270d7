"""Walks every page and API route in the URLconf, as nobody and as each role. New routes join by themselves."""

import inspect
import re
import uuid
from dataclasses import dataclass

import pytest
from django.db import connection, transaction
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.urls import URLResolver, get_resolver, resolve

from access.policy import Bearer, Policy
from access.roles import Role
from access.tokens import create_token
from claimbook.api import api
from tests.cast import make_user

# Adding a name to one of these sets is a decision about access.
PUBLIC = {
    "access:first_admin",
    "account_login",
    "account_logout",
    "account_reset_password",
    "api:openapi-json",
    "api:openapi-view",
    "mfa_authenticate",
    "new_password",
    "openid_connect_callback",
    "openid_connect_login",
    "socialaccount_login_cancelled",
}
# What an auditor may post to: none of it changes customer data.
AUDITORS_MAY_POST = {
    "/api/v1/ask",
    "/api/v1/read",
    "access:check_audit",
    "access:notices",
    "access:open_notice",
    "access:revoke_token",
    "access:tokens",
    "erasure:find",
    "knowledge:ask",  # these three change only their own conversations
    "knowledge:delete_conversation",
    "knowledge:subject_ask",
}
SOURCE_TOKENS_MAY_REACH = {"/api/v1/claims", "/api/v1/imports", "/api/v1/imports/987654321"}

SAMPLES = ("987654321", str(uuid.UUID(int=7)), "sample")
WRITE = re.compile(r'\b(?:INSERT INTO|DELETE FROM|(?<!FOR )(?<!KEY )(?<!DO )UPDATE|TRUNCATE)\s+"?(\w+)')
NOT_CUSTOMER_DATA = ("access_", "django_session", "gate_state", "mfa_")


@dataclass
class Route:
    name: str
    path: str
    methods: list[str]
    policy: Policy | None
    view: object = None
    bearer: Bearer | None = None

    def call(self, client, method):
        """Each call is rolled back, so none sees what another did, and a sign-out does not last."""
        cookies = client.cookies.copy()
        with transaction.atomic():
            response = client.generic(method, self.path, "{}" if self.bearer else "", "application/json")
            response.getvalue()
            transaction.set_rollback(True)
        client.cookies.load({name: getattr(cookie, "value", cookie) for name, cookie in cookies.items()})
        return response


def sample_path(pattern):
    text = str(pattern)
    for name, converter in pattern.converters.items():
        # A converter of our own can name an example that suits it.
        samples = [getattr(converter, "example", SAMPLES[0]), *SAMPLES, *converter.regex.strip("(?:)").split("|")]
        sample = next(sample for sample in samples if re.fullmatch(converter.regex, sample))
        text = re.sub(rf"<(\w+:)?{name}>", sample, text)
    return text


def operations_of(view):
    path_view = inspect.getclosurevars(view).nonlocals.get("self") if inspect.isfunction(view) else None
    return getattr(path_view, "operations", [])


def routes(patterns=None, prefix="/"):
    for entry in get_resolver().url_patterns if patterns is None else patterns:
        path = prefix + sample_path(entry.pattern)
        if isinstance(entry, URLResolver):
            yield from routes(entry.url_patterns, path)
        elif operations := operations_of(entry.callback):
            for operation in operations:
                bearer = operation.auth_callbacks[0] if len(operation.auth_callbacks) == 1 else None
                yield Route(path, path, operation.methods, getattr(bearer, "policy", None), bearer=bearer)
        elif entry.name != "api-root":  # It only ever answers 404.
            policy = getattr(entry.callback, "policy", None)
            yield Route(resolve(path).view_name, path, ["GET", "POST"], policy, view=entry.callback)


def guarded_routes():
    return [route for route in routes() if route.policy and not route.policy.public]


def client_with(role):
    user = make_user(role.value, role.label, role)
    client = Client(headers={"Authorization": f"Bearer {create_token(user=user, by=None)}"})
    client.force_login(user)
    return user, client


def test_every_route_declares_a_policy():
    assert [route.path for route in routes() if route.policy is None] == []


def test_the_walk_finds_every_documented_api_route():
    documented = sum(len(methods) for methods in api.get_openapi_schema()["paths"].values())
    assert sum(len(route.methods) for route in routes() if route.bearer) >= documented > 0


def test_only_these_are_public():
    assert {route.name for route in routes() if route.policy and route.policy.public} == PUBLIC


def test_nobody_is_turned_away_from_all_the_rest(db, client):
    for route in routes():
        for method in route.methods:
            response = route.call(client, method)
            if route.bearer:
                assert response.status_code == 401, route.path
            elif route.name in PUBLIC:
                assert response.status_code < 500, route.path
            else:
                assert response.headers.get("Location", "").startswith("/sign-in/?next="), route.path


@pytest.mark.parametrize("role", Role)
def test_a_role_reaches_what_its_policy_says_and_no_more(db, role):
    user, client = client_with(role)
    for route in guarded_routes():
        for method in route.methods:
            response = route.call(client, method)
            if route.policy.admits(user):
                assert response.status_code not in (401, 500), (method, route.path)
                assert not response.headers.get("Location", "").startswith("/sign-in/"), (method, route.path)
            else:
                assert response.status_code == 403, (method, route.path)


def test_a_session_is_no_token_and_a_token_no_session(agent, signed_in, api):
    with_session, with_token = signed_in(agent), api(agent).client
    for route in guarded_routes():
        response = route.call(with_session if route.bearer else with_token, route.methods[0])
        assert response.status_code == (401 if route.bearer else 302), route.path


def test_a_token_for_one_source_reaches_only_the_route_that_writes_claims(db, api):
    client = api(make_user("everything", "", *Role), source="crm").client
    reached = {r.name for r in routes() if r.bearer and r.call(client, r.methods[0]).status_code != 403}
    assert reached == SOURCE_TOKENS_MAY_REACH


def takes_posts(route):
    if route.bearer:
        return route.methods != ["GET"]
    # Under /me/ a user manages their own sign-in.
    return not route.path.startswith("/me/") and "POST" in inspect.getsource(route.view)


def test_an_auditor_can_change_no_customer_data(db):
    auditor, client = client_with(Role.AUDITOR)
    reachable = [route for route in guarded_routes() if route.policy.admits(auditor)]
    assert {route.name for route in reachable if takes_posts(route)} - AUDITORS_MAY_POST == set()

    with CaptureQueriesContext(connection) as queries:
        for route in reachable:
            for method in route.methods:
                route.call(client, method)
    written = {table for query in queries for table in WRITE.findall(query["sql"])}
    assert written, "the walk should at least have marked notices as read"
    assert {table for table in written if not table.startswith(NOT_CUSTOMER_DATA)} == set()
