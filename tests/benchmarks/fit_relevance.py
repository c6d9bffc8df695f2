"""Refit core/check/relevance.json, and report each set under weights fitted on the others.

    python -m tests.benchmarks.fit_relevance WORK SET [SET ...]

A SET is a folder with docs/ and questions.jsonl. WORK keeps a synced home for each, and gets the
held-out replies as NAME.held-out.jsonl. The sample handbook's questions always take part.
"""

import argparse
import json
from collections import Counter
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from sklearn.linear_model import LogisticRegression

from bot.config import sample_folder
from bot.evaluation.trial import Case
from bot.jsonl import read_rows
from bot.report import as_json
from bot.root import Citewell
from core.check.weights import FILE, Weights
from core.models import network
from core.models.local import Models
from core.retrieve import Retriever
from core.rungs import Inquiry
from core.settings import Settings
from core.types import Strategy
from core.words import content_words, stem, stems
from core.write.extractive.candidates import candidates
from core.write.extractive.excerpt import excerpt_of

SAMPLE_QUESTIONS = Path(__file__).parents[2] / "docs" / "sample-questions.jsonl"
EVIDENCE_SIGNALS = ("passage", "name_missing", "number_missing")
EVIDENCE_KEPT = 0.95  # Of right answers. A generated one has the claim check to pass as well.
UNANSWERABLE_COST = 1.5  # Answering what the documents don't is worse than a needless refusal.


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


def answers(case, excerpt):
    """Gold answers run to paragraphs in others' words, so half of one's new words will do."""
    hit = excerpt.candidate.hit
    cited = {Path(hit.passage.document).name}
    if case.gold_docs and not cited & {Path(name).name for name in case.gold_docs}:
        return False
    said, asked = stems(f"{excerpt.heading} {excerpt.text}"), stems(case.question)

    def stated(gold):
        words = {stem(word) for word in content_words(gold)}
        new = words - asked or words
        return len(new & said) >= (len(new) if len(words) <= 4 else min(len(new) / 2, 8))

    return bool(case.expected) and all(any(map(stated, group)) for group in case.expected)


def unit_examples(questions, weights):
    for case, inquiry, brief in questions.first_rungs():
        query, library = inquiry.query, questions.app.library
        found = candidates(query, brief.hits, questions.app.models, weights.unit)
        right = [answers(case, excerpt_of(one, found, query.form, library)) for one in found]
        if any(right):
            yield [one.signals for one in found], right


def quote_examples(questions, weights):
    writer = replace(questions.app.engine.writer, weights=weights)
    for case, inquiry, brief in questions.first_rungs():
        for one in writer.appraised(inquiry.query, brief.hits, inquiry.retriever):
            if not one.relevance.ruled_out:
                cost = 1.0 if case.expected else UNANSWERABLE_COST
                share = (100 / len(questions.rows)) ** 0.5  # A large set must not drown the rest.
                yield one.relevance.signals, answers(case, one.excerpt), cost * share


def matrix(signals, names):
    values = np.array([[row[name] for name in names] for row in signals], dtype=float)
    return values, values.mean(0), values.std(0) + 0.05


def fit_units(examples):
    """A softmax over each question's units that favours the right ones."""
    names = list(examples[0][0][0])
    values, mean, spread = matrix([row for rows, _ in examples for row in rows], names)
    scaled, right = (values - mean) / spread, np.concatenate([r for _, r in examples])
    group = np.repeat(range(len(examples)), [len(r) for _, r in examples])

    def loss(w):
        odds = np.exp(scaled @ w)
        every, good = np.bincount(group, odds), np.bincount(group, odds * right)
        slope = scaled.T @ (odds / every[group] - odds * right / good[group])
        return np.log(every / good).sum() + 2 * w @ w, slope + 4 * w

    fitted = minimize(loss, np.zeros(len(names)), jac=True).x / spread
    return dict(zip(names, fitted.round(4).tolist(), strict=True))


def fit_logistic(examples, names, kept=None):
    signals, right, cost = zip(*examples, strict=True)
    values, mean, spread = matrix(signals, names)
    model = LogisticRegression(C=0.3).fit((values - mean) / spread, right, sample_weight=cost)
    slopes = model.coef_[0] / spread
    bias = model.intercept_[0] - slopes @ mean
    if kept:
        bias = -np.quantile(values[list(right)] @ slopes, 1 - kept)
    return dict(zip(("bias", *names), np.round([bias, *slopes], 4).tolist(), strict=True))


def fit(sets, units, start):
    weights = replace(start, unit=fit_units([one for s in sets for one in units[s.name]]))
    quotes = [one for questions in sets for one in quote_examples(questions, weights)]
    return replace(
        weights,
        quote=fit_logistic(quotes, list(quotes[0][0])),
        evidence=fit_logistic(quotes, EVIDENCE_SIGNALS, EVIDENCE_KEPT),
    )


def replies(questions, weights):
    engine = questions.app.engine
    engine = replace(engine, writer=replace(engine.writer, weights=weights))
    for row in questions.rows:
        outcome = engine.ask(row.value.asked_of(questions.app.source_names), record=False)
        yield as_json(outcome) | {"id": row.id}


def open_sets(work, folders, models):
    places = [(folder.name, folder / "docs", folder / "questions.jsonl") for folder in folders]
    for name, docs, file in [*places, ("sample", sample_folder(), SAMPLE_QUESTIONS)]:
        app = Citewell(Settings(home=work / name, docs=docs))
        app.models = models
        app.syncer().run()
        yield QuestionSet(name, app, list(read_rows(file, Case)))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    parser.add_argument("sets", type=Path, nargs="+")
    arguments = parser.parse_args()
    network.REMEMBERED = None  # Each fit meets the same texts again.
    sets = list(open_sets(arguments.work, arguments.sets, Models(Settings())))
    start = Weights.load()
    units = {questions.name: list(unit_examples(questions, start)) for questions in sets}
    for questions in sets:
        weights = fit([other for other in sets if other is not questions], units, start)
        found = list(replies(questions, weights))
        lines = "".join(json.dumps(reply, default=str) + "\n" for reply in found)
        (arguments.work / f"{questions.name}.held-out.jsonl").write_text(lines)
        print(
            questions.name, dict(Counter("refused" if r["refused"] else "answered" for r in found))
        )
    FILE.write_text(json.dumps(asdict(fit(sets, units, start)), indent=1) + "\n")


if __name__ == "__main__":
    main()
