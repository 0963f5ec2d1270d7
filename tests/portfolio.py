"""Short ways to read the lists, the search and the contest inbox."""

from handoff.portfolio.choices import token_of as token
from handoff.portfolio.search import search

__all__ = ["found", "listed", "token"]


def listed(client, path="/accounts/", **query):
    response = client.get(path, query)
    assert response.status_code == 200
    return [row.name for row in response.context["page"]]


def found(text, **options):
    return [hit.name for hit in search(text=text, **options).hits]
