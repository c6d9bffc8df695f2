"""Show each draft of a generating writer beside what the check left of it.

    python -m tests.benchmarks.drafts QUESTIONS.jsonl > drafts.jsonl

Settings come from the environment, as for `citewell ask`. Whether a draft is wrong takes reading.
"""

import json
import sys
from dataclasses import replace
from pathlib import Path

from bot.cli.context import open_citewell
from core.types import Question, Turn


class Recorder:
    def __init__(self, writer):
        self.writer, self.drafts = writer, []

    def write(self, brief):
        draft = self.writer.write(brief)
        kept = [line.text for line in draft.lines]
        seen = {"writer": draft.writer, "raw": draft.raw, "kept": kept, "problem": draft.problem}
        self.drafts.append(seen)
        return draft


def main(path):
    with open_citewell() as app:
        for line in Path(path).read_text("utf-8").splitlines():
            row = json.loads(line)
            history = tuple(Turn(**turn) for turn in row.get("history", ()))
            recorder = Recorder(app.engine.writer)
            question = Question(row["question"], app.source_names, history)
            outcome = replace(app.engine, writer=recorder).ask(question, record=False)
            print(
                json.dumps(row | {"outcome": outcome.kind, "drafts": recorder.drafts}), flush=True
            )


if __name__ == "__main__":
    main(sys.argv[1])
