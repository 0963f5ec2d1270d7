"""Log lines without personal data. An exception's message may quote a value, so only its type and place are kept."""

import copy
import logging
import traceback
from typing import Any

from django.http import HttpRequest


class ValuelessFormatter(logging.Formatter):
    def __init__(self) -> None:
        super().__init__("%(asctime)s %(levelname)s %(name)s: %(message)s")

    def format(self, record: logging.LogRecord) -> str:
        record = copy.copy(record)
        record.exc_text = None  # another handler may have rendered the full message
        record.msg = _without_message(record.msg)
        if isinstance(record.args, tuple):
            record.args = tuple(_without_path(_without_message(value), record) for value in record.args)
        elif record.args and "exc" in record.args:  # Celery passes the exception already rendered
            record.args = {**record.args, "exc": "an exception"}
        return super().format(record)

    def formatException(self, ei: Any) -> str:
        reports, seen, error = [], set(), ei[1]
        while error is not None and id(error) not in seen:
            seen.add(id(error))
            reports.append("".join(traceback.format_tb(error.__traceback__)) + _without_message(error))
            error = error.__cause__ or error.__context__
        return "Traceback (most recent call last):\n" + "\nwhich led to\n".join(reversed(reports))


def _without_path(value: Any, record: logging.LogRecord) -> Any:
    """A path may be a one-time link, or anything that somebody typed. Its route says as much about a failure."""
    request = getattr(record, "request", None)
    if isinstance(request, HttpRequest) and value == request.path:
        match = request.resolver_match
        return f"/{match.route}" if match else "(no route yet)"
    return value


def _without_message(value: Any) -> Any:
    if not isinstance(value, BaseException):
        return value
    name = f"{type(value).__module__}.{type(value).__qualname__}"
    sqlstate = getattr(value, "sqlstate", None)
    return f"{name} (SQLSTATE {sqlstate})" if sqlstate else name
