"""Refusals that a user is meant to read. Pages, routes and commands each translate them in one place."""

DATABASE_AWAY = "The database did not answer. Try again in a moment."


class Refused(Exception):
    """The input is wrong and nothing changed. The message names the cause."""

    status = 400


class Forbidden(Refused):
    """This user may not do that."""

    status = 403


class NotFound(Refused):
    """Unknown, blocked or erased: callers must not be able to tell which."""

    status = 404


class Conflict(Refused):
    """The input is well formed, but the stored state does not allow it."""

    status = 409


class Unavailable(Refused):
    """The gate cannot tell what may be shown, so it withholds everything."""

    status = 503
