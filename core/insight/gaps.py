"""What the documents lack: refused and down-voted questions, grouped by meaning."""

import datetime as dt
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from core.insight.freshness import wording
from core.insight.records import Record
from core.models.network import Floats
from core.types import Refusal

_SAME_MEANING = 0.7  # The cosine between two wordings of one question.


@dataclass(frozen=True)
class Gap:
    questions: tuple[str, ...]  # Its wordings, the most asked first.
    asked: int
    refused: int
    down_voted: int  # Answers that someone found unhelpful.
    reasons: tuple[str, ...]
    last_asked: dt.datetime

    @property
    def counts(self) -> str:
        parts = {"refused": self.refused, "voted down": self.down_voted}
        return ", ".join(f"{count:,} {what}" for what, count in parts.items() if count)


def unmet(records: Iterable[Record]) -> list[Record]:
    """The down-voted answers, and the refusals not since answered in the same place.

    The records must come oldest first.
    """
    refused: dict[Hashable, list[Record]] = defaultdict(list)
    disliked = []
    for record in records:
        question, origin = record.outcome.question, record.origin
        key = (origin and origin.place, wording(question.text), question.history)
        if isinstance(record.outcome, Refusal):
            refused[key] += [record] * record.was_asked
        elif not all(vote.helpful for vote in record.votes):
            disliked.append(record)
        elif origin or record.was_asked:
            refused.pop(key, None)
    return [*(record for same in refused.values() for record in same), *disliked]


def group(
    asked: Sequence[tuple[str, Record]], embed: Callable[[Sequence[str]], Floats]
) -> list[Gap]:
    """Groups records by the wording given with each. The most asked come first.

    A wording joins the group whose most asked wording is closest, so groups don't drift.
    """
    wordings = [text for text, _ in Counter(text for text, _ in asked).most_common()]
    vectors = embed(wordings)
    leaders, count, places = np.empty_like(vectors), 0, {}
    for text, vector in zip(wordings, vectors, strict=True):
        cosines = leaders[:count] @ vector
        if count and cosines.max() >= _SAME_MEANING:
            places[text] = int(cosines.argmax())
        else:
            leaders[count], places[text] = vector, count
            count += 1
    groups = defaultdict(list)
    for text, record in asked:
        groups[places[text]].append((text, record))
    return sorted(map(_gap, groups.values()), key=lambda g: (g.asked, g.last_asked), reverse=True)


def _gap(asked: Sequence[tuple[str, Record]]) -> Gap:
    records = [record for _, record in asked]
    refused = sum(isinstance(record.outcome, Refusal) for record in records)
    return Gap(
        questions=tuple(text for text, _ in Counter(text for text, _ in asked).most_common()),
        asked=len(records),
        refused=refused,
        down_voted=len(records) - refused,
        reasons=tuple(vote.reason for record in records for vote in record.votes if vote.reason),
        last_asked=max(record.outcome.asked_at for record in records),
    )
