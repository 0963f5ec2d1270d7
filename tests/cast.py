"""The fixed cast of users, and the three ways in which they reach the product: pages, the API and a browser."""

import pytest
from django.conf import settings
from django.test import Client

from access.models import User
from access.roles import Role
from access.tokens import create_token


def make_user(username, name, *roles):
    """A user without a password, made without an audit entry so that a test's log starts empty."""
    user = User(username=username, name=name, email=f"{username}@staff.example", roles=[str(role) for role in roles])
    user.set_unusable_password()
    user.save()
    return user


@pytest.fixture
def agent(db):
    return make_user("dana", "Dana Whitlock", Role.AGENT)


@pytest.fixture
def second_agent(db):
    return make_user("marek", "Marek Lindqvist", Role.AGENT)


@pytest.fixture
def officer(db):
    return make_user("priya", "Priya Raman", Role.PRIVACY)


@pytest.fixture
def second_officer(db):
    return make_user("osei", "Osei Boateng", Role.PRIVACY)


@pytest.fixture
def auditor(db):
    return make_user("audrey", "Audrey Falk", Role.AUDITOR)


@pytest.fixture
def admin(db):
    return make_user("adaeze", "Adaeze Moreau", Role.ADMIN)


@pytest.fixture
def signed_in(db):
    """`signed_in(agent).get(url)`"""

    def client_of(user):
        client = Client()
        client.force_login(user)
        return client

    return client_of


class Api:
    """Calls paths under /api/v1 and returns Django's test response: read `.status_code` and `.json()`."""

    def __init__(self, token):
        self.client = Client(headers={"Authorization": f"Bearer {token}"} if token else {})

    def get(self, path, **query):
        return self.client.get(f"/api/v1{path}", query)

    def post(self, path, body=None, /, **fields):
        return self.client.post(f"/api/v1{path}", fields if body is None else body, content_type="application/json")


@pytest.fixture
def api(db):
    """`api(agent).post("/read", subject="account:acme")`; `api(None)` has no token."""

    def client_of(user, source=None):
        return Api(user and create_token(user=user, by=None, source=source))

    return client_of


@pytest.fixture
def browse(live_server, page, signed_in):
    """`browse(agent, "/accounts/")` signs the browser in as that user, opens the path and returns the page."""

    def page_of(user, path=None):
        session = signed_in(user).cookies[settings.SESSION_COOKIE_NAME]
        page.context.add_cookies([{"name": session.key, "value": session.value, "url": live_server.url}])
        if path is not None:
            page.goto(live_server.url + path)
        return page

    return page_of
