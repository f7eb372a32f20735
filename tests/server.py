"""A web server on loopback for real crawls."""

import selectors
import socket
import threading
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler
from ipaddress import IPv4Address
from urllib.parse import parse_qsl, urlsplit


@dataclass
class Reply:
    """An answer that is more than a page of HTML. Status 0 hangs up without one."""

    body: str | bytes = ""
    status: int = 200
    headers: dict[str, str] = field(default_factory=dict)
    delay: float = 0


@dataclass
class Visit:
    """A request as the server saw it. `path` includes the query."""

    host: str
    path: str
    headers: dict[str, str]
    method: str = "GET"
    body: bytes = b""

    @property
    def query(self) -> dict[str, str]:
        return dict(parse_qsl(urlsplit(self.path).query))


Answer = Reply | str | bytes | None
Pages = Mapping[str, Answer] | Callable[[Visit], Answer]


class Server:
    """Serves `pages`, a dict by path or a function of the Visit, on 127.0.0.1 and the addresses after it."""

    def __init__(self, pages: Pages, hosts: int = 1):
        self.pages = pages
        self.hosts = [str(IPv4Address("127.0.0.1") + number) for number in range(hosts)]
        self.visits: list[Visit] = []
        self._listeners = [socket.create_server((host, 0)) for host in self.hosts]
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._accept, daemon=True)
        self._thread.start()

    def url(self, path: str = "/", host: int = 0) -> str:
        address, port = self._listeners[host].getsockname()
        return f"http://{address}:{port}{path}"

    @property
    def paths(self) -> list[str]:
        return [visit.path for visit in self.visits]

    def answer(self, visit: Visit) -> Reply:
        self.visits.append(visit)
        answer = self.pages(visit) if callable(self.pages) else self.pages.get(visit.path)
        if answer is None:
            return Reply("Not found", 404)
        return answer if isinstance(answer, Reply) else Reply(answer)

    def close(self) -> None:
        self._closing.set()
        self._thread.join()
        for listener in self._listeners:
            listener.close()

    def _accept(self) -> None:
        with selectors.DefaultSelector() as selector:
            for listener in self._listeners:
                selector.register(listener, selectors.EVENT_READ)
            while not self._closing.is_set():
                for key, _ in selector.select(0.02):
                    threading.Thread(target=self._talk, args=key.fileobj.accept(), daemon=True).start()

    def _talk(self, connection: socket.socket, address: tuple[str, int]) -> None:
        with connection, suppress(ConnectionError):
            _Handler(connection, address, self)


class _Handler(BaseHTTPRequestHandler):
    disable_nagle_algorithm = True

    def do_GET(self):
        host, sent = self.connection.getsockname()[0], self.rfile.read(int(self.headers.get("Content-Length", 0)))
        reply = self.server.answer(Visit(host, self.path, dict(self.headers), self.command, sent))
        time.sleep(reply.delay)
        if not reply.status:
            return
        is_text = isinstance(reply.body, str)
        body = reply.body.encode() if is_text else reply.body
        content_type = "text/html; charset=utf-8" if is_text else "text/html"
        self.send_response(reply.status)
        for name, value in {"Content-Type": content_type, "Content-Length": len(body), **reply.headers}.items():
            self.send_header(name, value)
        self.send_header("Connection", "close")  # Or a POST might be sent on a connection that is being closed.
        self.end_headers()
        self.wfile.write(body)

    do_POST = do_GET

    def log_message(self, *args):
        """Keep quiet: tests read `Server.visits`."""
