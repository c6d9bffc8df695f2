"""A loopback stand-in for an OpenAI-compatible server, which plays scripted replies."""

import contextlib
import json
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

USAGE = {"prompt_tokens": 1000, "completion_tokens": 100, "total_tokens": 1100}


@dataclass
class Reply:
    body: object = None
    status: int = 200
    headers: dict = field(default_factory=dict)
    manner: str = "whole"  # Or "silent", "trickle" or "broken".


def says(content, finish_reason="stop", usage=USAGE, **message):
    message |= {"role": "assistant", "content": content}
    choice = {"index": 0, "finish_reason": finish_reason, "message": message}
    return Reply({"id": "c1", "object": "chat.completion", "choices": [choice], "usage": usage})


def fails(status, message="Something went wrong.", headers=None, **error):
    return Reply({"error": {"message": message, **error}}, status, headers or {})


class Provider(ThreadingHTTPServer):
    """The last reply repeats. A reply may be a function of the request's body."""

    def __init__(self, *replies):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.replies, self.requests, self.keys = list(replies), [], []
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.closing = threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def close(self):
        self.closing.set()
        self.shutdown()
        self.server_close()

    @property
    def prompt(self):
        return self.requests[-1]["messages"][-1]["content"]


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server = self.server
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        server.requests.append(request)
        server.keys.append(self.headers["Authorization"])
        reply = server.replies.pop(0) if len(server.replies) > 1 else server.replies[0]
        with contextlib.suppress(ConnectionError):
            self._play(reply(request) if callable(reply) else reply)

    def _play(self, reply):
        if reply.manner == "silent":
            self.server.closing.wait()
            return
        body = (reply.body if isinstance(reply.body, str) else json.dumps(reply.body)).encode()
        length = len(body) if reply.manner == "whole" else 10**6
        self.send_response(reply.status)
        headers = {"Content-Type": "application/json", "Content-Length": length} | reply.headers
        for name, value in headers.items():
            self.send_header(name, str(value))
        self.end_headers()
        while reply.manner == "trickle" and not self.server.closing.wait(0.05):
            self.wfile.write(b" ")
        self.wfile.write(body)

    def log_message(self, *_):
        pass
