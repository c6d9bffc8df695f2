"""A loopback HTTP server that records its requests, and fails when told to."""

import json
import threading
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote, urlsplit


@dataclass
class Request:
    method: str
    target: str
    headers: object
    body: bytes

    @property
    def path(self):
        return unquote(urlsplit(self.target).path)

    @property
    def query(self):
        return dict(parse_qsl(urlsplit(self.target).query))


def reply(body=b"", status=200, **headers):
    """Header names are spelled with underscores. A dict is sent as JSON."""
    if isinstance(body, dict):
        body, headers = json.dumps(body), {"content_type": "application/json", **headers}
    named = {name.replace("_", "-"): value for name, value in headers.items()}
    return status, named, body.encode() if isinstance(body, str) else body


def redirect(location, status=302):
    return reply(status=status, location=location)


class Server:
    """Answers with `fault(request)` if that gives a reply, else with `answer(request)`."""

    def __init__(self, answer):
        self.answer = answer
        self.fault = lambda request: None
        self.requests = []
        self.stopping = threading.Event()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.owner = self
        self._server.handle_error = lambda *_: None  # Clients hang up on purpose.
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    def go_silent(self):
        self.fault = lambda request: self.stopping.wait() and reply(status=503)

    def asked(self, part):
        return [request for request in self.requests if part in request.target]

    def stop(self):
        self.stopping.set()
        self._server.shutdown()
        self._server.server_close()


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        owner = self.server.owner
        sent = self.rfile.read(int(self.headers.get("content-length", 0)))
        request = Request(self.command, self.path, self.headers, sent)
        owner.requests.append(request)
        status, headers, body = owner.fault(request) or owner.answer(request)
        self.send_response(status)
        if isinstance(body, bytes):
            headers, body = {"content-length": len(body), **headers}, [body]
        else:
            headers = {"connection": "close", **headers}
        for name, value in headers.items():
            self.send_header(name, str(value))
        self.end_headers()
        for piece in body:
            self.wfile.write(piece)

    do_POST = do_GET

    def log_message(self, *_):
        pass
