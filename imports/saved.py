"""Chooses the mapping for a file that is imported from the command line."""

from pathlib import Path

from gate.errors import Refused
from imports.mapping import CLAIM_ROWS, Mapping, read_mapping


def mapping_for(path: Path, *, source: str, toml: Path | None) -> Mapping:
    if toml is None:
        return CLAIM_ROWS
    try:
        return read_mapping(toml.read_text(encoding="utf-8-sig"))
    except UnicodeDecodeError:
        raise Refused(f"{toml.name} is not UTF-8 text, as TOML must be.") from None
