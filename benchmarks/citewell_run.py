"""Measures Citewell on a set: a first sync, and then each question once."""

import json
from dataclasses import dataclass
from pathlib import Path

from benchmarks.deployment import Deployment
from benchmarks.question_set import QuestionSet
from benchmarks.records import Record, write_records


@dataclass(frozen=True)
class CitewellRun:
    asked: QuestionSet
    deployment: Deployment  # It is left synced.
    sync_s: float
    documents: int
    unread: int
    timed_replies: list[Record]  # As they came through Slack.
    scored_replies: list[Record]
    peak_memory_mb: float


def warm_models(asked: QuestionSet, folder: Path) -> None:
    """Has Citewell download and compile its models, which is no part of any figure."""
    deployment = Deployment(folder / "citewell")
    deployment.add_documents(asked.docs)
    deployment.run("sync")
    _ask_batch(deployment, asked.questions)


def run_citewell(asked: QuestionSet, folder: Path) -> CitewellRun:
    """Keeps the deployment and the scored replies in `folder`."""
    deployment = Deployment(folder / "citewell")
    deployment.add_documents(asked.docs)
    sync_s = deployment.time("sync")
    [source] = json.loads(deployment.run("status", "--json"))["sources"]
    with deployment.serving() as bot:
        bot.wait_until_idle()
        timed = [bot.ask(question) for question in asked.questions]
    # In Slack a follow-up comes after the bot's own replies, but its label assumes the set's.
    follow_ups = _ask_batch(deployment, [each for each in asked.questions if each["history"]])
    scored = [follow_ups.get(reply["id"], reply) for reply in timed]
    write_records(folder / "citewell.jsonl", scored)
    return CitewellRun(
        asked=asked,
        deployment=deployment,
        sync_s=sync_s,
        documents=source["documents"],
        unread=len(source["unread"]),
        timed_replies=timed,
        scored_replies=scored,
        peak_memory_mb=max(bot.memory_mb),
    )


def _ask_batch(deployment: Deployment, questions: list[Record]) -> dict[str | int, Record]:
    if not questions:
        return {}
    write_records(file := deployment.root / "batch.jsonl", questions)
    lines = deployment.run("ask", "--batch", file).strip().split("\n")
    return {reply["id"]: reply for reply in map(json.loads, lines)}
