"""A Citewell deployment to time from outside: by its commands, and through the Slack stand-in."""

import json
import os
import shutil
import subprocess
import time
from contextlib import ExitStack, closing, contextmanager, suppress

import psutil

from bot.report import as_json
from bot.slack.delivery.requests import RequestLog
from core.index.follower import QUIET_S
from core.store.answers import AnswerLog
from core.store.database import Database
from tests.bot.slack.harness import CITEWELL, Serve, eventually
from tests.bot.slack.standin import MENTION, Slack

_LONGEST_WAIT_S = 1800


class Deployment:
    """`root` holds docs/ and home/."""

    def __init__(self, root, docs=None):
        self.root, self.docs, self.home = root, docs or root / "docs", root / "home"
        root.mkdir(parents=True, exist_ok=True)
        self.variables = {
            "CITEWELL_DOCS": str(self.docs),
            "CITEWELL_HOME": str(self.home),
            "CITEWELL_QUESTIONS_PER_MINUTE": "100000",
            "CITEWELL_SYNC_SCHEDULE": "0 0 1 1 *",  # Only the syncs that a part asks for.
            "CITEWELL_LOG_FORMAT": "json",
        }

    def wipe(self):
        shutil.rmtree(self.home, ignore_errors=True)

    def run(self, *arguments, stdin=None):
        """The seconds that a command takes, from start to exit, and what it prints."""
        start = time.perf_counter()
        done = subprocess.run(
            [*CITEWELL, *arguments],
            cwd=self.root,
            env=os.environ | self.variables,
            input=stdin,
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return time.perf_counter() - start, done.stdout

    def database(self):
        return closing(Database(f"sqlite:///{self.home}/citewell.db"))

    @contextmanager
    def page_editor(self):
        """Gives a function that changes one page. The page is put back, and synced, afterwards."""
        page = max(self.docs.rglob("*.md"))
        original = page.read_bytes()
        try:
            yield lambda: page.write_bytes(original + f"\nReviewed at {time.time()}.\n".encode())
        finally:
            page.write_bytes(original)
        self.run("sync")

    @contextmanager
    def serving(self):
        """Yields as soon as `serve` has connected."""
        (self.root / "serve.log").unlink(missing_ok=True)
        with ExitStack() as stack:
            slack = stack.enter_context(Slack())
            slack.add_channel("CBENCH", [slack.add_user("UBENCH", is_admin=True)])
            started = time.monotonic()
            serve = stack.enter_context(Serve(slack, self.root, **self.variables))
            stack.callback(serve.terminate)
            yield Bot(self, slack, serve, stack.enter_context(self.database()), started)


class Bot:
    def __init__(self, deployment, slack, serve, database, started):
        self.slack, self.started = slack, started
        self._home, self._serve = deployment.home, serve
        self._process = psutil.Process(serve.process.pid)
        self._requests, self._answers = RequestLog(database), AnswerLog(database)

    def rest(self):
        """Waits until the models are loaded and the index has had its first compaction."""
        eventually(lambda: "Ready to answer" in self._serve.log, _LONGEST_WAIT_S)
        calm_s = QUIET_S + 3 if (self._home / "index/0/shard-0").exists() else 2
        since = time.monotonic()
        self._process.cpu_percent()
        while time.monotonic() < since + calm_s:
            if self._process.cpu_percent(1) > 20 or self._is_compacting():
                since = time.monotonic()

    def ask(self, row):
        """The reply as `ask --json` gives it; `seconds` run from Slack's event to the post.

        The row's earlier turns are asked first, in the same thread, and not timed.
        """
        thread = None
        for turn in row.get("history") or ():
            if turn["role"] == "user":
                thread = self._exchange(turn["text"], thread)[1].thread
        ts, post, seconds = self._exchange(row["question"], thread)
        reply = {"refused": False, "answer": post.shown, "citations": []}  # Small talk.
        if stored := self._requests.replies_at(post.channel, ts):
            reply = as_json(self._answers.get(stored[0].outcome_id))
        else:
            assert '"level": "error"' not in self._serve.log, self._serve.log[-2000:]
        return reply | {"id": row["id"], "seconds": seconds, "at": post.at - self.started}

    def sync(self):
        """`/citewell sync`, once a page has changed."""
        before = self._serve.log.count("Synced docs")
        self.slack.run("UBENCH", "CBENCH", "/citewell sync")
        eventually(lambda: self._serve.log.count("Synced docs") > before)

    def memory_mb(self):
        """Resident memory, with that of any child process."""
        total = 0
        for process in (self._process, *self._process.children(recursive=True)):
            with suppress(psutil.NoSuchProcess):
                total += process.memory_info().rss
        return total / 1e6

    def _is_compacting(self):
        return any(self._home.glob("index/0/building-*"))

    def _exchange(self, text, thread):
        slack, seen = self.slack, len(self.slack.posts)
        escaped = text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
        start = time.monotonic()
        ts = slack.say("UBENCH", "CBENCH", f"{MENTION} {escaped}", thread)
        posts = slack.wait(lambda: [p for p in slack.posts[seen:] if p.thread == (thread or ts)])
        return ts, posts[0], posts[0].at - start


def write_rows(path, rows):
    path.write_text("".join(f"{json.dumps(row, default=str)}\n" for row in rows))


def parse_rows(text):
    return [json.loads(line) for line in text.splitlines() if line.strip()]
