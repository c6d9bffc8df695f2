"""Labelled question sets, each synced into a home of its own."""

import argparse
import json
from dataclasses import dataclass, replace
from pathlib import Path

from bot.config import sample_folder
from bot.evaluation.scoring import LabelledQuestion
from bot.jsonl import read_rows
from bot.report import as_json
from bot.root import Citewell
from core.models import network
from core.models.local import Models
from core.search.retrieve import Retriever
from core.search.rungs import Inquiry
from core.settings import Settings
from core.types import Strategy

SAMPLE_QUESTIONS = Path(__file__).parents[2] / "docs" / "sample-questions.jsonl"


@dataclass
class QuestionSet:
    name: str
    app: Citewell
    rows: list

    def first_rungs(self):
        retriever = Retriever(self.app.library, self.app.models, self.app.source_names)
        for row in self.rows:
            inquiry = Inquiry(row.value.asked_of(retriever.sources), retriever, None)
            _, brief = inquiry.climb(Strategy.SELF_RAG, None)
            if brief.hits and not brief.sides:
                yield row.value, inquiry, brief

    def replies(self, weights):
        engine = replace(self.app.engine, writer=replace(self.app.engine.writer, weights=weights))
        for row in self.rows:
            outcome = engine.ask(row.value.asked_of(self.app.source_names), record=False)
            yield as_json(outcome) | {"id": row.id}

    def write_replies(self, label, weights):
        """In the form that `ask --batch` prints, beside the set's home."""
        file = self.app.settings.home.with_name(f"{self.name}.{label}.jsonl")
        lines = (json.dumps(reply, default=str) + "\n" for reply in self.replies(weights))
        file.write_text("".join(lines))
        print(file)


def open_sets(work, folders, models):
    places = [(folder.name, folder / "docs", folder / "questions.jsonl") for folder in folders]
    for name, docs, file in [*places, ("sample", sample_folder(), SAMPLE_QUESTIONS)]:
        app = Citewell(Settings(home=work / name, docs=docs))
        app.models = models
        app.syncer().run()
        yield QuestionSet(name, app, list(read_rows(file, LabelledQuestion)))


def from_command_line(usage):
    parser = argparse.ArgumentParser(description=usage)
    parser.add_argument("work", type=Path)
    parser.add_argument("sets", type=Path, nargs="+")
    arguments = parser.parse_args()
    network.REMEMBERED = None  # Each run over the sets meets the same texts again.
    return list(open_sets(arguments.work, arguments.sets, Models(Settings())))
