"""A MariaDB table with system versioning and an application-time period, loaded by LOAD DATA."""

import os
from datetime import UTC, datetime
from tempfile import NamedTemporaryFile

import MySQLdb

from benchmarks.peers import facts_in, print_read_time, run_step

database = MySQLdb.connect(unix_socket=os.environ["PEER_SOCKET"], user="root", local_infile=True)
cursor = database.cursor()
_READ = """
    SELECT predicate, value FROM peer.fact FOR SYSTEM_TIME AS OF TIMESTAMP %s
    WHERE subject = %s AND valid_from <= %s AND valid_to > %s
"""


def create() -> None:
    cursor.execute("CREATE OR REPLACE DATABASE peer CHARACTER SET utf8mb4 COLLATE utf8mb4_bin")
    cursor.execute("""
        CREATE TABLE peer.fact (
            id BIGINT AUTO_INCREMENT PRIMARY KEY, subject VARCHAR(40), predicate VARCHAR(40), value VARCHAR(255),
            valid_from DATETIME(6) DEFAULT '2025-01-01', valid_to DATETIME(6) DEFAULT '9999-01-01',
            PERIOD FOR valid (valid_from, valid_to), KEY (subject)
        ) WITH SYSTEM VERSIONING""")


def load(path: str) -> None:
    with NamedTemporaryFile("w") as rows:
        rows.writelines(f"{subject}\t{predicate}\t{value}\n" for subject, predicate, value in facts_in(path))
        rows.flush()
        cursor.execute("LOAD DATA LOCAL INFILE %s INTO TABLE peer.fact (subject, predicate, value)", [rows.name])
    database.commit()


def sync(path: str) -> None:
    """Two statements for all the changes, which beats an UPDATE FOR PORTION OF for each."""
    cursor.execute("SELECT subject, predicate, id, value FROM peer.fact WHERE valid_to = '9999-01-01'")
    stored = {(subject, predicate): (id, value) for subject, predicate, id, value in cursor}
    changed = [(s, p, v, "2025-01-02") for s, p, v in facts_in(path) if stored[s, p][1] != v]
    cursor.execute(
        "UPDATE peer.fact SET valid_to = '2025-01-02' WHERE id IN %s", [[stored[it[:2]][0] for it in changed]]
    )
    cursor.executemany("INSERT INTO peer.fact (subject, predicate, value, valid_from) VALUES (%s, %s, %s, %s)", changed)
    database.commit()


def read(path: str) -> None:
    now = datetime.now(UTC).replace(tzinfo=None)
    cursor.execute("SET time_zone = '+00:00'")

    def facts_of(subject: str) -> tuple:
        cursor.execute(_READ, [now, subject, now, now])
        return cursor.fetchall()

    print_read_time(path, facts_of)


run_step(globals())
