from erasure.stores.models import Statement, Store
from gate.personal_data import OwnRecords, Personal

_SETTINGS = ["name", "url", "bucket", "region", "access_key", "prefixes", "instructions"]

DECLARED = [
    OwnRecords(Store, "The settings of an outside store", _SETTINGS),
    Personal(Statement, label="Privacy requests", redact=["text"]),
]
