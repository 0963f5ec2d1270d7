"""A small OpenID Connect provider on loopback that signs in whoever `claims` describes."""

import base64
import hashlib
import json
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

import jwt
from cryptography.hazmat.primitives.asymmetric import rsa

CLIENT_ID, CLIENT_SECRET = "claimbook", "only-for-this-test"


class IdentityProvider(HTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.key = rsa.generate_private_key(public_exponent=65537, key_size=2048)
        self.claims, self.asked, self.audience = {}, {}, CLIENT_ID
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def stop(self):
        self.shutdown()
        self.server_close()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        provider, address = self.server, urlsplit(self.path)
        if address.path == "/authorize":
            asked = provider.asked = dict(parse_qsl(address.query))
            answer = urlencode({"code": "granted", "state": asked["state"]})
            self.reply({}, status=302, Location=f"{asked['redirect_uri']}?{answer}")
        elif address.path == "/userinfo":
            self.reply(provider.claims)
        elif address.path == "/keys":
            key = jwt.algorithms.RSAAlgorithm.to_jwk(provider.key.public_key(), as_dict=True)
            self.reply({"keys": [key | {"kid": "one", "alg": "RS256"}]})
        else:
            self.reply(
                {
                    "issuer": provider.url,
                    "authorization_endpoint": f"{provider.url}/authorize",
                    "token_endpoint": f"{provider.url}/token",
                    "userinfo_endpoint": f"{provider.url}/userinfo",
                    "jwks_uri": f"{provider.url}/keys",
                }
            )

    def do_POST(self):
        provider, now = self.server, int(time.time())
        form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        challenge = base64.urlsafe_b64encode(hashlib.sha256(form["code_verifier"].encode()).digest()).rstrip(b"=")
        if challenge.decode() != provider.asked["code_challenge"]:
            self.reply({"error": "invalid_grant"}, status=400)
            return
        claims = provider.claims | {"iss": provider.url, "aud": provider.audience, "iat": now, "exp": now + 300}
        claims |= {"nonce": provider.asked["nonce"]} if "nonce" in provider.asked else {}
        id_token = jwt.encode(claims, provider.key, "RS256", headers={"kid": "one"})
        self.reply({"access_token": "access", "token_type": "Bearer", "id_token": id_token})

    def reply(self, content, status=200, **headers):
        self.send_response(status)
        for name, value in {"Content-Type": "application/json", **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(json.dumps(content).encode())

    def log_message(self, *_):
        pass
