"""A fictional customer-success team, with two years of history that ends today."""

import secrets

from django.db import transaction

from access.installation import change_installation, pinned_installation
from access.models import User
from access.users import add_user
from claimbook.demo.cast import STAFF
from claimbook.demo.documents import add_documents
from claimbook.demo.exports import import_exports
from claimbook.demo.history import write_history
from claimbook.demo.messages import add_messages
from claimbook.demo.privacy import file_requests
from claimbook.demo.script import Script
from claimbook.demo.stories import tell_stories
from claimbook.demo.work import leave_work_open
from gate.screen import current_screen
from knowledge.messages.extraction.running import extract_waiting


def load_demo() -> list[tuple[str, str, str]]:
    """Load what is missing, and give each user a new password. Returns their roles, usernames and passwords."""
    current_screen()  # makes the ledger, which no rollback could take back
    if not User.objects.exists():
        _load_customers()
    file_requests()
    extract_waiting()
    logins = []
    for username, _, role in STAFF:
        user, password = User.objects.get(username=username), secrets.token_urlsafe(9)
        user.set_password(password)
        user.save(update_fields=["password"])
        logins.append((role.value, username, password))
    return logins


@transaction.atomic
def _load_customers() -> None:
    for username, name, role in STAFF:
        add_user(username=username, name=name, email=f"{username}@lanternworks.example", roles=[role], by=None)
    script = Script()
    change_installation(by=None, organisation="Lanternworks", started_at=script.day(-735))
    with pinned_installation():
        write_history(script)
        tell_stories(script)
        leave_work_open(script)
        script.play()
        import_exports(script)
        add_documents(script)
        add_messages(script)
