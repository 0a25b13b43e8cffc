"""An OAuth token endpoint on loopback, whose signed tokens the broker verifies."""

import base64
import json
import ssl
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, unquote_plus

from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import padding, rsa

AUDIENCE = "kafka"
ISSUER = "tests"


def _encoded(data):
    return base64.urlsafe_b64encode(data).rstrip(b"=").decode()


class IdentityProvider(ThreadingHTTPServer):
    """`forms` are the requests that it granted. Set `outage` to an HTTP status to fail them."""

    def __init__(self, client, secret, certificate_file):
        super().__init__(("127.0.0.1", 0), _Endpoint)
        self.client, self.secret = client, secret
        self.forms, self.lifetime, self.outage = [], 3600, None
        self._key = rsa.generate_private_key(65537, 2048)
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        tls.load_cert_chain(certificate_file)
        self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.url = f"https://127.0.0.1:{self.server_port}/token"
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def key_set(self):
        modulus = _encoded(self._key.public_key().public_numbers().n.to_bytes(256))
        return json.dumps({"keys": [{"kty": "RSA", "kid": "1", "n": modulus, "e": "AQAB"}]})

    def token(self, lifetime=3600):
        now = int(time.time())
        claims = {"sub": self.client, "aud": AUDIENCE, "iss": ISSUER}
        claims |= {"iat": now - 3600, "exp": now + lifetime}
        parts = ({"alg": "RS256", "kid": "1"}, claims)
        signed = ".".join(_encoded(json.dumps(part).encode()) for part in parts)
        signature = self._key.sign(signed.encode(), padding.PKCS1v15(), hashes.SHA256())
        return f"{signed}.{_encoded(signature)}"


class _Endpoint(BaseHTTPRequestHandler):
    def do_POST(self):
        provider = self.server
        form = parse_qs(self.rfile.read(int(self.headers["Content-Length"])).decode())
        login = base64.b64decode(self.headers["Authorization"].removeprefix("Basic ")).decode()
        known = list(map(unquote_plus, login.split(":"))) == [provider.client, provider.secret]
        if provider.outage or not known or form["grant_type"] != ["client_credentials"]:
            self.send_error(provider.outage or 401)
            return
        provider.forms.append(form)
        grant = {"access_token": provider.token(provider.lifetime), "expires_in": provider.lifetime}
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps(grant).encode())

    def log_message(self, *_):
        pass
