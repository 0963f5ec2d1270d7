"""A stand-in for a language model: a real HTTP server on loopback that records what it is sent."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer

from django.test import override_settings


class StandIn(HTTPServer):
    """Set `reply` to a text, or to a function of the chat. `status` and `raw` make it misbehave."""

    reply, status, raw = "Worded by the model [1].", 200, None

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.requests = []

    @property
    def contexts(self):
        """Everything that each request showed the model."""
        return ["\n".join(message["content"] for message in request["messages"]) for request in self.requests]


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        model = self.server
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        model.requests.append(request | {"path": self.path, "authorization": self.headers["Authorization"]})
        reply = model.reply(request["messages"]) if callable(model.reply) else model.reply
        self.send_response(model.status)
        self.end_headers()
        self.wfile.write(model.raw or json.dumps({"choices": [{"message": {"content": reply}}]}).encode())

    def log_message(self, *_):
        pass


@contextmanager
def language_model():
    with StandIn() as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/v1"
        try:
            with override_settings(LANGUAGE_MODEL_URL=url, LANGUAGE_MODEL_NAME="stand-in", LANGUAGE_MODEL_KEY="k"):
                yield server
        finally:
            server.shutdown()
