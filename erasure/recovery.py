"""Finding a person's identifiers again from their keyed hashes, in a database restored from before their erasure.

Their own record gives most of them. But a backup can be older than the record, and still name them in a note.
"""

import json
import re
from collections.abc import Iterator
from typing import Any

from django.db import connection

from claims.identifiers import Identifier
from erasure.verification.catalogue import catalogue
from gate.keys import keyed_hash
from gate.mentions import strings_in
from gate.personal_data import Impersonal, StoredFiles, declared, table_name
from gate.terms import Term, national_number, plain

_TOKEN = re.compile(r"[a-z0-9]+|\S")
_NUMBER = re.compile(r"\d(?:[\s()./-]{0,3}\d){6,}")

Fingerprint = dict[str, Any]


def fingerprint(term: Term) -> Fingerprint:
    """Recognises the term however it is spaced."""
    country, squeezed = "", "".join(plain(term.text).split())
    if term.kind == "phone":
        country, national, extension = national_number(term.text)
        squeezed = national + extension
    return {"kind": term.kind, "hash": keyed_hash("term", squeezed), "length": len(squeezed), "country": country}


def recover(wanted: list[Fingerprint]) -> set[Identifier]:
    """Read all stored text, and return what fits these fingerprints."""
    by_hash = {one["hash"]: one for one in wanted}
    numbers = {one["length"] for one in wanted if one["kind"] == "phone"}
    words = {one["length"] for one in wanted if one["kind"] != "phone"}
    found = set()
    for text in map(plain, _all_texts()) if wanted else ():
        for squeezed, written in (*_phrases(text, words), *_digits(text, numbers)):
            if one := by_hash.get(keyed_hash("term", squeezed)):
                spelled = f"+{one['country']}{squeezed}" if one["country"] else " ".join(written.split())
                found.add(Identifier(one["kind"], spelled, spelled))
    return found


def _phrases(text: str, lengths: set[int]) -> Iterator[tuple[str, str]]:
    """Each run of words that has one of these lengths without its spaces: squeezed, and as written."""
    if not lengths or len(text) < min(lengths):
        return
    starts, ends, squeezed = {}, {}, ""
    for token in _TOKEN.finditer(text):
        starts[len(squeezed)] = token.start()
        squeezed += token[0]
        ends[len(squeezed)] = token.end()
    for start in starts:
        for length in lengths:
            if start + length in ends:
                yield squeezed[start : start + length], text[starts[start] : ends[start + length]]


def _digits(text: str, lengths: set[int]) -> Iterator[tuple[str, str]]:
    for number in _NUMBER.findall(text) if lengths else ():
        digits = re.sub(r"\D", "", number)
        for length in lengths:
            yield from ((digits[start : start + length],) * 2 for start in range(len(digits) - length + 1))


def _all_texts() -> Iterator[str]:
    impersonal = {table_name(declaration.table) for declaration in declared(Impersonal)}
    columns = [
        (table, column)
        for table, columns in catalogue().items()
        for column in columns
        if column.holds_text and column.type not in ("bytea", "tsvector") and table not in impersonal
    ]
    # Most texts are stored several times, and UNION has each read once.
    selects = (f'SELECT lower({one.as_text} COLLATE "C"), {one.is_json} FROM {table}' for table, one in columns)
    with connection.chunked_cursor() as cursor:
        cursor.execute(" UNION ".join(selects))
        while rows := cursor.fetchmany(10_000):
            for text, is_json in rows:
                yield from strings_in(json.loads(text) if text and is_json else text)
    for files in declared(StoredFiles):
        for name in files.names():
            yield from files.texts(name)
