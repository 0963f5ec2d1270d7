"""The installation under test, with clients that note every answer and expect servers to be away."""

import re
import time
from contextlib import suppress

import psycopg
import requests

from tests.soak.journal import SURNAME_PATTERN, Journal, surnames_in
from tests.support.installation import Installation, browser_session, sign_in
from tests.support.tables import matches_in_tables
from tests.support.waiting import wait_for

PASSWORD = "a long soak in cold water"
PATIENCE = 300  # seconds


class Site(Installation):
    def __init__(self, folder):
        self.folder = folder
        (temporary := folder / "tmp").mkdir()
        super().__init__(
            folder / "home", CLAIMBOOK_THROWAWAY="0", CLAIMBOOK_EMBEDDING_MODEL="off", TMPDIR=str(temporary)
        )
        self.journal = Journal()

    def open(self):
        self.start()
        self.officer = self.token("priya", "privacy", "agent")
        self.run("adduser", "dana", "--role=agent", "--password-stdin", input=PASSWORD)

    def noted(self, path, send):
        """The reply to `send()`, or None where the server was away, so that the outcome is not known."""
        hidden, reply = set(self.journal.approved), None
        with suppress(requests.ConnectionError, requests.exceptions.ChunkedEncodingError):
            reply = send()
        route = re.sub(r"/[0-9a-f-]*\d[0-9a-f-]*(?=/|$)", "/ID", path.partition("?")[0])
        self.journal.answers.append((route, None if reply is None else reply.status_code))
        if reply is None or reply.status_code >= 500:
            time.sleep(0.3)
            return None
        self.journal.shown += [(surname, path) for surname in surnames_in(reply.content) & hidden]
        return reply

    def call(self, path, body=None, **options):
        return self.noted(path, lambda: self.api(self.officer, path, body, **options))

    def insist(self, path, body=None):
        return wait_for(lambda: [r] if (r := self.call(path, body)) is not None else None, seconds=PATIENCE)[0]

    def sign_in(self):
        session = browser_session()
        return session if self.noted("/sign-in/", lambda: sign_in(session, self.url, "dana", PASSWORD)) else None

    def sql(self, statement, *params):
        def run(connection):
            connection.execute("SET session_replication_role = replica")  # sabotage has to pass the triggers
            cursor = connection.execute(statement, params or None)
            return cursor.fetchall() if cursor.description is not None else []

        return self._once_it_answers(run)

    def _once_it_answers(self, use):
        def attempt():
            with suppress(psycopg.OperationalError), self.connect() as connection:
                return [use(connection)]

        return wait_for(attempt, seconds=PATIENCE)[0]

    def surnames_in_tables(self):
        """Each surname with a table that holds it."""
        return self._once_it_answers(lambda connection: matches_in_tables(connection, SURNAME_PATTERN))

    def surnames_in_files(self):
        """Likewise for every byte of the home, the log and the temporary folder."""
        found = set()
        for path in self.folder.rglob("*"):
            with suppress(FileNotFoundError):
                if path.is_file():
                    found |= {(name, str(path.relative_to(self.folder))) for name in surnames_in(path.read_bytes())}
        return found
