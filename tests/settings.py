"""The product's settings, in a throwaway home that belongs to this test process alone."""

import atexit
import os
import shutil
import tempfile

# Tests never touch the servers or folders of a real installation.
for variable in list(os.environ):
    if variable in {"DATABASE_URL", "CELERY_BROKER_URL", "CACHE_URL", "EMAIL_URL"} or (
        variable.startswith("CLAIMBOOK_") and variable not in {"CLAIMBOOK_PROGRAMS", "CLAIMBOOK_CONDA_CHANNEL"}
    ):
        del os.environ[variable]
os.environ["CLAIMBOOK_THROWAWAY"] = "1"
os.environ["CLAIMBOOK_HOME"] = tempfile.mkdtemp(prefix="claimbook-test-")
atexit.register(shutil.rmtree, os.environ["CLAIMBOOK_HOME"], ignore_errors=True)

from claimbook.settings import *  # noqa: E402, F403

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
WHITENOISE_AUTOREFRESH = True  # else every test client lists all static files first
WARN_WITHOUT_WORKER = False  # most tests start none
