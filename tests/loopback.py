"""A real HTTP server on loopback, for tests.

    with serve({"/feed": b"...", "/busy": (429, {"Retry-After": "3"}, b"")}) as server:
        fetch(server.url + "/feed")

A route is a body, a `(status, headers, body)` tuple, or a function from a `Request` to either.
A body is bytes, text, a dict or list (sent as JSON), or an iterator of bytes (sent piece by piece).
Routes are matched on the path without its query; any other path gives 404.
"""

import json
import threading
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl


@dataclass(frozen=True)
class Request:
    method: str
    path: str
    query: dict
    headers: dict  # lower-case names
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)


class Handler(BaseHTTPRequestHandler):
    def answer(self):
        path, _, query = self.path.partition("?")
        headers = {name.lower(): value for name, value in self.headers.items()}
        body = self.rfile.read(int(headers.get("content-length", 0)))
        request = Request(self.command, path, dict(parse_qsl(query)), headers, body)
        self.server.requests.append(request)
        route = self.server.routes.get(path, (404, {}, b"Not found"))
        reply = route(request) if callable(route) else route
        with suppress(ConnectionError):
            self.send(*(reply if isinstance(reply, tuple) else (200, {}, reply)))

    do_GET = do_HEAD = do_POST = do_PUT = do_PATCH = do_DELETE = answer

    def send(self, status, headers, body):
        headers = {name.lower(): value for name, value in headers.items()}
        if isinstance(body, dict | list):
            headers.setdefault("content-type", "application/json")
            body = json.dumps(body)
        if isinstance(body, str):
            body = body.encode()
        if isinstance(body, bytes):
            headers.setdefault("content-length", len(body))
            body = [body]
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        for piece in body:
            self.wfile.write(piece)

    def log_message(self, *args):
        pass


@contextmanager
def serve(routes=None, *, host="127.0.0.1", tls=None):
    """Yield a server with `.url` (no final slash), `.requests` and mutable `.routes`."""
    with ThreadingHTTPServer((host, 0), Handler) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        server.url = f"{'https' if tls else 'http'}://{host}:{server.server_port}"
        server.routes = dict(routes or {})
        server.requests = []
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
