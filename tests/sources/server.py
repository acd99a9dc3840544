"""A real HTTP server on loopback, whose replies each test sets."""

import socket
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit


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
    """

    def __init__(self, tls=None):
        self.routes, self.requests, self.closing = {}, [], threading.Event()
        self._http = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._http.site = self
        if tls:
            self._http.socket = tls.wrap_socket(self._http.socket, server_side=True)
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


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        url = urlsplit(self.path)
        request = Request(url.path, dict(parse_qsl(url.query)), self.headers, time.time())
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


def closed_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return f"http://127.0.0.1:{probe.getsockname()[1]}"
