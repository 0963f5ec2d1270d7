"""Reads a record's pages as a person would, and acts on them without JavaScript."""

import re
from contextlib import contextmanager
from html import unescape

import psycopg
import pytest


def words(html):
    """The text of the page's main part."""
    main = html.partition("<main")[2].partition("</main>")[0] or html
    inline = re.sub(r"</?(?:a|strong|span|s|em)\b[^>]*>", "", main)
    return " ".join(unescape(re.sub(r"<[^>]*>", " ", inline)).split())


def read(client, subject, path=""):
    response = client.get(f"/records/{subject.id}/{path}")
    assert response.status_code == 200, words(response.text)
    return words(response.text)


def link(html, text, after=""):
    """The address of the first link with that text, after some other text of the page."""
    links = re.findall(r'<a [^>]*?href="([^"]*)"[^>]*>(.*?)</a>', html[html.index(after) :], re.DOTALL)
    return next(unescape(href) for href, inside in links if words(inside) == text)


def button(html, text):
    """The address that the form with this one button posts to."""
    forms = re.findall(r'<form method="post" action="([^"]*)"(.*?)</form>', html, re.DOTALL)
    return next(unescape(action) for action, inside in forms if words(inside.partition(">")[2]) == text)


def filled(html):
    """What a form would send untouched."""
    inputs = re.findall(r'<input type="(\w+)" name="(\w+)" value="([^"]*)"([^>]*)>', html)
    return {name: unescape(value) for kind, name, value, rest in inputs if kind != "radio" or "checked" in rest}


def preview(client, address, **typed):
    return client.post(address, filled(client.get(address).text) | typed).text


def confirm(client, address, **typed):
    """Fill a form in, see its effect and confirm it. Returns the page that follows."""
    response = client.post(address, filled(preview(client, address, **typed)) | typed, follow=True)
    assert response.redirect_chain, words(response.text)
    return response.text


@contextmanager
def statements():
    """Every statement sent to PostgreSQL, through the ORM or beneath it."""
    sent, execute = [], psycopg.Cursor.execute

    def counted(cursor, query, *args, **kwargs):
        sent.append(query)
        return execute(cursor, query, *args, **kwargs)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(psycopg.Cursor, "execute", counted)
        yield sent
