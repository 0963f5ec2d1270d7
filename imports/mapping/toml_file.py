"""A mapping as TOML. The fields of the dataclasses are the schema."""

import tomllib
from collections.abc import Iterable
from dataclasses import MISSING, fields, is_dataclass
from difflib import get_close_matches
from typing import Any, get_args, get_origin

from claims.values import ValueType
from gate.errors import Refused
from imports.mapping.model import CLAIM_ROWS, Mapping, Subject

MAX_MAPPING_LENGTH = 200_000
_PREDICATE_TYPE = tuple[ValueType, bool]
_TYPE_WORDS = {str: "text in quotes", bool: "true or false", dict: "a table", list: "a list"}


def read_mapping(text: str) -> Mapping:
    if len(text) > MAX_MAPPING_LENGTH:
        raise Refused(f"The mapping is longer than {MAX_MAPPING_LENGTH:,} characters.")
    try:
        document = tomllib.loads(text.removeprefix("\ufeff"))
    except (ValueError, RecursionError) as error:
        raise Refused(f"The mapping is not valid TOML: {error}.") from None
    if document.get("shape") == "claims":
        document = _dump(CLAIM_ROWS) | document
    return _load(Mapping, document, "")


def write_mapping(mapping: Mapping) -> str:
    import tomli_w

    document = _dump(mapping)
    return tomli_w.dumps({key: document[key] for key in ("shape", "kind") if key in document} | document)


def did_you_mean(name: str, known: Iterable[str]) -> str:
    """A sentence to append to a refusal, or nothing."""
    close = get_close_matches(name, list(known), n=1, cutoff=0.7)
    return f' Did you mean "{close[0]}"?' if close else ""


def _load(shape: Any, value: Any, path: str) -> Any:
    if shape == Subject | None:
        shape = Subject
    if shape == _PREDICATE_TYPE:
        return _load_predicate_type(value, path)
    if is_dataclass(shape):
        return _load_fields(shape, _checked(value, dict, path), f"{path}." if path else "")
    if get_origin(shape) is dict:
        items = _checked(value, dict, path).items()
        return {key: _load(get_args(shape)[1], item, f"{path}.{key}") for key, item in items}
    if get_origin(shape) is tuple:
        listed = [value] if isinstance(value, str | dict) else _checked(value, list, path)
        return tuple(_load(get_args(shape)[0], item, path) for item in listed)
    return _checked(value, bool if shape is bool else str, path)


def _load_fields(shape: Any, table: dict[str, Any], path: str) -> Any:
    known = {field.name: field for field in fields(shape)}
    for key in table:
        if key not in known:
            raise Refused(f'The mapping has an unknown key "{path}{key}".{did_you_mean(key, known)}')
    for name, field in known.items():
        if name not in table and field.default is MISSING and field.default_factory is MISSING:
            raise Refused(f'The mapping lacks "{path}{name}".')
    return shape(**{key: _load(known[key].type, value, path + key) for key, value in table.items()})


def _load_predicate_type(value: Any, path: str) -> tuple[ValueType, bool]:
    table = value if isinstance(value, dict) else {"type": value}
    if unknown := table.keys() - {"type", "many"}:
        raise Refused(f'The mapping has an unknown key "{path}.{min(unknown)}".')
    if table.get("type") not in list(ValueType):
        raise Refused(f'In the mapping, "{path}" must be one of these types: {", ".join(ValueType)}.')
    return ValueType(table["type"]), _checked(table.get("many", False), bool, f"{path}.many")


def _checked(value: Any, expected: type, path: str) -> Any:
    if not isinstance(value, expected):
        raise Refused(f'In the mapping, "{path}" must be {_TYPE_WORDS[expected]}.')
    return value


def _dump(value: Any) -> Any:
    if is_dataclass(value):
        stated = [field.name for field in fields(value) if getattr(value, field.name) not in (field.default, {})]
        return {name: _dump(getattr(value, name)) for name in stated}
    if isinstance(value, dict):
        return {key: _dump(item) for key, item in value.items()}
    if isinstance(value, tuple) and value and isinstance(value[-1], bool):
        return {"type": str(value[0]), "many": True} if value[1] else str(value[0])
    return [_dump(item) for item in value] if isinstance(value, tuple) else value
