"""Turns what a CRM calls an account's owner into the name of one of our users."""

from access.models import User
from claims.values import Value, ValueType, parse_value
from gate.spelling import fold_text
from imports.models import OwnerAlias


def owner_names() -> dict[str, Value]:
    """Each folded username, address and alias, with its user's name."""
    users = User.objects.order_by("id").in_bulk()
    spellings = [(spelling, user.id) for user in users.values() for spelling in (user.username, user.email) if spelling]
    spellings += OwnerAlias.objects.order_by("id").values_list("alias", "user_id")
    return {fold_text(spelling): parse_value(ValueType.TEXT, str(users[user_id])) for spelling, user_id in spellings}
