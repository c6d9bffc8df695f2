"""What every stand-in offers the contract suite, and the three that need no vendor's API."""

import hashlib
import os
import subprocess
from base64 import b64encode
from contextlib import closing
from html import escape
from urllib.parse import quote

from core.settings import Settings
from ingest_jobs.readers.registry import read
from ingest_jobs.sources.base import PassedOver, documents_in
from ingest_jobs.sources.registry import open_source
from tests.ingest_jobs.sources.server import Server, reply

TOKEN = "t0ken-that-must-not-leak"


class Place:
    """Somewhere that documents live. Subclasses give `put`, `remove`, `path` and `table`."""

    server = None

    def __init__(self, scratch):
        self.scratch = scratch
        self.options = {}  # Further keys of the source's table.
        self.secrets = {}
        self.known = {}

    def settings(self):
        table = {"name": "team", "open": True, **self.table(), **self.options}
        return Settings(home=self.scratch / "home", sources=[table], **self.secrets)

    def open(self):
        settings = self.settings()
        return closing(open_source(settings.sources[0], settings))

    def listing(self):
        """Lists as a sync does: knowing what the last listing found."""
        with self.open() as source:
            items = list(source.entries(self.known))
            self.passed_over = {i.path: i.omission for i in items if isinstance(i, PassedOver)}
            entries = list(documents_in(items))
            listed = {entry.path: entry for entry in entries}
            assert len(listed) == len(entries)
            lacking = (entry for path, entry in self.known.items() if path not in listed)
            self.withdrawn = {entry.path for entry in lacking if source.withdrew(entry)}
        self.known = listed
        return listed

    def texts(self):
        """Each document's Markdown, through the real readers."""
        with self.open() as source:
            self.known = {entry.path: entry for entry in documents_in(source.entries(self.known))}
            contents = {path: source.fetch(entry) for path, entry in self.known.items()}
        return {
            path: "\n\n".join(part.markdown for part in read(got.data, got.suffix).parts)
            for path, got in contents.items()
        }

    def states(self):
        """Of what the last listing passed over."""
        return {path: omission.state for path, omission in self.passed_over.items()}

    def go_down(self):
        self.server.fault = lambda request: reply(f"Echo: {request.headers}", 503)

    def stop(self):
        if self.server:
            self.server.stop()


class Folder(Place):
    def __init__(self, scratch):
        super().__init__(scratch)
        self.root = scratch / "docs"
        self.root.mkdir()

    def table(self):
        return {"kind": "folder", "path": self.root, "base_url": "https://example.org/docs/"}

    def path(self, name):
        return f"{name}.md"

    def write(self, path, text="Text."):
        file = self.root / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text)
        return file

    def put(self, name, text):
        self.write(self.path(name), text)

    def remove(self, name):
        (self.root / self.path(name)).unlink()

    def go_down(self):
        self.root.rename(self.scratch / "unmounted")


class Repository(Folder):
    """Served by git's own HTTP backend, behind a password."""

    def __init__(self, scratch):
        super().__init__(scratch)
        self.server = Server(self.answer)
        self.secrets = {"git_credentials": self.server.url.replace("//", f"//bot:{TOKEN}@")}
        self.git("init", "--initial-branch=main")
        self.git("config", "uploadpack.allowFilter", "true")

    def table(self):
        return {"kind": "git", "url": f"{self.server.url}/docs", "base_url": "https://example.org"}

    def git(self, *arguments, day="2026-03-04"):
        identity = ("-c", "user.name=Test", "-c", "user.email=test@example.org")
        subprocess.run(
            ["git", *identity, *arguments],
            cwd=self.root,
            env={**self._environment(), "GIT_COMMITTER_DATE": f"{day}T12:00:00Z"},
            check=True,
            capture_output=True,
        )

    def commit(self, **when):
        self.git("add", "--all")
        self.git("commit", "--message=Change", **when)

    def put(self, name, text):
        super().put(name, text)
        self.commit()

    def remove(self, name):
        super().remove(name)
        self.commit()

    go_down = Place.go_down

    def answer(self, request):
        if request.headers["authorization"] != basic("bot"):
            return reply(status=401, www_authenticate='Basic realm="git"')
        variables = {
            "GIT_PROJECT_ROOT": str(self.scratch),
            "GIT_HTTP_EXPORT_ALL": "1",
            "GIT_PROTOCOL": request.headers.get("git-protocol", ""),
            "HTTP_CONTENT_ENCODING": request.headers.get("content-encoding", ""),
            "CONTENT_TYPE": request.headers.get("content-type", ""),
            "REQUEST_METHOD": request.method,
            "PATH_INFO": request.path,
            "QUERY_STRING": request.target.partition("?")[2],
        }
        environment = self._environment() | variables
        done = subprocess.run(
            ["git", "http-backend"], input=request.body, env=environment, capture_output=True
        )
        head, _, body = done.stdout.partition(b"\r\n\r\n")
        headers = dict(line.split(": ", 1) for line in head.decode().splitlines())
        return int(headers.pop("Status", "200")[:3]), headers, body

    def _environment(self):
        return {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1"}


class Website(Place):
    """Pages under /docs/, with ETags. The front page links to those that were `put`."""

    def __init__(self, scratch):
        super().__init__(scratch)
        self.server = Server(self.answer)
        self.pages = {}  # By path: HTML, or a whole reply.
        self.menu = []

    def table(self):
        return {"kind": "website", "url": f"{self.server.url}/docs/"}

    def path(self, name):
        return f"docs/{name}"

    def put(self, name, text):
        self.pages[f"/docs/{name}"] = f"<main><p>{escape(text)}</p></main>"
        self.menu.append(name)

    def remove(self, name):
        del self.pages[f"/docs/{name}"]

    def answer(self, request):
        front = "<h1>Welcome</h1><p>Pick a page.</p>" + links(*map(quote, self.menu))
        page = {"/docs/": front, **self.pages}.get(request.path, reply(status=404))
        if not isinstance(page, str):
            return page
        etag = f'"{hashlib.sha256(page.encode()).hexdigest()}"'
        if request.headers["if-none-match"] == etag:
            return reply(status=304)
        return reply(page, etag=etag, content_type="text/html; charset=utf-8")


def links(*targets):
    return "<nav>" + "".join(f'<a href="{target}">More</a>' for target in targets) + "</nav>"


def basic(user):
    return "Basic " + b64encode(f"{user}:{TOKEN}".encode()).decode()
