"""Another system on loopback that speaks the webhook protocol, as docs/outside-stores.md describes it."""

import hashlib
import hmac
import json
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

SECRET = "correct-horse-battery-staple-0123456789"


class OtherSystem(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/erasure"
        self.addresses, self.calls = [], []
        self.declines = self.reply = None  # a reason; a status and a body
        self.awake, self.forgets = threading.Event(), True
        self.awake.set()

    def answer(self, message):
        self.calls.append(message)
        if message["action"] == "test":
            return {"ok": True}
        if self.declines:
            return {"declined": self.declines}
        wanted = {one["value"] for one in message["identifiers"] if one["kind"] == "email"}
        theirs = [address for address in self.addresses if address in wanted]
        if message["action"] == "verify":
            return {"remaining": len(theirs)}
        if self.forgets:
            self.addresses = [address for address in self.addresses if address not in wanted]
        return {"erased": len(theirs)}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body, stamp = self.rfile.read(int(self.headers["Content-Length"])), self.headers["Claimbook-Timestamp"]
        expected = hmac.new(SECRET.encode(), stamp.encode() + b"." + body, hashlib.sha256).hexdigest()
        if not self.server.awake.is_set():
            self.server.awake.wait()
            return
        if self.headers["Claimbook-Signature"] != expected or abs(time.time() - int(stamp)) > 300:
            status, reply = 401, b""
        else:
            answer = json.dumps(self.server.answer(json.loads(body))).encode()
            status, reply = self.server.reply or (200, answer)
        with suppress(ConnectionError):
            self.send_response(status)
            self.send_header("Location", self.server.url)
            self.end_headers()
            self.wfile.write(reply)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def other_system():
    with OtherSystem() as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.awake.set()
        server.shutdown()
