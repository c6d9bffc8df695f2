"""Refit core/check/relevance.json, and report each set under weights fitted on the others.

    python -m tests.benchmarks.fit_relevance WORK SET [SET ...]

A SET is a folder with docs/ and questions.jsonl. WORK keeps a synced home for each, and gets the
held-out replies as NAME.held-out.jsonl. The sample handbook's questions always take part.
"""

import json
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from sklearn.linear_model import LogisticRegression

from core.check.weights import FILE, Weights
from core.text.words import content_words, stem, stems
from core.write.extractive.candidates import candidates
from core.write.extractive.excerpt import excerpt_of
from tests.benchmarks.question_sets import from_command_line

WORDS_READ = 80  # An answer that comes later than this is buried.
EVIDENCE_SIGNALS = ("passage", "holds", "name_missing")
EVIDENCE_KEPT = 0.95  # Of right answers. A generated one has the claim check to pass as well.
UNANSWERABLE_COST = 1.5  # Answering what the documents don't is worse than a needless refusal.


def answers(case, excerpt):
    """Gold answers run to paragraphs in others' words, so half of one's new words will do."""
    hit = excerpt.candidate.hit
    cited = {Path(hit.passage.document).name}
    if case.gold_docs and not cited & {Path(name).name for name in case.gold_docs}:
        return False
    opening = " ".join(f"{excerpt.heading} {excerpt.text}".split()[:WORDS_READ])
    said, asked = stems(opening), stems(case.question)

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


def main():
    sets, start = from_command_line(__doc__), Weights.load()
    units = {questions.name: list(unit_examples(questions, start)) for questions in sets}
    for questions in sets:
        others = [other for other in sets if other is not questions]
        questions.write_replies("held-out", fit(others, units, start))
    FILE.write_text(json.dumps(asdict(fit(sets, units, start)), indent=1) + "\n")


if __name__ == "__main__":
    main()
