"""The mapping that a person is shown first, with what they need to check and complete it."""

from dataclasses import dataclass

from imports.mapping.cells import Types
from imports.mapping.model import Mapping
from imports.mapping.presets import draft_mapping
from imports.mapping.survey import Guess, Survey, is_mostly
from imports.tables import Table, header_key

_SAMPLES, _SAMPLE_LENGTH = 3, 80


@dataclass(frozen=True)
class Proposal:
    mapping: Mapping
    preset: str  # such as "Salesforce accounts"
    notes: tuple[str, ...]  # what was assumed
    samples: dict[str, list[str]]  # a few different values of each column, and of each field of a history
    guesses: dict[str, Guess]  # for each unmapped column, or field of a history


def propose_mapping(table: Table, types: Types) -> Proposal:
    """Maps what it recognises. It proposes new predicates only where it would otherwise have nothing to import."""
    survey = Survey(table, types)
    preset, mapping, notes = draft_mapping(survey)
    if mapping.shape == "history":
        offered, used = survey.field_values(mapping.predicate, mapping.value), list(mapping.fields)
    else:
        offered, used = survey.values if mapping.shape == "wide" else {}, mapping.headers()
    taken = set(map(header_key, used))
    unmapped = {name: values for name, values in offered.items() if header_key(name) not in taken}
    notes += tuple(
        f'"{name}" is left out, because most of its values are not of type {expected}.'
        for name, values in unmapped.items()
        if (expected := survey.expected_type(mapping.kind, name)) and not is_mostly(values, expected)
    )
    return Proposal(
        mapping=mapping,
        preset=preset,
        notes=notes,
        samples={
            name: [value[:_SAMPLE_LENGTH] for value in list(dict.fromkeys(values))[:_SAMPLES]]
            for name, values in (offered | survey.values).items()
        },
        guesses={name: survey.guess(name, values) for name, values in unmapped.items()},
    )
