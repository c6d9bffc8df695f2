"""Splits a long numbered procedure, so that a reply shows its first steps and folds the rest."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from core.documents import clip
from core.types import Statement

_SHOWN = 5
_LEAST_FOLDED = 4  # Fewer steps take less room than the click that would open them.
_STEP = re.compile(r"^ *```(?s:.*?)(?:^ *```|\Z)|^(\d{1,4})[.)] ", re.MULTILINE)  # Skips code.
_AFTER_LIST = re.compile(r"```(?s:.*?)(?:```|\Z)|(\n)\n(?=[^\s`])")

_Position = tuple[int, int]  # The index of a statement, and an offset in its text.


@dataclass(frozen=True)
class Fold:
    before: list[Statement]
    title: str
    folded: list[Statement]
    after: list[Statement]  # What follows the list, such as a warning, stays in view.


def fold_steps(statements: Sequence[Statement]) -> Fold | None:
    """Returns None if there is no long procedure. Words in bold are never folded."""
    steps = _longest_run(statements)
    if len(steps) < _SHOWN + _LEAST_FOLDED:
        return None
    end = _end_of_list(statements, steps[-1][1])
    bold = [(n, s.emphasis[1]) for n, s in enumerate(statements) if s.emphasis]
    last_bold = max((at for at in bold if at <= end), default=(0, 0))
    hidden = [(number, at) for number, at in steps[_SHOWN:] if at >= last_bold]
    if len(hidden) < _LEAST_FOLDED:
        return None
    first, start = hidden[0]
    return Fold(
        _between(statements, (0, 0), start),
        f"Steps {first} to {steps[-1][0]}",
        _between(statements, start, end),
        _between(statements, end, (len(statements), 0)),
    )


def _longest_run(statements: Sequence[Statement]) -> list[tuple[int, _Position]]:
    """Returns the longest series of steps that are numbered one after another."""
    runs: list[list[tuple[int, _Position]]] = [[]]
    for index, statement in enumerate(statements):
        for step in _STEP.finditer(statement.text):
            if step[1]:
                if runs[-1] and runs[-1][-1][0] + 1 != int(step[1]):
                    runs.append([])
                runs[-1].append((int(step[1]), (index, step.start())))
    return max(runs, key=len)


def _end_of_list(statements: Sequence[Statement], last_step: _Position) -> _Position:
    index, offset = last_step
    text = statements[index].text
    breaks = (found.start() for found in _AFTER_LIST.finditer(text, offset) if found[1])
    return index, next(breaks, len(text))


def _between(statements: Sequence[Statement], start: _Position, end: _Position) -> list[Statement]:
    pieces = [
        _slice(each, start[1] if n == start[0] else 0, end[1] if n == end[0] else len(each.text))
        for n, each in enumerate(statements)
        if start[0] <= n <= end[0]
    ]
    return [piece for piece in pieces if piece.text.strip()]


def _slice(statement: Statement, start: int, end: int) -> Statement:
    bold = statement.emphasis
    return replace(
        statement,
        text=statement.text[start:end].rstrip(),
        heading="" if start else statement.heading,
        emphasis=bold and (bold[0] - start, bold[1] - start),
        links=clip(statement.links, start, end),
    )
