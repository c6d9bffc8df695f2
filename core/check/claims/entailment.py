"""Ask the entailment model about each claim and the evidence that was found for it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from core.check.claims.evidence import Excerpt, Excerpts
from core.errors import SettingsError
from core.models.local import Classifier, Embedder

_SURE = 0.9
_WIDE_WORDS = 150
_WIDE_CANDIDATES = 40
_YES_OR_NO = re.compile(
    r"(?:^|(?<=[.!?,:] ))(?:(?:do|does|did)|(?P<verb>is|are|was|were|can|could|may|must|should"
    r"|will|would|has|have)) (?P<rest>[^?]+)\??\s*$",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Trial:
    hypothesis: str
    ranked: Sequence[Excerpt]  # Every excerpt that it may rest on, best first.
    chosen: Sequence[Excerpt]
    entailed: float = 0.0
    contradicted: float = 0.0


@dataclass(frozen=True)
class Judge:
    model: Classifier
    embedder: Embedder
    excerpts: Excerpts

    def hear(self, trials: Sequence[Trial]) -> list[Trial]:
        """A claim that its closest sentences leave in doubt is heard again, on more of them."""
        heard = self._score(trials)
        doubted = [at for at, trial in enumerate(heard) if trial.entailed < _SURE]
        again = self._score(self._widen([heard[at] for at in doubted]))
        for at, wide in zip(doubted, again, strict=True):
            close = heard[at]
            swayed = close.entailed < 0.5 <= wide.entailed  # Then one more excerpt is quoted.
            heard[at] = replace(
                close,
                chosen=wide.chosen[: len(close.chosen) + swayed],
                entailed=max(close.entailed, wide.entailed),
                contradicted=min(close.contradicted, wide.contradicted),
            )
        return heard

    def _score(self, trials: Sequence[Trial]) -> list[Trial]:
        labels = list(self.model.labels)
        if not {"entailment", "contradiction"} <= set(labels):
            raise SettingsError("The entailment model must label entailment and contradiction.")
        logits = self.model.logits([(self._premise(trial), trial.hypothesis) for trial in trials])
        odds = np.exp(logits) / np.exp(logits).sum(axis=1, keepdims=True)
        columns = odds[:, [labels.index("entailment"), labels.index("contradiction")]]
        return [
            replace(trial, entailed=entailed, contradicted=contradicted)
            for trial, (entailed, contradicted) in zip(trials, columns.tolist(), strict=True)
        ]

    def _premise(self, trial: Trial) -> str:
        """Whole excerpts give way, the least useful first, so that the model cuts none short."""
        room = self.model.window - self.model.count(trial.hypothesis) - 4
        chosen = list(trial.chosen)
        while len(chosen) > 1 and self.model.count(self.excerpts.premise(chosen)) > room:
            chosen.pop()
        return self.excerpts.premise(chosen)

    def _widen(self, trials: Sequence[Trial]) -> list[Trial]:
        """Add the excerpts that are nearest in meaning, whatever their words."""
        texts = [trial.hypothesis for trial in trials]
        texts += [excerpt.text for trial in trials for excerpt in trial.ranked[:_WIDE_CANDIDATES]]
        texts = list(dict.fromkeys(texts))
        vectors = dict(zip(texts, self.embedder.embed(texts), strict=True))
        widened = []
        for trial in trials:
            chosen, meaning = list(trial.chosen), vectors[trial.hypothesis]
            others = [other for other in trial.ranked[:_WIDE_CANDIDATES] if other not in chosen]
            others.sort(key=lambda excerpt: float(vectors[excerpt.text] @ meaning))
            while others and sum(len(excerpt.text.split()) for excerpt in chosen) < _WIDE_WORDS:
                chosen.append(others.pop())
            widened.append(replace(trial, chosen=chosen))
        return widened


def affirmed(question: str) -> str:
    """What "Yes" to the question asserts; empty if it is no yes-or-no question."""
    found = _YES_OR_NO.search(question[-500:])
    if not found:
        return ""
    words = found["rest"].split()
    if found["verb"] and words:
        # Where the subject ends is a guess, which the model forgives.
        after = next((at for at, word in enumerate(words) if word in ("be", "been")), 0)
        after = after or (2 if words[0].lower() in ("the", "a", "an", "our", "my") else 1)
        words.insert(after, found["verb"].lower())
    return " ".join(words) + "."
