"""Measures Citewell against its speed and memory goals, and prints a Markdown table.

    python -m tests.benchmarks.goals WORK [--folder FOLDER] [--parts answers,startup] [--rival ...]

FOLDER holds docs/ and questions.jsonl. WORK keeps a copy of the documents, the synced home that
the parts share, every reply, and the figures so far: a later run adds to the table.
"""

import argparse
import json
import os
import random
import re
import shlex
import shutil
import statistics
import subprocess
import sys
import time
from functools import cached_property
from itertools import cycle, islice
from pathlib import Path

import sqlalchemy as sa

from bot.config import sample_folder
from bot.config_faults import VARIABLES
from core.models.local import Models
from core.settings import Settings
from core.store.tables import chunks
from tests.benchmarks import sync as storage
from tests.benchmarks.deployment import Deployment, parse_rows, write_rows
from tests.benchmarks.table import table
from tests.syncing import Site

PARTS = (  # In the order in which they run.
    "sync",
    "first-answer",
    "during-sync",
    "answers",
    "batch",
    "startup",
    "resync",
    "memory",
    "growth",
    "tenfold",
)
_SAMPLE_QUESTIONS = Path(__file__).parents[2] / "docs/sample-questions.jsonl"
_PAUSE_S = 0.5  # Between questions during a sync, which would otherwise get no core at all.
_REPEATS = 3


