"""A stand-in for a language model: a real HTTP server on loopback that records what it is sent."""

import json
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from typing import Any

from django.test import override_settings

from knowledge.language_model import Chat


class StandIn(HTTPServer):
    """Set `reply` to a text, or to a function of the chat. `status` and `raw` make it misbehave."""

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.requests: list[dict[str, Any]] = []
        self.reply: str | Callable[[Chat], str] = "Worded by the model [1]."
        self.status, self.raw = 200, b""

    @property
    def contexts(self) -> list[str]:
        """Everything that each request showed the model."""
        return ["\n".join(message["content"] for message in request["messages"]) for request in self.requests]


class _Handler(BaseHTTPRequestHandler):
    server: StandIn

    def do_POST(self) -> None:
        model = self.server
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        model.requests.append(request | {"path": self.path, "authorization": self.headers["Authorization"]})
        reply = model.reply(request["messages"]) if callable(model.reply) else model.reply
        self.send_response(model.status)
        self.end_headers()
        self.wfile.write(model.raw or json.dumps({"choices": [{"message": {"content": reply}}]}).encode())

    def log_message(self, *_: Any) -> None:
        pass


def echo(chat: Chat) -> str:
    """The worst a model can do: whatever it was shown ends up in every copy of its reply."""
    return chat[-1]["content"]


@contextmanager
def language_model() -> Iterator[StandIn]:
    with StandIn() as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/v1"
        try:
            with override_settings(LANGUAGE_MODEL_URL=url, LANGUAGE_MODEL_NAME="stand-in", LANGUAGE_MODEL_KEY="k"):
                yield server
        finally:
            server.shutdown()
