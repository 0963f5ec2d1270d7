"""Basecamp's open-source policies (CC BY 4.0), loaded as dated documents, and how well questions find them."""

import csv
from pathlib import Path

from claims.reading import Moment
from knowledge.answers.asking import ask
from knowledge.documents.publishing import add_version
from tests.facts import when

FOLDER = Path(__file__).parents[3] / "shared/data/basecamp-policies"


def rows_of(path):
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


def load_policies():
    """Returns the manifest's row for each (key, revision)."""
    versions = {}
    for row in rows_of(FOLDER / "manifest.csv"):
        text = (FOLDER / row["file"]).read_text()
        revision = add_version(key=row["policy"], title="", text=text, valid_from=when(row["landed_on"]), by=None)
        versions[row["policy"], revision.number] = row
    return versions


def questions(name):
    if name != "published":
        return rows_of(Path(__file__).parent / "questions" / f"{name}.csv")
    return [row | {"policy": row["expected_file"].partition("/")[0]} for row in rows_of(FOLDER / "questions.csv")]


def misses(rows, versions):
    """The questions whose first citation is wrong. Fails on any citation from a version that was not in force."""
    missed = []
    for row in rows:
        citations = ask(question=row["question"], moment=Moment(when(row["as_of"])), by=None).citations
        for citation in citations:
            version = versions[citation.document, citation.revision]
            assert version["landed_on"] <= row["as_of"] < (version["replaced_or_removed_on"] or "9999"), row
        if (first := citations[0].document if citations else "") not in row["policy"].split("|"):
            missed.append((row["question"], row["as_of"], first))
    return missed
