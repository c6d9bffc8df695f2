"""Whether a text holds a question's expected answer, judged loosely enough to learn from."""

from collections.abc import Sequence
from pathlib import PurePath

from bot.evaluation.matching import holds
from bot.evaluation.scoring import LabelledQuestion
from core.text.words import content_stems, stems

_PHRASE_WORDS = 6
_ENOUGH_WORDS = 8


def answers(question: LabelledQuestion, text: str, document: str) -> bool:
    """The document must be a gold one, if the question names any."""
    gold = {PurePath(name).name for name in question.gold_docs}
    if not question.expected or (gold and PurePath(document).name not in gold):
        return False
    return all(_share_stated(question, group, text) >= 1 for group in question.expected)


def answering_units(question: LabelledQuestion, texts: Sequence[str]) -> list[bool]:
    """Of a passage that answers. A long answer may be spread over several sentences."""
    shares = [_share_stated(question, question.expected[0], text) for text in texts]
    enough = 1 if max(shares) >= 1 else 0.7 * max(shares)
    return [share >= enough and share > 0 for share in shares]


def _share_stated(question: LabelledQuestion, expected: Sequence[str], text: str) -> float:
    """From 1 on, one of the answers counts as stated: a phrase whole, and a paragraph in part."""

    def share(answer: str) -> float:
        words = content_stems(answer)
        new = words - stems(question.question) or words
        if len(answer.split()) <= _PHRASE_WORDS:
            return float(holds(text, answer) or (len(new) > 1 and new <= stems(text)))
        return len(new & stems(text)) / min(len(new) / 2 or 1, _ENOUGH_WORDS)

    return max(map(share, expected))
