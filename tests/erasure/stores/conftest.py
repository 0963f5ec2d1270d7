import pytest

from erasure.stores.configuring import save_store
from erasure.stores.models import Store
from tests.support import s3
from tests.support.webhook import SECRET, other_system  # noqa: F401


@pytest.fixture
def add_bucket(admin, s3_server, bucket):
    def add(bucket=bucket, **changes):
        settings = {"name": "Archive", "url": s3_server.endpoint, "region": s3.REGION, "bucket": bucket}
        settings |= {"prefixes": ["people/{email}/"], "access_key": s3.ACCESS_KEY, "secret": s3.SECRET_KEY}
        return save_store(store=Store(kind="bucket"), by=admin, **settings | changes)

    return add


@pytest.fixture
def webhook(admin, other_system):  # noqa: F811
    return save_store(store=Store(kind="webhook"), by=admin, name="Helpdesk", url=other_system.url, secret=SECRET)


@pytest.fixture
def manual(admin):
    return save_store(store=Store(kind="manual"), by=admin, name="Paper files", instructions="Ask the front desk.")
