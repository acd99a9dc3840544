"""A real HTTP server on loopback, whose replies each test sets."""

import socket
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

from pipelines.sources.web import clock


@dataclass
class Reply:
    body: object = b""
    """Bytes, text, or an iterator of bytes to send with no length."""
    status: int = 200
    headers: dict = field(default_factory=dict)


@dataclass
class Request:
    path: str
    query: dict
    headers: object
    time: float


class Server:
    """`routes` maps a path to a body, a Reply, a function of the Request, or a list of those.

    A list is served in turn, and its last entry from then on. Other paths are 404.
    With `keep_alive`, a connection serves many requests. The first `drops` are closed at once.
    """

    def __init__(self, tls=None, keep_alive=False, drops=0):
        self.routes, self.requests, self.closing = {}, [], threading.Event()
        self.tls, self.drops, self.connections = tls, drops, 0
        self._http = _Listener(("127.0.0.1", 0), _KeptAlive if keep_alive else _Handler)
        self._http.site = self
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self._http.server_port}"
        threading.Thread(target=self._http.serve_forever, args=[0.01], daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.closing.set()
        self._http.shutdown()
        self._http.server_close()

    def asked(self, prefix="/"):
        return [request.path for request in self.requests if request.path.startswith(prefix)]

    def stall(self, request):
        self.closing.wait()
        return Reply()

    def reply(self, request):
        self.requests.append(request)
        found = self.routes.get(request.path, Reply(status=404))
        if isinstance(found, list):
            found = found.pop(0) if len(found) > 1 else found[0]
        found = found(request) if callable(found) else found
        return found if isinstance(found, Reply) else Reply(found)


class _Listener(ThreadingHTTPServer):
    def get_request(self):
        connection, address = super().get_request()
        self.site.connections += 1
        if self.site.connections <= self.site.drops:
            with connection:
                connection.recv(2**16)
            raise ConnectionAbortedError
        if self.site.tls:
            connection = self.site.tls.wrap_socket(connection, server_side=True)
        return connection, address


class _Handler(BaseHTTPRequestHandler):
    disable_nagle_algorithm = True

    def do_GET(self):
        if len(self.path) > 8000:
            self.send_error(414)
        else:
            self._answer(urlsplit(self.path).query)

    def do_POST(self):
        self._answer(self.rfile.read(int(self.headers["Content-Length"])).decode())

    def _answer(self, form):
        path = urlsplit(self.path).path
        request = Request(path, dict(parse_qsl(form)), self.headers, clock.now())
        reply = self.server.site.reply(request)
        body = reply.body.encode() if isinstance(reply.body, str) else reply.body
        sized = isinstance(body, bytes)
        with suppress(OSError):  # the client may hang up first
            self.send_response(reply.status)
            length = {"Content-Length": len(body)} if sized else {}
            for name, value in (length | reply.headers).items():
                self.send_header(name, value)
            self.end_headers()
            for chunk in [body] if sized else body:
                self.wfile.write(chunk)

    def log_message(self, *_):
        pass


class _KeptAlive(_Handler):
    protocol_version = "HTTP/1.1"


def closed_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return f"http://127.0.0.1:{probe.getsockname()[1]}"
