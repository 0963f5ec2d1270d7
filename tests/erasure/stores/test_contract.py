"""One contract for every kind of store: it erases and can tell, or it declines from both calls."""

import uuid
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

import pytest

from erasure.stores.connectors import connector_of
from erasure.stores.contract import ErasureNotSupported, IncompleteErasure, Person, StoreFailed
from erasure.stores.models import Store
from gate.terms import Term

ANA, LOOKALIKES = "ana@acme.example", ["ana@acme.example.org", "jo.ana@acme.example"]
PERSON = Person(uuid.uuid4(), (Term("email", ANA), Term("key", "person:ana"), Term("name", "ana jennings")))


class Rig(NamedTuple):
    store: Store
    plant: Callable[[str], object]
    held: Callable[[], list[str]]  # the address of each thing in it, seen without the product
    can_erase: bool = True


def bucket_rig(request, *, versioned=True, locked=False):
    server, add_bucket = request.getfixturevalue("s3_server"), request.getfixturevalue("add_bucket")
    bucket = server.new_bucket(versioned=versioned, locked=locked)
    until = datetime.now(UTC) + timedelta(days=1)
    lock = {"ObjectLockMode": "COMPLIANCE", "ObjectLockRetainUntilDate": until} if locked else {}
    return Rig(
        add_bucket(bucket),
        lambda address: server.client.put_object(Bucket=bucket, Key=f"people/{address}/cv", Body=b"cv", **lock),
        lambda: [key.split("/")[1] for key in server.versions(bucket)],
        not locked,
    )


def webhook_rig(request, *, declines=None):
    system = request.getfixturevalue("other_system")
    system.declines = declines
    return Rig(
        request.getfixturevalue("webhook"),
        lambda address: system.addresses.append(address),
        lambda: system.addresses,
        not declines,
    )


def manual_rig(request):
    drawer = []
    return Rig(request.getfixturevalue("manual"), drawer.append, lambda: drawer, can_erase=False)


RIGS = {
    "versioned bucket": bucket_rig,
    "plain bucket": lambda request: bucket_rig(request, versioned=False),
    "locked bucket": lambda request: bucket_rig(request, locked=True),
    "webhook": webhook_rig,
    "declining webhook": lambda request: webhook_rig(request, declines="Invoices are kept for ten years."),
    "manual": manual_rig,
}


@pytest.mark.parametrize("kind", RIGS)
def test_the_contract(request, kind):
    rig = RIGS[kind](request)
    for address in (ANA, *LOOKALIKES):
        rig.plant(address)
    store = connector_of(rig.store)
    assert store.test()
    if not rig.can_erase:
        for call in (store.erase, store.verify):
            with pytest.raises(ErasureNotSupported, match=r"\w+ \w+"):
                call(PERSON)
        assert sorted(rig.held()) == sorted([ANA, *LOOKALIKES])
        return
    with pytest.raises(IncompleteErasure) as left:
        store.verify(PERSON)
    assert (left.value.remaining, ANA in rig.held()) == (1, True)
    assert [store.erase(PERSON).examined for _ in range(2)] == [1, 0]
    assert "ana" not in store.verify(PERSON).detail
    assert sorted(rig.held()) == LOOKALIKES
    rig.plant(ANA)
    with pytest.raises(IncompleteErasure):
        store.verify(PERSON)


def test_more_than_a_thousand_versions_and_markers_go(s3_server, bucket, add_bucket):
    client = s3_server.client
    keys = [f"people/{ANA}/{folder}/note" for folder in range(21)]

    def write(key):
        for number in range(50):
            client.put_object(Bucket=bucket, Key=key, Body=str(number).encode())
        client.delete_object(Bucket=bucket, Key=key)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(write, keys))
    client.put_object(Bucket=bucket, Key="people/bo@acme.example/note", Body=b"control")
    assert len(s3_server.versions(bucket)) == 21 * 51 + 1
    store = connector_of(add_bucket())
    with pytest.raises(IncompleteErasure) as left:  # though an ordinary listing shows nothing
        store.verify(PERSON)
    assert left.value.remaining == store.erase(PERSON).examined == 21 * 51
    assert s3_server.versions(bucket) == ["people/bo@acme.example/note"]


