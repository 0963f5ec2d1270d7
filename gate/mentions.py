"""Selecting the rows that name a person, and redacting what is in them."""

from collections.abc import Iterator, Sequence
from typing import Any

from django.db.models import BooleanField, Model, Q
from django.db.models.expressions import RawSQL

from gate.terms import Search

# The ASCII that is left of a text once it is folded, with the letters that fold to ASCII undecomposed.
ASCII_OF = """lower(regexp_replace(
    translate(replace(replace(normalize({}, NFKD), 'ß', 'ss'), 'ẞ', 'ss'), 'ıłŁøØđĐ', 'illoodd'),
    '[^ -~]+', '', 'g') COLLATE "C")"""


def may_name(model: type[Model], fields: Sequence[str], search: Search) -> Q:
    """Cheaply narrows a table to a superset of the rows that name the person. `Search` has the last word."""
    if not fields or not search.sought:
        return Q(pk__in=[])
    columns = (model._meta.get_field(name).column for name in fields)  # type: ignore[union-attr]
    text = "concat_ws(' ', {})".format(", ".join(f'"{model._meta.db_table}"."{column}"' for column in columns))
    patterns = [term.like for term in search.sought]
    # A name in another script gives an empty pattern: it is in no ASCII text, and may be in any other.
    in_ascii = [pattern for pattern in patterns if pattern != "%%"]
    sql = f"""CASE WHEN octet_length({text}) = length({text}) THEN lower({text} COLLATE "C") LIKE ANY(%s::text[])
              ELSE {ASCII_OF.format(text)} LIKE ANY(%s::text[]) END"""
    return Q(RawSQL(sql, [in_ascii, patterns], output_field=BooleanField()))


def strings_in(value: Any) -> Iterator[str]:
    """Every text in a field's value, the keys and numbers of JSON included."""
    if isinstance(value, dict):
        yield from strings_in(list(value.items()))
    elif isinstance(value, list | tuple):
        for member in value:
            yield from strings_in(member)
    elif isinstance(value, str | int) and not isinstance(value, bool):
        yield str(value)


def redacted(value: Any, search: Search, subject_id: int | None) -> Any:
    if isinstance(value, dict):
        return dict(redacted(list(value.items()), search, subject_id))
    if isinstance(value, list | tuple):
        return [redacted(member, search, subject_id) for member in value]
    if isinstance(value, str | int) and search.mentions(str(value), subject_id):
        return search.redact(str(value), subject_id)
    return value
