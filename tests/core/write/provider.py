"""A loopback stand-in for an OpenAI-compatible server, which plays scripted replies."""

import contextlib
import json
import select
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

USAGE = {"prompt_tokens": 1000, "completion_tokens": 100, "total_tokens": 1100}


@dataclass
class Reply:
    body: object = None
    status: int = 200
    headers: dict = field(default_factory=dict)
    manner: str = "whole"  # Or "silent", "trickle", "broken", or "loading" until `loaded` is set.


def says(content, finish_reason="stop", usage=USAGE, **message):
    message |= {"role": "assistant", "content": content}
    choice = {"index": 0, "finish_reason": finish_reason, "message": message}
    return Reply({"id": "c1", "object": "chat.completion", "choices": [choice], "usage": usage})


def fails(status, message="Something went wrong.", headers=None, **error):
    return Reply({"error": {"message": message, **error}}, status, headers or {})


def prompt_words(request):
    """The stand-in's tokens."""
    return sum(len(message["content"].split()) for message in request["messages"])


def openai_model(reply, efforts=("none", "low")):
    """A reasoning model at OpenAI, which takes a temperature only with reasoning off."""

    def answer(request):
        effort = request.get("reasoning_effort", "medium")
        if "max_tokens" in request:
            return fails(400, "Use 'max_completion_tokens' instead.", param="max_tokens")
        if effort not in (*efforts, "medium"):
            return fails(400, f"Unsupported value: '{effort}'.", param="reasoning_effort")
        if effort != "none" and "temperature" in request:
            return fails(400, "Not supported with this reasoning effort.", param="temperature")
        return reply

    return answer


def vllm(reply, context=4096):
    """vLLM counts the whole limit against its context, and names the limit when it objects."""

    def answer(request):
        limit = request.get("max_tokens") or request.get("max_completion_tokens") or 0
        if prompt_words(request) + limit > context:
            return fails(400, f"'max_tokens' is too large. The maximum context length is {context}")
        return reply

    return answer


def ollama(reply, thinking_tokens=0, can_stop_thinking=True):
    """Ollama reads only `max_tokens`, and a model that can think does so unless told not to."""

    def answer(request):
        stopped = can_stop_thinking and request.get("reasoning_effort") == "none"
        if not stopped and thinking_tokens >= request.get("max_tokens", 10**6):
            return says("", "length", reasoning="Let me see.")
        return reply

    return answer


class Provider(ThreadingHTTPServer):
    """The last reply repeats. A reply may be a function of the request's body."""

    def __init__(self, *replies):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.replies, self.requests, self.keys = list(replies), [], []
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.closing, self.loaded = threading.Event(), threading.Event()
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
        while reply.manner == "loading" and not self.server.loaded.is_set():
            if select.select([self.connection], [], [], 0.01)[0] or self.server.closing.is_set():
                return  # Ollama abandons a load when its client hangs up.
        body = (reply.body if isinstance(reply.body, str) else json.dumps(reply.body)).encode()
        length = len(body) if reply.manner in ("whole", "loading") else 10**6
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