def test_capitals_in_an_address_and_unfinished_uploads_are_found(s3_server, bucket, add_bucket):
    client, store = s3_server.client, connector_of(add_bucket(prefixes=["people/{email}/", "by-id/u-{key}/files/"]))
    client.create_multipart_upload(Bucket=bucket, Key=f"people/{ANA}/video")
    with pytest.raises(IncompleteErasure):
        store.verify(PERSON)
    others = ["by-id/u-ana-2/files/cv", "by-id/u-ana/invoices/1"]
    for key in ("people/Ana@Acme.example/cv", "by-id/u-ana/files/cv", *others):
        client.put_object(Bucket=bucket, Key=key, Body=b"cv")
    client.delete_object(Bucket=bucket, Key="people/Ana@Acme.example/cv")
    store.erase(PERSON)
    store.verify(PERSON)
    assert s3_server.versions(bucket) == others
    assert "Uploads" not in client.list_multipart_uploads(Bucket=bucket)


def test_a_locked_version_is_not_uncovered(request, s3_server):
    rig = bucket_rig(request, locked=True)
    rig.plant(ANA)
    s3_server.client.delete_object(Bucket=rig.store.bucket, Key=f"people/{ANA}/cv")
    with pytest.raises(ErasureNotSupported, match="Object Lock"):
        connector_of(rig.store).erase(PERSON)
    assert rig.held() == [ANA, ANA]


def test_a_key_with_a_slash_never_reaches_into_another_folder(s3_server, bucket, add_bucket):
    s3_server.client.put_object(Bucket=bucket, Key="u/ana/files/cv", Body=b"cv")
    with pytest.raises(ErasureNotSupported):
        connector_of(add_bucket(prefixes=["u/{key}/"])).erase(Person(uuid.uuid4(), (Term("key", "person:ana/files"),)))
    assert s3_server.versions(bucket) == ["u/ana/files/cv"]


@pytest.mark.parametrize("mistake", [{"bucket": "no-such-bucket"}, {"secret": "wrong"}])
def test_a_bucket_that_cannot_be_listed_is_not_empty(add_bucket, mistake):
    store = connector_of(add_bucket(**mistake))
    for call in (store.erase, store.verify, lambda person: store.test()):
        with pytest.raises(StoreFailed, match=r"NoSuchBucket|SignatureDoesNotMatch"):
            call(PERSON)


@pytest.mark.parametrize(
    ("status", "body", "said"),
    [
        (307, b"", "Redirects are not followed"),
        (500, b'{"remaining": 0}', "HTTP 500"),
        (200, b"OK", "not a JSON object"),
        (200, b"[" * 9000, "not a JSON object"),
        (200, b"{}", "no count"),
        (200, b'{"remaining": false}', "no count"),
        (200, b'{"remaining": -1}', "no count"),
        (200, b'{"remaining": 0}' + b" " * 20_000, "longer than"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_only_a_clear_answer_from_a_webhook_counts(webhook, other_system, status, body, said):
    other_system.reply = status, body
    with pytest.raises(StoreFailed, match=said):
        connector_of(webhook).verify(PERSON)
    assert len(other_system.calls) == 1


def test_a_webhook_can_tell_a_wrong_signature(webhook):
    webhook.secret = "another secret"
    with pytest.raises(StoreFailed, match="401"):
        connector_of(webhook).test()


def test_a_reason_loses_the_person(webhook, other_system):
    other_system.declines = f"Ana Jennings ({ANA}) owes\0us"
    with pytest.raises(ErasureNotSupported, match=r"^It says: \[removed\] \(\[removed\]\) owes us$"):
        connector_of(webhook).erase(PERSON)
