"""The summary of an evaluation, laid out for the terminal."""

import textwrap
from collections.abc import Iterator

from rich.console import Group, RenderableType
from rich.table import Table

from bot.cli.render import pairs, section, table, text
from bot.evaluation.scoring import Verdict
from bot.evaluation.summary import WRONG_COSTS, Miss, Summary, Tally
from bot.report import score

_COUNTS = ("Right", "Wrong", "Missed", "Refused")
_FEW_QUESTIONS = 50


def report(summary: Summary) -> Group:
    """Misses come first, so that the figures are what stays on the screen."""
    votes = section("Voted answers, by threshold", _thresholds(summary, summary.votes_by_threshold))
    return Group(
        *(_miss(miss) for miss in summary.misses),
        section("By route", _groups("Type", summary.by_type)),
        section("By complexity", _groups("Complexity", summary.by_complexity)),
        section("By rung, of the answers delivered", _groups("Rung", summary.by_rung, _COUNTS[:2])),
        section("By threshold", _thresholds(summary, summary.by_threshold)),
        *([votes] if summary.votes_by_threshold else []),
        section(f"At the threshold of {summary.threshold:.2f}", pairs(_totals(summary))),
        "",
        *(text(line) for line in _advice(summary)),
    )


def _miss(miss: Miss) -> RenderableType:
    wrong = miss.verdict is Verdict.WRONG
    expected = ", and ".join(" or ".join(f'"{p}"' for p in group) for group in miss.expected)
    rows = [
        ("Expected", expected or "a refusal"),
        ("From", ", ".join(miss.expected_documents)),
        ("Got" if wrong else "Reason", textwrap.shorten(miss.got, 400, placeholder=" …")),
        ("Cited" if wrong else "Closest", ", ".join(miss.documents)),
        ("Support", score(miss.support)),
    ]
    title = f"{miss.verdict.capitalize()} ({miss.id}): {miss.question}"
    return section(title, pairs(row for row in rows if row[1]))


def _groups(name: str, groups: dict[str, Tally], counts: tuple[str, ...] = _COUNTS) -> Table:
    figures = ("Share", *counts, "Accuracy")
    rows = table(name, *figures, numeric=figures)
    total = sum(tally.questions for tally in groups.values())
    for group, tally in groups.items():
        accuracy = _percent(tally.right + tally.refused, tally.questions)
        rows.add_row(group, _percent(tally.questions, total), *_cells(tally, counts), accuracy)
    return rows


def _thresholds(summary: Summary, tallies: dict[float, Tally]) -> Table:
    rows = table("Threshold", *_COUNTS, "", numeric=_COUNTS)
    marked = {"now": summary.threshold, "suggested": summary.suggested_threshold}
    for threshold, tally in tallies.items():
        note = ", ".join(word for word, value in marked.items() if value == threshold)
        rows.add_row(f"{threshold:.2f}", *_cells(tally, _COUNTS), note, style=note and "bold")
    return rows


def _totals(summary: Summary) -> Iterator[tuple[str, str]]:
    totals = summary.totals
    for label, count, among, kind in (
        ("Right", totals.right, summary.answerable, "answerable questions"),
        ("Missed", totals.missed, summary.answerable, "answerable questions were refused"),
        ("Refused", totals.refused, summary.unanswerable, "unanswerable questions, rightly"),
        ("Wrong", totals.wrong, totals.questions, "questions got a wrong answer"),
    ):
        if among:
            yield label, f"{_percent(count, among):>4}  {count} of {among} {kind}"


def _advice(summary: Summary) -> Iterator[str]:
    basis = f"counting a wrong answer as the loss of {WRONG_COSTS} right ones"
    if summary.votes_by_threshold:
        basis += ", over your questions and the voted answers"
    if summary.suggested_threshold == summary.threshold:
        yield f"Keep the threshold at {summary.threshold:.2f}: no other is clearly better, {basis}."
    else:
        yield f"Suggested: CITEWELL_THRESHOLD={summary.suggested_threshold:.2f}, {basis}."
    if not summary.unanswerable:
        yield 'Add questions that must be refused ("answers": []) to see what a lower one costs.'
    if summary.totals.questions < _FEW_QUESTIONS:
        yield f"With fewer than {_FEW_QUESTIONS} questions, take this as a rough guide."


def _cells(tally: Tally, counts: tuple[str, ...]) -> list[str]:
    return [str(getattr(tally, count.lower())) for count in counts]


def _percent(part: int, whole: int) -> str:
    return f"{part / whole:.0%}"
