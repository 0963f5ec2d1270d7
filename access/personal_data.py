from allauth.account.models import EmailAddress
from allauth.socialaccount.models import SocialAccount
from django.contrib.sessions.backends.db import SessionStore
from django.contrib.sessions.models import Session

from access.models import AuditEntry, ChainCheck, Installation, Notice, Token, User
from gate.mentions import strings_in
from gate.personal_data import Custom, Impersonal, Item, OwnRecords, Personal, Target


def _sessions_naming(target: Target) -> list[Item]:
    """A session's contents are compressed, and may hold a message that was about to be shown."""
    sessions = Session.objects.all() if target.search.sought else []
    return [
        Item(session.pk)
        for session in sessions
        if any(target.search.mentions(text) for text in strings_in(session.get_decoded()))
    ]


def _tidy_sessions(target: Target, items: list[Item]) -> None:
    for session in Session.objects.filter(pk__in=[item.id for item in items]):
        contents = session.get_decoded().items()
        rest = {key: value for key, value in contents if not any(map(target.search.mentions, strings_in([key, value])))}
        Session.objects.filter(pk=session.pk).update(session_data=SessionStore().encode(rest))


DECLARED = [
    OwnRecords(User, "A colleague's account", ["username", "name", "email"]),
    OwnRecords(EmailAddress, "A colleague's sign-in address", ["email"]),
    OwnRecords(SocialAccount, "A colleague's single sign-on identity", ["uid", "extra_data"]),
    Impersonal("mfa_authenticator", "Encrypted secrets of colleagues' second factors."),
    *(
        Impersonal(table, "A part of allauth that is not used, so it stays empty.")
        for table in ("account_emailconfirmation", "socialaccount_socialapp", "socialaccount_socialtoken")
    ),
    OwnRecords(Installation, "The organisation's settings", ["organisation", "time_zone"]),
    Personal(Token, label="Labels of API tokens", redact=["label", "source"]),
    Personal(Notice, label="Notices to colleagues", delete_on_mention=["text", "url"]),
    Custom([Session], label="Browser sessions", reach=_sessions_naming, remove=_tidy_sessions),
    Impersonal(AuditEntry, "Ids, flags and times: `audit` refuses text."),
    Impersonal(ChainCheck, "A position and a digest."),
    *(
        Impersonal(table, "Django's own bookkeeping.")
        for table in (
            "django_migrations",
            "django_content_type",
            "auth_permission",
            "auth_group",
            "auth_group_permissions",
        )
    ),
]