class Benchmark:
    """Each part returns its figures."""

    def __init__(self, options):
        self.options, self.work = options, options.work.absolute()
        self.one = Deployment(self.work / "one")
        folder = options.folder
        if not self.one.docs.exists():
            docs = folder / "docs" if folder else sample_folder()
            shutil.copytree(docs, self.one.docs, copy_function=shutil.copyfile)
        questions = folder / "questions.jsonl" if folder else _SAMPLE_QUESTIONS
        self.rows = parse_rows(questions.read_text("utf-8"))[: options.limit]
        Models(Settings()).warm()  # A download is no part of any figure.

    @cached_property
    def synced(self):
        self.one.run("sync")
        return self.one

    def rival(self):
        command = self._command(self.options.rival, limit=len(self.rows))
        done = subprocess.run(command, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        index_s = float(re.findall(r"\bin ([\d.]+) s$", done.stderr, re.MULTILINE)[-1])
        return self._keep("rival", parse_rows(done.stdout)) | {"index_s": index_s}

    def sync(self):
        self.one.wipe()
        seconds, printed = self.one.run("sync", "--json")
        [report] = json.loads(printed)["sources"]
        return {"seconds": seconds, "documents": report["documents"], "unread": report["unread"]}

    def resync(self):
        unchanged, changed = [], []
        with self.synced.page_editor() as edit:
            for _ in range(_REPEATS):
                unchanged.append(self.one.run("sync")[0])
                edit()
                changed.append(self.one.run("sync")[0])
        return {
            "unchanged_s": statistics.median(unchanged),
            "changed_s": statistics.median(changed),
        }

    def first_answer(self):
        first = self._first_sync["first"]
        return {"seconds": first["at"], "syncing": _says_syncing(first)} if first else {}

    def during_sync(self):
        replies = [reply for reply in self._first_sync["later"] if _says_syncing(reply)]
        return self._keep("during-sync", replies) | {"ack_s": self._first_sync["ack_s"]}

    def answers(self):
        return self._through_slack("answers", self.synced)

    def batch(self):
        lines = "\n".join(map(json.dumps, self.rows))
        return self._keep(
            "batch", parse_rows(self.synced.run("ask", "--batch", "-", stdin=lines)[1])
        )

    def startup(self):
        helps = [self.one.run("--help")[0] for _ in range(5)]
        asks = [self.synced.run("ask", "--", row["question"])[0] for row in self.rows[:5]]
        return {"help_s": statistics.median(helps), "ask_s": statistics.median(asks)}

    def memory(self):
        count, syncs = self.options.memory_questions, self.options.memory_syncs
        samples = []
        with self.synced.page_editor() as edit, self.one.serving() as bot:
            bot.rest()
            for number, question in enumerate(self._distinct_questions(count)):
                bot.ask({"id": number, "question": question})
                for _ in range((number + 1) * syncs // count - number * syncs // count):
                    edit()
                    bot.sync()
                samples.append(bot.memory_mb())
        size = max(count // 4, 1)
        quarters = [statistics.median(samples[at * size :][:size]) for at in range(min(count, 4))]
        return {"quarters_mb": quarters, "peak_mb": max(samples), "asked": count, "syncs": syncs}

    def growth(self):
        """Processor time, since the model is left out and the rest runs on one core."""
        figures = {}
        for copies in (1, 10):
            shutil.rmtree(self.work / f"times-{copies}", ignore_errors=True)
            deployment, cpu_s = self._multiplied(copies)
            figures[f"x{copies}"] = {"cpu_s": cpu_s, "disk_mb": storage.disk_mb(deployment.home)}
        return figures

    def tenfold(self):
        return self._through_slack("tenfold", self._multiplied(10)[0])

    @cached_property
    def _first_sync(self):
        """Starts `serve` on an empty home, asks until it answers, and asks on while it syncs."""
        fresh = Deployment(self.work / "first-sync", self.one.docs)
        fresh.wipe()
        answerable = [row for row in self.rows if row.get("answers") and not row.get("history")]
        asked, first, later = [], None, []
        with fresh.serving() as bot:
            for row in answerable:
                asked.append(row)
                if not (reply := bot.ask(row))["refused"]:
                    first = reply
                    break
            # The engine remembers its scores, so a repeated question would flatter it.
            unasked = [row for row in self.rows if row not in asked]
            for row in unasked[: self.options.during * ("during-sync" in self.options.parts)]:
                time.sleep(_PAUSE_S)
                later.append(bot.ask(row))
                if not _says_syncing(later[-1]):
                    break
            bot.slack.wait_acknowledged()
            ack_s = max(delivery.ack_seconds for delivery in bot.slack.deliveries)
        return {"first": first, "later": later, "ack_s": ack_s}

    def _through_slack(self, name, deployment):
        with deployment.serving() as bot:
            bot.rest()
            replies = [bot.ask(row) for row in self.rows]
            return self._keep(name, replies) | {"memory_mb": bot.memory_mb()}

    def _multiplied(self, copies):
        """Synced in full but for the model: the vectors are the real ones, perturbed."""
        root = self.work / f"times-{copies}"
        is_new, originals = not root.exists(), self.synced.docs
        with Site(root, storage.EMBEDDER) as site:
            site.embedder.embed = storage.perturbing_embedder(self.work)
            if is_new:
                storage.write_copies(site, originals, copies)
            start = sum(os.times()[:4])
            assert site.sync().error is None
            _ = site.library
            cpu_s = sum(os.times()[:4]) - start
        return Deployment(root), cpu_s

    def _distinct_questions(self, count):
        """The folder's own, then the opening words of random passages."""
        with self.one.database() as database, database.connect() as connection:
            texts = connection.scalars(sa.select(chunks.c.text).order_by(chunks.c.id)).all()
        openings = list(dict.fromkeys(" ".join(text.split()[:12]) for text in texts))
        random.Random(0).shuffle(openings)
        own = [row["question"] for row in self.rows]
        return [*own, *(f"What about {text}?" for text in islice(cycle(openings), count))][:count]

    def _keep(self, name, replies):
        path = self.work / f"{name}.jsonl"
        write_rows(path, replies)
        figures = {"seconds": {reply["id"]: reply["seconds"] for reply in replies}}
        if self.options.score and replies:
            command = self._command(self.options.score, replies=path)
            figures["quality"] = " ".join(subprocess.check_output(command, text=True).split())
        return figures

    def _command(self, template, **values):
        return [word.format(folder=self.options.folder, **values) for word in shlex.split(template)]


def _says_syncing(reply):
    return any("sync" in notice for notice in reply.get("notices", ()))


def _parts(text):
    parts = [part for part in text.split(",") if part]
    if unknown := set(parts) - set(PARTS):
        raise argparse.ArgumentTypeError(f"no part is called {min(unknown)}")
    return parts


def _options():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("work", type=Path, metavar="WORK")
    add("--folder", type=Path, help="default: the sample")
    add("--parts", type=_parts, default=PARTS, help=f"some of {','.join(PARTS)}; default: all")
    add("--limit", type=int, help="use only the first questions")
    add("--during", type=int, default=40, help="questions to ask during the sync (40)")
    add("--memory-questions", type=int, default=2000, help="default: 2000")
    add("--memory-syncs", type=int, default=200, help="default: 200")
    add(
        "--rival",
        help="a command, with {folder} and {limit}, that prints replies as `ask --batch` does, "
        "and on stderr a line ending in 'in SECONDS s' for its indexing",
    )
    add("--score", help="a command, with {folder} and {replies}, whose output joins the table")
    return parser.parse_args()


def main():
    options = _options()
    for variable in VARIABLES.values():  # The defaults are measured, and no real database is used.
        os.environ.pop(variable, None)
    benchmark, saved = Benchmark(options), options.work / "figures.json"
    figures = json.loads(saved.read_text()) if saved.exists() else {}
    for part in [part for part in PARTS if part in options.parts] + ["rival"] * bool(options.rival):
        start = time.monotonic()
        figures[part] = getattr(benchmark, part.replace("-", "_"))()
        saved.write_text(json.dumps(figures))
        print(f"{part} took {time.monotonic() - start:.0f} s", file=sys.stderr)
    print(table(json.loads(json.dumps(figures))))


if __name__ == "__main__":
    main()
