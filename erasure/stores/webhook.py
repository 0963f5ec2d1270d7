"""Another system of the team's, asked over signed HTTP calls. docs/outside-stores.md gives the protocol."""

import hmac
import json
import time
from typing import Any

import httpx

from erasure.stores.contract import ErasureNotSupported, IncompleteErasure, Outcome, Person, StoreFailed
from erasure.stores.models import Store
from gate.terms import Search

TIMEOUT = 15.0  # seconds
LARGEST_REPLY = 16 * 1024
LONGEST_REASON = 200
_LARGEST_COUNT = 2**53


class Webhook:
    def __init__(self, store: Store) -> None:
        self._url, self._secret = store.url, store.secret.encode()

    def erase(self, person: Person) -> Outcome:
        return Outcome(self._count("erase", "erased", person), "The system reports that it has erased.")

    def verify(self, person: Person) -> Outcome:
        if remaining := self._count("verify", "remaining", person):
            raise IncompleteErasure("The system reports that it still holds some.", remaining=remaining)
        return Outcome(len(person.identifiers), "The system looked again, and reports that nothing remains.")

    def test(self) -> str:
        if self._call({"action": "test"}).get("ok") is not True:
            raise StoreFailed('It answered, but not with {"ok": true}.')
        return "The system answered a signed test call."

    def _count(self, action: str, field: str, person: Person) -> int:
        if not person.identifiers:  # An empty filter means "everyone" to too many programs.
            raise ErasureNotSupported("The person has no identifier of their own to send.")
        identifiers = [{"kind": term.kind, "value": term.text} for term in person.identifiers]
        reply = self._call({"action": action, "request": str(person.request), "identifiers": identifiers})
        if isinstance(reason := reply.get("declined"), str):
            printable = "".join(character if character.isprintable() else " " for character in reason)
            raise ErasureNotSupported(f"It says: {Search(person.identifiers).redact(printable)[:LONGEST_REASON]}")
        if type(count := reply.get(field)) is not int or not 0 <= count < _LARGEST_COUNT:
            raise StoreFailed(f"Its answer has no count named “{field}”.")
        return count

    def _call(self, message: dict[str, Any]) -> dict[str, Any]:
        body, timestamp = json.dumps(message).encode(), str(int(time.time()))
        headers = {
            "Content-Type": "application/json",
            "Accept-Encoding": "identity",
            "Claimbook-Timestamp": timestamp,
            "Claimbook-Signature": hmac.digest(self._secret, f"{timestamp}.".encode() + body, "sha256").hex(),
        }
        try:
            reply = json.loads(self._post(body, headers))
        except httpx.TimeoutException as error:
            raise StoreFailed(f"It did not answer within {TIMEOUT:g} seconds.") from error
        except httpx.HTTPError as error:
            raise StoreFailed(f"It could not be reached ({type(error).__name__}).") from error
        except (ValueError, RecursionError):
            reply = None
        if not isinstance(reply, dict):
            raise StoreFailed("Its answer is not a JSON object.")
        return reply

    def _post(self, body: bytes, headers: dict[str, str]) -> bytes:
        deadline, content = time.monotonic() + TIMEOUT, b""
        # Plain HTTP is for loopback only, and must not go out through a proxy.
        client = httpx.Client(timeout=TIMEOUT, follow_redirects=False, trust_env=self._url.startswith("https:"))
        with client, client.stream("POST", self._url, content=body, headers=headers) as response:
            if response.status_code != 200:
                redirect = " Redirects are not followed." * response.is_redirect
                raise StoreFailed(f"It answered with HTTP {response.status_code}.{redirect}")
            for chunk in response.iter_raw():
                if len(content := content + chunk) > LARGEST_REPLY:
                    raise StoreFailed(f"Its answer is longer than {LARGEST_REPLY:,} bytes.")
                if time.monotonic() > deadline:
                    raise httpx.ReadTimeout("The answer trickles.")
        return content
