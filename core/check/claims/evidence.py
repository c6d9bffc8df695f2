"""Find, anywhere in the passages, the few sentences against which a claim is tested."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from core.text.english.words import REFERS_BACK
from core.text.layout import units
from core.text.words import stems

_WINDOW_WORDS = 70  # A longer sentence, row or code block is read in overlapping windows.
_PREMISE_WORDS = 90
_MOST_EXCERPTS = 4


@dataclass(frozen=True)
class Context:
    """One passage that an answer may rest on."""

    text: str
    heading: str = ""  # What the text is about, such as its title. Read, but never quoted.
    date: str = ""  # A claim may name it.


@dataclass(frozen=True)
class Excerpt:
    context: int  # From 0.
    start: int
    end: int
    text: str
    stems: frozenset[str]
    lead: "Excerpt | None"  # What it needs: its list's lead-in, or the sentence that "it" names.


class Excerpts:
    def __init__(self, contexts: Sequence[Context]) -> None:
        self.contexts = contexts
        self.all = [
            excerpt for at, context in enumerate(contexts) for excerpt in _cut(at, context.text)
        ]
        self.heading_stems = [frozenset(stems(f"{c.date} {c.heading}")) for c in contexts]
        self._counts = Counter(stem for excerpt in self.all for stem in excerpt.stems)

    def weight(self, found: frozenset[str]) -> float:
        """Words weigh by how well they tell one excerpt from the others."""
        return math.fsum(math.log(1 + (len(self.all) + 1) / (self._counts[s] + 1)) for s in found)

    def reach(self, excerpt: Excerpt) -> frozenset[str]:
        """Its stems, with those that it takes from its heading and its lead."""
        led = excerpt.lead.stems if excerpt.lead else frozenset()
        return excerpt.stems | led | self.heading_stems[excerpt.context]

    def ranked(
        self, wanted: frozenset[str], asked: frozenset[str], among: frozenset[int]
    ) -> list[Excerpt]:
        """By the claim's words that each holds. The question's words part near ties."""

        def fit(excerpt: Excerpt) -> float:
            reach = self.reach(excerpt)
            own = self.weight(wanted & excerpt.stems) + self.weight(wanted & reach)
            return own + 0.3 * self.weight(asked & reach) - 0.02 * len(excerpt.stems)

        return sorted((e for e in self.all if e.context in among), key=fit, reverse=True)

    def cover(self, wanted: frozenset[str], ranked: Sequence[Excerpt]) -> list[Excerpt]:
        """The best excerpt, then those that add most of the claim's remaining words."""
        chosen = [ranked[0]]
        while len(chosen) < _MOST_EXCERPTS:
            left = wanted.difference(*map(self.reach, chosen))
            best = max(ranked, key=lambda excerpt: self.weight(left & excerpt.stems))
            size = sum(len(excerpt.text.split()) for excerpt in chosen)
            if not left & best.stems or size > _PREMISE_WORDS:
                break
            chosen.append(best)
        return chosen

    def premise(self, chosen: Sequence[Excerpt]) -> str:
        """The excerpts as running text, in their passages' order, under their headings."""
        lines = []
        for context, start, end in spans(chosen):
            source = self.contexts[context]
            lines += [source.date, source.heading, source.text[start:end]]
        return " ".join(_stopped(" ".join(line.split())) for line in dict.fromkeys(lines) if line)


def spans(chosen: Sequence[Excerpt]) -> list[tuple[int, int, int]]:
    """Each excerpt's context, start and end, with its lead, and with neighbours joined."""
    needed = [*chosen, *(excerpt.lead for excerpt in chosen if excerpt.lead)]
    joined: list[tuple[int, int, int]] = []
    for context, start, end in sorted((e.context, e.start, e.end) for e in needed):
        if joined and joined[-1][0] == context and start <= joined[-1][2] + 1:
            _, start, last_end = joined.pop()
            end = max(end, last_end)
        joined.append((context, start, end))
    return joined


def _cut(context: int, text: str) -> list[Excerpt]:
    excerpts: list[Excerpt] = []
    lead_in = None
    for unit in units(text):
        if unit.kind == "sentence":
            lead_in = None
        lead = lead_in
        if excerpts and REFERS_BACK.match(unit.text):
            lead = excerpts[-1]
        for start, end in _windows(text, unit.start, unit.end):
            part = text[start:end]
            excerpts.append(Excerpt(context, start, end, part, frozenset(stems(part)), lead))
        if unit.text.endswith(":"):
            lead_in = excerpts[-1]
    return excerpts


def _windows(text: str, start: int, end: int) -> list[tuple[int, int]]:
    words = [word.span() for word in re.compile(r"\S{1,40}").finditer(text, start, end)]
    step = _WINDOW_WORDS // 2
    return [
        (words[first][0], words[min(first + _WINDOW_WORDS, len(words)) - 1][1])
        for first in range(0, max(len(words) - step, 1), step)
    ]


def _stopped(line: str) -> str:
    return line if line[-1:] in ".!?:" else f"{line}."
