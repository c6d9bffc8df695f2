"""The measurements that `--also` adds: start-up, later syncs, a long run and a larger library."""

import random
import re
import time
from collections.abc import Callable
from itertools import chain, cycle, islice
from pathlib import Path
from statistics import median

import numpy as np

from benchmarks.citewell_run import CitewellRun
from benchmarks.deployment import Deployment, RunningBot
from benchmarks.records import Record
from benchmarks.tables import Figure, against, at_most, median_s, memory_limit_mb

_REPEATS = 5
_QUESTIONS_DURING_SYNC = 40
_PAUSE_S = 0.5  # Between questions during a sync, which would otherwise get no core at all.
_LONG_RUN_QUESTIONS = 2000
_QUESTIONS_PER_SYNC = 10
_LEVEL = 1.05  # Of the last quarter's memory to the second's. In the first, caches still fill.
_COPIES = 10


def startup(run: CitewellRun) -> list[Figure]:
    timed, questions = run.deployment.time, run.asked.questions[:_REPEATS]
    help_s = median(timed("--help") for _ in range(_REPEATS))
    ask_s = median(timed("ask", "--", each["question"]) for each in questions)
    return [at_most("`citewell --help`", help_s, 0.3), at_most("A cold `citewell ask`", ask_s, 3)]


def resync(run: CitewellRun) -> list[Figure]:
    unchanged, changed = [], []
    for _ in range(_REPEATS):
        unchanged.append(run.deployment.time("sync"))
        _change_a_page(run.deployment)
        changed.append(run.deployment.time("sync"))
    return [
        at_most("`citewell sync`, nothing changed", median(unchanged), 2),
        at_most("`citewell sync`, one page changed", median(changed), 3),
    ]


def first_start(run: CitewellRun) -> list[Figure]:
    """No question is asked twice, since the engine remembers its scores."""
    fresh = Deployment(run.deployment.root.with_name("first-start"))
    fresh.add_documents(run.asked.docs)
    questions = (each for each in run.asked.questions if each["answers"] and not each["history"])
    what, started = "First answer after `serve` starts on an empty home", time.monotonic()
    with fresh.serving() as bot:
        if all(bot.ask(question)["refused"] for question in questions):
            return [Figure(what, "every question was refused", is_met=False)]
        figures = [at_most(what, time.monotonic() - started, 30)]
        during = _ask_while_syncing(bot, list(questions)[:_QUESTIONS_DURING_SYNC])
        figures.append(at_most("Slowest acknowledgement then", bot.slowest_acknowledgement_s, 1))
    if during:
        ids = {reply["id"] for reply in during}
        idle_s = median_s(reply for reply in run.timed_replies if reply["id"] in ids)
        what = f"Median of {len(during)} questions while that sync runs"
        figures.append(against(what, median_s(during), 2, "the idle median", idle_s))
    return figures


def long_run(run: CitewellRun) -> list[Figure]:
    own = (each["question"] for each in run.asked.questions)
    questions = chain(own, cycle(_questions_from_lines(run.deployment.docs)))
    with run.deployment.serving() as bot:
        bot.wait_until_idle()
        for number, question in enumerate(islice(questions, _LONG_RUN_QUESTIONS), 1):
            bot.ask({"id": number, "question": question})
            if number % _QUESTIONS_PER_SYNC == 0:
                _change_a_page(run.deployment)
                bot.sync()
    quarters = [float(np.median(quarter)) for quarter in np.array_split(bot.memory_mb, 4)]
    count = len(bot.memory_mb)
    what = f"Peak memory over {count:,} questions and {count // _QUESTIONS_PER_SYNC} syncs"
    return [
        at_most(what, max(bot.memory_mb), memory_limit_mb(), "MB"),
        against(
            "Its last quarter's median", quarters[3], _LEVEL, "the second's", quarters[1], "MB"
        ),
    ]


def tenfold(run: CitewellRun) -> list[Figure]:
    """Each copy's headings are marked, or its passages would be skipped as repeats."""
    large = Deployment(run.deployment.root.with_name("tenfold"))
    for copy in map(str, range(_COPIES)):
        large.add_documents(run.asked.docs, under=copy)
        for page in (large.docs / copy).rglob("*.md"):
            marked = rf"\g<0> copy{copy}".encode()
            page.write_bytes(re.sub(rb"(?m)^#+ [^\r\n]+", marked, page.read_bytes()))
    sync_s = large.time("sync")
    with large.serving() as bot:
        bot.wait_until_idle()
        answer_s = median_s(map(bot.ask, run.asked.questions))
    what, one = "Ten copies of the documents", "one copy's"
    return [
        against(f"{what}: first sync", sync_s, _COPIES, one, run.sync_s),
        against(f"{what}: disk", _disk_mb(large), _COPIES, one, _disk_mb(run.deployment), "MB"),
        against(f"{what}: median question", answer_s, 1.25, one, median_s(run.timed_replies)),
        at_most(f"{what}: peak memory", max(bot.memory_mb), memory_limit_mb(), "MB"),
    ]


EXTRAS: dict[str, Callable[[CitewellRun], list[Figure]]] = {
    "startup": startup,
    "resync": resync,
    "first-start": first_start,
    "tenfold": tenfold,
    "long-run": long_run,  # It is last, because it fills the home that `tenfold` weighs.
}


def _change_a_page(deployment: Deployment) -> None:
    page = max(deployment.docs.rglob("*.md"), default=deployment.docs / "reviews.md")
    with page.open("a") as file:
        file.write(f"\nReviewed at {time.time()}.\n")


def _ask_while_syncing(bot: RunningBot, questions: list[Record]) -> list[Record]:
    replies = []
    for question in questions:
        time.sleep(_PAUSE_S)
        reply = bot.ask(question)
        if not any("sync" in notice for notice in reply.get("notices", ())):
            break
        replies.append(reply)
    return replies


def _questions_from_lines(docs: Path) -> list[str]:
    """Returns distinct questions, each made of the first twelve words of a line of Markdown."""
    texts = (page.read_text("utf-8", errors="replace") for page in docs.rglob("*.md"))
    lines = (line.split() for text in texts for line in text.splitlines())
    questions = sorted({f"What about {' '.join(words[:12])}?" for words in lines if len(words) > 3})
    random.Random(0).shuffle(questions)
    return questions


def _disk_mb(deployment: Deployment) -> float:
    """Counts blocks, because the index reserves files that it does not fill."""
    return sum(path.stat().st_blocks for path in deployment.home.rglob("*")) * 512 / 1e6
