"""The limit: COPY into one table with one index, and no history at all."""

import os

import psycopg

from benchmarks.peers import facts_in, run_step

database = psycopg.connect(
    host=os.environ["PEER_SOCKET"], dbname=os.environ["PEER_DATABASE"], user="claimbook", port=5432
)


def create() -> None:
    database.execute("CREATE TABLE fact (subject text, predicate text, value text); CREATE INDEX ON fact (subject)")
    database.commit()


def load(path: str) -> None:
    with database.cursor().copy("COPY fact FROM STDIN") as rows:
        for fact in facts_in(path):
            rows.write_row(fact)
    database.commit()


run_step(globals())
