"""The editor's web server. It answers only on loopback, and only to a browser that has been given its address."""

import json
import secrets
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Lock
from typing import Any

import msgspec

from scrapy_gi.errors import GIError
from scrapy_gi.tools.editor.versions import Action, Versions
from scrapy_gi.tools.report import page_html
from scrapy_gi.tools.single_page import resource

_LONGEST_REQUEST = 10_000
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "frame-ancestors 'none'",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class EditorServer(ThreadingHTTPServer):
    def __init__(self, versions: Versions, port: int) -> None:
        super().__init__(("127.0.0.1", port), _Handler)
        self.versions, self.lock = versions, Lock()
        #: Other users of this machine can reach the port, so the path is a secret. A cookie would go to every port.
        self.secret_path = f"/{secrets.token_urlsafe(24)}"
        self.url = f"http://127.0.0.1:{self.server_port}{self.secret_path}"


class _Handler(BaseHTTPRequestHandler):
    server: EditorServer
    timeout = 30

    def do_GET(self) -> None:
        if self._admit():
            script = resource(__package__, "controls.js")
            self._send(HTTPStatus.OK, "text/html", page_html(script, allowed="connect-src 'self'"))

    def do_POST(self) -> None:
        if not self._admit():
            return
        try:
            if not 0 < (length := int(self.headers["Content-Length"] or 0)) <= _LONGEST_REQUEST:
                raise GIError(f"A request has 1 to {_LONGEST_REQUEST:,} bytes.")
            action = msgspec.json.decode(self.rfile.read(length), type=Action)
            with self.server.lock:
                view = self.server.versions.perform(action)
        except (GIError, IndexError, OSError, ValueError, msgspec.MsgspecError) as error:
            self._send(HTTPStatus.BAD_REQUEST, "text/plain", str(error))
        else:
            self._send(HTTPStatus.OK, "application/json", json.dumps(view))

    def _admit(self) -> bool:
        """A site that points its own name at this machine has the wrong Host, and any other the wrong Origin."""
        host, port = self.headers["Host"], self.server.server_port
        origins = [f"http://{host}", *[None] * (self.command == "GET")]
        is_ours = host in (f"127.0.0.1:{port}", f"localhost:{port}") and self.headers["Origin"] in origins
        if is_ours and secrets.compare_digest(self.path.encode(), self.server.secret_path.encode()):
            return True
        self._send(HTTPStatus.FORBIDDEN, "text/plain", "Open the address that `scrapy gi edit` has printed.")
        return False

    def _send(self, status: HTTPStatus, type: str, text: str) -> None:
        body = text.encode(errors="replace")
        self.send_response(status)
        for name, value in {**_HEADERS, "Content-Type": f"{type}; charset=utf-8", "Content-Length": len(body)}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: Any) -> None:
        """Requests are not logged, as each has the secret in it."""
