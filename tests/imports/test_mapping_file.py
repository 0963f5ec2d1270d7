import re
from pathlib import Path

import pytest

from gate.errors import Refused
from imports.mapping import CLAIM_ROWS, read_mapping, write_mapping

START = 'kind = "account"\nkey = "Id"\n'
COLUMNS = '[columns]\nName = "name"\n'


def test_a_mapping_survives_being_written_and_read():
    mapping = read_mapping(
        f'{START}snapshot = true\nblank = []\ndecimal = ","\n{COLUMNS}"Say \\"x\\"" = "tags"\n'
        '[predicates]\nsector = "text"\ntags = { type = "text", many = true }\n[aliases]\nId = "Key"\n'
    )
    assert mapping.predicates == {"sector": ("text", False), "tags": ("text", True)}
    assert read_mapping(write_mapping(mapping)) == mapping


def test_claim_rows_need_no_more_than_their_shape():
    assert read_mapping('shape = "claims"') == CLAIM_ROWS


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("kind = ", "not valid TOML"),
        (f"{START}snapshto = true\n{COLUMNS}", 'unknown key "snapshto". Did you mean "snapshot"'),
        (f'{START}snapshot = "yes"\n{COLUMNS}', '"snapshot" must be true or false'),
        (f'kind = "company"\nkey = "Id"\n{COLUMNS}', "kind must be"),
        (f'kind = "account"\n{COLUMNS}', "key must name"),
        (START, "maps no column"),
        (f'{START}zone = "Mars/Base"\n{COLUMNS}', "not a time zone"),
        (f'{START}date_order = "dmy"\n{COLUMNS}', "date_order must be"),
        (f'{START}prefix = "My CRM"\n{COLUMNS}', "prefix"),
        (f'{START}{COLUMNS}[predicates]\nsector = "string"', "predicates.sector"),
        (f'{START}{COLUMNS}[match]\nName = "name"', 'match for "Name"'),
        (f'{START}{COLUMNS}[account]\nkey = "Company"', "goes with"),
        (f'{START}{COLUMNS}[[filters]]\ncolumn = "Status"', "only or without"),
        (f'{START}[[rollups]]\ntake = "count"', 'lacks "rollups.predicate"'),
        (f'{START}[[rollups]]\npredicate = "arr"\ntake = "arr"\ncolumn = "Amount"', "interval or every"),
        (f'{START}shape = "history"\npredicate = "Field"\nvalue = "New"', "needs valid_from"),
    ],
)
def test_a_wrong_mapping_is_refused_by_name(text, cause):
    with pytest.raises(Refused, match=cause):
        read_mapping(text)


def test_the_examples_of_the_manual_are_valid():
    manual = (Path(__file__).parents[2] / "docs" / "files.md").read_text(encoding="utf-8")
    examples = re.findall(r"```toml\n(.*?)```", manual, re.DOTALL)
    assert [read_mapping(example).shape for example in examples] == ["wide", "wide", "history"]
