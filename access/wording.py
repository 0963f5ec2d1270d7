"""Audit entries in words. An action named `noun.verbed`, such as "fact.ended", reads well without a line here."""

from collections.abc import Mapping
from datetime import datetime

from access.models import AuditEntry, User
from ui.dates import moment

# What the actor did. A last word in brackets leads to the subject, and is dropped for an entry without one.
DEEDS = {
    "action.finished": "marked an action as done [for]",
    "audit_log.exported": "exported the audit log",
    "backup.declared_destroyed": "recorded that a backup was destroyed",
    "backup.deleted": "deleted an expired backup",
    "claims.recorded": "recorded claims [about]",
    "erasure.extended": "extended the due date of an erasure [for]",
    "erasure.attested": "attested an erasure in an outside store",
    "erasure.copy_retained": "recorded an outside store as a retained copy",
    "erasure.identifiers_viewed": "viewed whom to erase in an outside store",
    "erasure.held": "put an erasure on hold [for]",
    "erasure.identity_checked": "recorded the identity check of an erasure [for]",
    "erasure.incomplete": "found an erasure incomplete [for]",
    "erasure.name_kept": "kept a name on an erasure request",
    "erasure.purged": "deleted the data of an erasure",
    "erasure.recipient_added": "added a recipient to notify of an erasure",
    "erasure.recipient_notified": "notified a recipient of an erasure",
    "erasure.released": "released the hold on an erasure [for]",
    "erasure.replied": "told the person the outcome of their request",
    "erasure.restriction_lifted": "lifted a restriction [on]",
    "erasure.reviewed": "looked at the reach of an erasure [for]",
    "erasure.scrub_asked": "asked for storage to be scrubbed",
    "erasure.searched": "searched for a receipt",
    "erasure.tombstones_lifted": "allowed an erased person to be recorded again",
    "evidence.downloaded": "downloaded an evidence pack [of]",
    "export.downloaded": "exported a list",
    "fact.settled": "settled a contest [on]",
    "import.bad_rows_exported": "exported the bad rows of an import",
    "handoff.account_removed": "withdrew the handoff [of]",
    "handoff.contests_carried": "carried contests over in a handoff [of]",
    "handoff.item_ticked": "ticked a step of a handoff's checklist",
    "handoff.item_unticked": "unticked a step of a handoff's checklist",
    "handoff.withdrawn": "withdrew a handoff",
    "import.batch_stored": "stored a batch of an import",
    "import.confirmed": "let an import end over a fifth of a source's facts",
    "import.undone": "undid an import",
    "installation.changed": "changed the installation's settings",
    "log.restored": "restored a backup, which began a new segment of this log",
    "message.linked": "linked a message [to]",
    "owner.matched": "said that a source's name for an owner means {user}",
    "person.exported": "exported all data held [on]",
    "person.viewed": "viewed the record [of]",
    "question.answered": "asked a question [about]",
    "record.exported": "exported the facts [of]",
    "subject.kept_apart": "said that a suggested duplicate is not one [of]",
    "subject.merged": "merged a duplicate [into]",
    "subject.unmerged": "undid a merge [into]",
    "token.created": "created an API token for {user}",
    "token.revoked": "revoked an API token of {user}",
    "upload.received": "uploaded a file",
    "user.added": "added the user {user}",
    "user.changed": "changed the user {user}",
    "user.deactivated": "deactivated {user}",
    "user.identity_linked": "linked their single sign-on identity",
    "user.link_issued": "issued a password link for {user}",
    "user.password_changed": "changed their password",
    "user.password_chosen": "chose a password through a link",
    "user.reactivated": "reactivated {user}",
    "user.recovery_codes_renewed": "renewed their recovery codes",
    "user.sign_in_failed": "failed to sign in as {user}",
    "user.sign_in_reset": "reset two-factor and single sign-on for {user}",
    "user.signed_in": "signed in",
    "user.signed_out": "signed out",
    "user.two_factor_off": "turned two-factor sign-in off",
    "user.two_factor_on": "turned two-factor sign-in on",
}
_PLAIN_WORDS = {"predicate": "field", "at": "true on", "known_at": "as known on"}


def wording_of(entry: AuditEntry, users: Mapping[int, User]) -> tuple[str, str]:
    """Who, and what they did."""
    deed, _, joiner = (DEEDS.get(entry.action) or _derived_deed(entry.action)).partition(" [")
    deed = deed.format(user=users.get(entry.ids.get("user"), "an unknown user"))
    if entry.subject_id:
        deed += f" {joiner.removesuffix(']') or 'for'}"
    nobody = "Someone" if entry.action == "user.sign_in_failed" else "The system"
    return str(users.get(entry.by_id or 0, nobody)), deed


def details_of(entry: AuditEntry, labels: Mapping[str, Mapping[int, str]]) -> list[str]:
    details: list[str] = []
    for name, value in entry.ids.items():
        if name == "user" or not value:
            continue
        label = _plain(name.removesuffix("_id"))
        if known := labels.get(name, {}).get(value):
            details.insert(0, known)
        else:
            details.append(label if value is True else f"{label} {_shown(value)}")
    return details


def action_label(action: str) -> str:
    return " ".join(_plain(part) for part in action.split(".")).capitalize()


def _derived_deed(action: str) -> str:
    """So "fact.ended" is "ended a fact", and "knowledge.settings_changed" is "changed knowledge settings"."""
    noun, _, rest = action.partition(".")
    *part, verb = rest.split("_")
    thing = " ".join([_plain(noun), *part])
    article = "" if thing.endswith("s") else "an " if thing[0] in "aeio" else "a "
    return f"{verb} {article}{thing}".strip()


def _plain(name: str) -> str:
    return _PLAIN_WORDS.get(name, name.replace("_", " "))


def _shown(value: int | str) -> str:
    if isinstance(value, int):
        return str(value)
    return moment(datetime.fromisoformat(value)) if ":" in value else value[:8]
