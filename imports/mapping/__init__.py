"""Turns the rows of a table into what they say about subjects.

    mapping = read_mapping(toml_text)            # CLAIM_ROWS without one; write_mapping is the reverse
    table = open_table(path, name, mapping.headers())
    plan = bind(mapping, table, types, zone, currency, region)     # may raise Refused, or its subclass Question
    for record in plan.records(on_bad_row):
        parts, problems = plan.convert(record)

`types` is {predicate: (ValueType, many)}. The plan adds those of `mapping.predicates`, which the caller creates.

Reading is cheap and converting is separate, so that an unchanged row costs only a digest:

- A record is (row number, tuple of raw cells), after filters and roll-ups. Equal cells under an equal
  `plan.fingerprint` convert equally.
- `plan.keys(record)` is the key of each subject on the row, or None where it is blank or bad.
- `plan.convert(record)` is a `Part` for each subject with a good key, and each `Problem(column, cause)`.
  A bad cell is in `part.unread` and not in `part.cells`: it is no blank, and must end nothing.
- A blank is (predicate, None). It is a claim of nothing only if `plan.blank_ends`.
- A row that gives no record goes to `on_bad_row`. `plan.keys_of_bad_row` is a best guess at whom it was about;
  where that is empty, nobody can tell who is missing from a full export.
- `plan.progress` runs from 0 to 1. After a pass, `plan.tally.rows` = good + skipped + bad + filtered.

A `WidePlan` can also be converted a column at a time, with no objects made for a row. Each of `plan.subjects` has
a `key`, `columns`, `hints` and `details`, all of them `Column`s, and `map(column.convert, cells at column.position)`
never raises. A value column gives a Value, a list of Values, None for a blank, or a Problem.

`propose_mapping(table, types)` makes the first draft of a mapping.
"""

from imports.mapping.binding import bind
from imports.mapping.cells import Column, Problem, Types
from imports.mapping.hints import Hint
from imports.mapping.model import CLAIM_ROWS, Filter, Mapping, Rollup, Subject
from imports.mapping.plan import Converted, Part, Plan, Record
from imports.mapping.proposal import Proposal, propose_mapping
from imports.mapping.spellings import Question
from imports.mapping.toml_file import read_mapping, write_mapping
from imports.mapping.wide import WidePlan

__all__ = [
    "CLAIM_ROWS",
    "Column",
    "Converted",
    "Filter",
    "Hint",
    "Mapping",
    "Part",
    "Plan",
    "Problem",
    "Proposal",
    "Question",
    "Record",
    "Rollup",
    "Subject",
    "Types",
    "WidePlan",
    "bind",
    "propose_mapping",
    "read_mapping",
    "write_mapping",
]
