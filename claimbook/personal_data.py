from claimbook.models import SharedSettings
from gate.personal_data import Impersonal

DECLARED = [Impersonal(SharedSettings, "Digests of the hosts' settings.")]
