"""Django's PostgreSQL backend, with a pool that recovers at once when the database restarts."""

from typing import Any

import psycopg
from django.db.backends.postgresql import base


class DatabaseWrapper(base.DatabaseWrapper):
    def get_new_connection(self, conn_params: dict[str, Any]) -> Any:
        # The pool's own check pauses longer after each dead connection, so a pool full of them times requests out.
        while True:
            connection = super().get_new_connection(conn_params)
            if not self.pool:
                return connection
            try:
                self.pool.check_connection(connection)
            except psycopg.OperationalError:
                self.pool.putconn(connection)  # which discards it
            else:
                return connection
