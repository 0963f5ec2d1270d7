"""The four roles. A user may hold several, and none implies another."""

from django.db import models


class Role(models.TextChoices):
    AGENT = "agent", "Agent"
    PRIVACY = "privacy", "Privacy officer"
    AUDITOR = "auditor", "Auditor"
    ADMIN = "admin", "Admin"


DUTIES = {
    Role.AGENT: "Records and corrects facts, imports data and files erasure requests.",
    Role.PRIVACY: "Approves erasures and sends their receipts.",
    Role.AUDITOR: "Reads any date and the audit log, and changes nothing.",
    Role.ADMIN: "Manages users, fields and settings.",
}
