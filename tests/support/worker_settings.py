"""The settings of the `worker` fixture's process, which shares the test's home."""

import os

from claimbook.settings import *  # noqa: F403
from claimbook.settings import DATABASES

DATABASES["default"]["NAME"] = os.environ["TEST_DATABASE_NAME"]
MEDIA_ROOT = os.environ["TEST_MEDIA_ROOT"]
