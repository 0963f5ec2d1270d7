"""Precision and recall of extraction on a model-labelled set: `python -m benchmarks.extraction held_out`."""

import argparse
import os
from collections import Counter
from datetime import date
from pathlib import Path

import django

LABELLED = Path(__file__).parent.parent / "tests/knowledge/messages/labelled"
SENT_ON = date(2026, 3, 10)


def labelled(name):
    """Each message's author, text and labels."""
    for entry in ("\n" + (LABELLED / f"{name}.txt").read_text()).split("\n== ")[1:]:
        author, _, rest = entry.partition("\n")
        text, *labels = rest.strip().split("\n=> ")
        yield author, text, [tuple(label.split(": ", 1)) for label in labels]


def findings(author, text, with_model):
    """Each with the name of its part's author."""
    from knowledge.language_model import send
    from knowledge.messages.extraction.model import Said, found_by_model
    from knowledge.messages.extraction.rules import found_by_rules
    from knowledge.messages.reading.drafts import Voice
    from knowledge.messages.reading.quoting import words_in

    parts = [Said(words.voice.name, SENT_ON, words.text) for words in words_in(text, Voice(author))]
    if with_model:
        return [(parts[index].author, finding) for index, finding in found_by_model(parts, send)]
    return [
        (part.author, one) for part in parts for one in found_by_rules(part.text, author=part.author, said_on=SENT_ON)
    ]


def agrees(author, finding, field, label):
    from claims.promises import read_promise
    from claims.values import parse_value
    from gate.errors import Refused

    if finding.field.name.lower() != field:
        return False
    if field == "promise":
        words, _, due = label.partition(" | ")
        return words in finding.quote and str(read_promise(finding.value).due or "") == due
    if field == "champion":
        return finding.name == label
    if field == "title":
        return f"{finding.name or author} | {finding.value}" == label
    kind = {"arr": "money", "seats": "number", "renewal_date": "date", "plan": "text"}[field]
    try:
        return parse_value(kind, finding.value).fact == parse_value(kind, label).fact
    except Refused:
        return False


def score(name, with_model=False):
    """Counts by field and outcome, and a line for each mistake. A wrong value is both a wrong proposal and a miss."""
    counts, mistakes = Counter(), []
    for author, text, labels in labelled(name):
        for writer, finding in findings(author, text, with_model):
            label = next((label for label in labels if agrees(writer, finding, *label)), None)
            counts[finding.field.name.lower(), "right" if label else "wrong"] += 1
            if label:
                labels.remove(label)
            else:
                mistakes.append(
                    f"wrong  {finding.field.name.lower()}: {finding.name} {finding.value} <- {finding.quote}"
                )
        counts.update((field, "missed") for field, _ in labels)
        mistakes += [f"missed {field}: {label} <- {text[:100]!r}" for field, label in labels]
    return counts, mistakes


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("set", nargs="?", default="held_out", choices=["tuning", "held_out"])
    parser.add_argument("--mistakes", action="store_true", help="list them")
    parser.add_argument("--model", action="store_true", help="measure the configured language model, not the rules")
    options = parser.parse_args()
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "claimbook.settings")
    django.setup()
    counts, mistakes = score(options.set, options.model)
    fields = sorted({field for field, _ in counts})
    print(f"{'':14}{'right':>6}{'wrong':>6}{'missed':>7}{'precision':>10}{'recall':>7}")
    for name, among in [*((field, [field]) for field in fields), ("all", fields)]:
        right, wrong, missed = (sum(counts[field, kind] for field in among) for kind in ("right", "wrong", "missed"))
        precision, recall = right / max(right + wrong, 1), right / max(right + missed, 1)
        print(f"{name:14}{right:6}{wrong:6}{missed:7}{precision:10.0%}{recall:7.0%}")
    if options.mistakes:
        print(*mistakes, sep="\n")


if __name__ == "__main__":
    main()
