"""Five cheap rules that stop a generated draft before any model has to read it."""

import re
from collections.abc import Sequence

from core.documents import Passage
from core.draft import Brief
from core.text.terms import fold, terms

_LONGEST_WORDS = 800
_LEAST_GROUNDING = 0.25
_FEW_WORDS = 4  # An answer this short may be right with no word of the question or the evidence.
_OPEN_QUESTION = re.compile(r"(?:what|who|when|where|why|how)\b(?!.* or )")
_HEDGE = re.compile(
    r"\b(?:maybe|perhaps|probably|presumably|i (?:think|believe|guess|assume|suppose))\b"
)


def broken_rule(text: str, brief: Brief, passages: Sequence[Passage]) -> str:
    """The first fault in plain words, or nothing. `text` is without its citation marks."""
    question = fold(brief.standalone)
    evidence = fold("\n".join(passage.chunk.searchable for passage in passages))
    words, said = re.findall(r"\w+", fold(text)), terms(text)
    asked, known = terms(question), terms(evidence)
    if not words or len(words) > _LONGEST_WORDS:
        return "The draft was too long." if words else "The draft was empty."
    adds_nothing = set(words) <= set(re.findall(r"\w+", question))
    if adds_nothing and (text.endswith("?") or _OPEN_QUESTION.match(question)):
        return "The draft only repeated the question."
    if len(said) > _FEW_WORDS and len(said & known) < _LEAST_GROUNDING * len(said):
        return "The draft had few of its words from the evidence."
    if len(said) > _FEW_WORDS and asked and not asked & said and brief.hits[0].score < 0:
        return "The draft was not about the question."
    if any(hedge not in evidence for hedge in _HEDGE.findall(fold(text))):
        return "The draft hedged where the evidence does not."
    return ""
