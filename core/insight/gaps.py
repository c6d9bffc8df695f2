"""Groups questions by meaning, and finds those that got no good answer."""

import datetime as dt
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from core.documents import Passage
from core.insight.freshness import wording
from core.insight.records import Record
from core.models.local import Models
from core.types import Refusal


class Cause(StrEnum):
    """The likeliest reason why a question got no good answer."""

    NO_DOCUMENT = "no_document"
    NOT_SHARED = "not_shared"
    NOT_FOUND = "not_found"
    VOTED_DOWN = "voted_down"


ADVICE = {
    Cause.NO_DOCUMENT: "No document is near. The answer may need writing down.",
    Cause.NOT_SHARED: "The nearest document was not among those searched for these askers.",
    Cause.NOT_FOUND: "A document is near. It may lack this, or Citewell may have missed it there.",
    Cause.VOTED_DOWN: "The answer was voted down. The text may be wrong, or the wrong one quoted.",
}


@dataclass(frozen=True)
class QuestionGroup:
    """The askings of one question."""

    questions: tuple[str, ...]  # Its wordings, the most asked first.
    asked: int
    refused: int
    down_voted: int  # Answers that someone found unhelpful.
    reasons: tuple[str, ...]
    last_asked: dt.datetime
    searched: tuple[str, ...]  # The sources that any of the askings could draw on.

    @property
    def counts(self) -> str:
        parts = {"refused": self.refused, "voted down": self.down_voted}
        return ", ".join(f"{count:,} {what}" for what, count in parts.items() if count)

    def cause(self, nearest: Passage | None) -> Cause:
        if self.down_voted > self.refused:
            return Cause.VOTED_DOWN
        if nearest is None:
            return Cause.NO_DOCUMENT
        return Cause.NOT_FOUND if nearest.source in self.searched else Cause.NOT_SHARED


def unmet(records: Iterable[Record]) -> list[Record]:
    """Returns the down-voted answers, and the refusals not since answered in the same place.

    The records must come oldest first.
    """
    refused: dict[Hashable, list[Record]] = defaultdict(list)
    disliked = []
    for record in records:
        question, origin = record.outcome.question, record.origin
        key = (origin and origin.place, wording(question.text), question.history)
        if isinstance(record.outcome, Refusal):
            if record.was_asked:
                refused[key].append(record)
        elif _is_down_voted(record):
            disliked.append(record)
        elif origin or record.was_asked:
            refused.pop(key, None)
    return [*(record for same in refused.values() for record in same), *disliked]


def group(asked: Sequence[tuple[str, Record]], models: Models) -> list[QuestionGroup]:
    """Groups records by the wording given with each. The most asked come first.

    A wording joins the group whose most asked wording is closest, so groups don't drift.
    """
    wordings = [text for text, _ in Counter(text for text, _ in asked).most_common()]
    vectors = models.sentence_embedder.embed(wordings, background=True)
    leaders, count, places = np.empty_like(vectors), 0, {}
    for text, vector in zip(wordings, vectors, strict=True):
        cosines = leaders[:count] @ vector
        if count and cosines.max() >= models.calibration.cutoffs.same_question:
            places[text] = int(cosines.argmax())
        else:
            leaders[count], places[text] = vector, count
            count += 1
    groups = defaultdict(list)
    for text, record in asked:
        groups[places[text]].append((text, record))
    return sorted(
        map(_counted, groups.values()), key=lambda g: (g.asked, g.last_asked), reverse=True
    )


def _counted(asked: Sequence[tuple[str, Record]]) -> QuestionGroup:
    records = [record for _, record in asked]
    refused = sum(isinstance(record.outcome, Refusal) for record in records)
    return QuestionGroup(
        questions=tuple(text for text, _ in Counter(text for text, _ in asked).most_common()),
        asked=len(records),
        refused=refused,
        down_voted=sum(map(_is_down_voted, records)),
        reasons=tuple(vote.reason for record in records for vote in record.votes if vote.reason),
        last_asked=max(record.outcome.asked_at for record in records),
        searched=tuple(sorted({name for r in records for name in r.outcome.question.sources})),
    )


def _is_down_voted(record: Record) -> bool:
    return not isinstance(record.outcome, Refusal) and not all(v.helpful for v in record.votes)
