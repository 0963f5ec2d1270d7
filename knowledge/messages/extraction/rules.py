"""Extraction without a language model. It reads English, and would rather miss a fact than propose a wrong one."""

from collections.abc import Collection, Iterator
from datetime import date

from claims.built_in import BuiltIn
from knowledge.messages.extraction import people, terms
from knowledge.messages.extraction.findings import Finding
from knowledge.messages.extraction.sentences import clauses_of, sentences_in


def found_by_rules(text: str, *, author: str, said_on: date, plans: Collection[str] = ()) -> Iterator[Finding]:
    """`author` is a name, and `plans` are the installation's own names for its plans."""
    if signed := people.signed_title(text, author):
        yield Finding(BuiltIn.TITLE, *signed)
    for sentence in sentences_in(text):
        for clause in clauses_of(sentence):
            values = {
                BuiltIn.RENEWAL_DATE: terms.renewal_date(clause, said_on, sentence),
                BuiltIn.SEATS: terms.seats(clause),
                BuiltIn.PLAN: terms.plan(clause, plans),
                BuiltIn.ARR: terms.yearly_amount(clause),
                BuiltIn.PROMISE: people.promise(clause, said_on, author),
            }
            yield from (Finding(field, value, sentence) for field, value in values.items() if value)
            if name := people.champion(clause):
                yield Finding(BuiltIn.CHAMPION, "", sentence, name)
            for name, title in people.titles(clause):
                yield Finding(BuiltIn.TITLE, title, sentence, "" if name == author else name)
