"""A question as it is matched against evidence: its form, its weighted words, its identifiers."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from enum import Enum
from functools import cached_property
from itertools import pairwise

from core.question.route import route
from core.question.tidy import as_question, focus
from core.text.words import WORD, content_words, is_function_word, short_forms, stem, stems
from core.types import QuestionType

Rarity = Callable[[Iterable[str]], Mapping[str, float]]

_YES_OR_NO = re.compile(
    r"(?:is|are|was|were|do|does|did|can|could|should|will|would|may|must|am)\b"
)
_AMOUNT = re.compile(
    r"\bhow (?:many|much|long|often|big|large|far|low|high|old|soon|quickly|fast)\b"
    r"|^when\b(?! should)"
    r"|\b(?:what|which) (?:year|date|time|percent\w*|port|version)|\bwhat %"
    r"|^what (?:is|was|are)\b.*\b(?:max(?:imum)?|min(?:imum)?|limit|price|cap|number of|date)\b"
)
_ACCOUNT = re.compile(
    r"^(?:how|why)\b|\b(?:differen\w+|purpose|meaning|origin|happens?|comes? from)\b"
    r"|^what (?:does|do|is) .* (?:do|mean|say|about|for)\?"
)
# These say what kind of answer is wanted, so the evidence need not repeat them.
_ASKING_WORDS = re.compile(
    r"(?<=\bhow )(?:long|often|far|soon|quickly|big)\b|\b(?:differ\w*|compared?|versus)\b",
    re.IGNORECASE,
)
_IDENTIFIER = re.compile(r"(?<![\w.])\w+(?:[-._:/]\w+)*")


class Form(Enum):
    """What kind of thing would answer."""

    FACT = "fact"
    AMOUNT = "amount"
    YES_OR_NO = "yes or no"
    EXPLANATION = "explanation"
    STEPS = "steps"

    @property
    def explains(self) -> bool:
        return self in (Form.EXPLANATION, Form.STEPS)


@dataclass(frozen=True)
class Query:
    text: str  # Stands alone. What it took from a thread follows in brackets.
    topic: str
    rarity: Rarity
    rewritten: bool = False  # Cut from a longer question, so its grammar may be off.

    @cached_property
    def own(self) -> str:
        return self.text.removesuffix(f" ({self.topic})")

    @property
    def leans(self) -> bool:
        return self.own != self.text

    @cached_property
    def spoken(self) -> str:
        """As a reader was trained to be asked."""
        return as_question(self.own) + self.text[len(self.own) :]

    @cached_property
    def focus(self) -> str:
        return focus(self.own)

    @cached_property
    def form(self) -> Form:
        asked = self.focus.lower()
        if _YES_OR_NO.match(asked):
            return Form.YES_OR_NO
        if _AMOUNT.search(asked):
            return Form.AMOUNT
        if route(self.own).type in (QuestionType.PROCEDURAL, QuestionType.TROUBLESHOOTING):
            return Form.STEPS
        defines = re.match(r"what (?:is|are)\b", asked) and len(content_words(asked)) <= 3
        about = _ACCOUNT.search(asked)
        if defines or about or not re.search(r"\b(?:wh[aieo]\w*|how)\b", asked):
            return Form.EXPLANATION
        return Form.FACT

    @cached_property
    def plain(self) -> bool:
        """Whether it is one impersonal question of fact: the kind that readers are trained on."""
        personal = re.search(r"\b(?:i|me|my|we|us|our|you|your)\b", self.own, re.IGNORECASE)
        short_answer = self.form in (Form.FACT, Form.AMOUNT)
        return short_answer and self.focus == self.spoken and not (personal or self.rewritten)

    @cached_property
    def weights(self) -> Mapping[str, float]:
        """Each content word's rarity in the documents, from 0 to 1."""
        return self.rarity(content_words(_ASKING_WORDS.sub(" ", self.own)))

    @cached_property
    def topic_weights(self) -> Mapping[str, float]:
        return self.rarity(content_words(self.topic))

    @cached_property
    def pairs(self) -> list[tuple[str, str]]:
        """Content words that stand side by side, as in "jury leave"."""
        adjacent = (
            pair
            for part in re.split(r"[,;:?!]|\. ", self.own)
            for pair in pairwise(WORD.findall(part))
        )
        return [pair for pair in adjacent if not any(map(is_function_word, pair))]

    @cached_property
    def identifiers(self) -> list[str]:
        """Names such as KX-4107 or db.t2.small, of which a near match is another thing."""
        return [name for name in _IDENTIFIER.findall(self.own) if _is_identifier(name)]

    def missing(
        self, evidence: str, weights: Mapping[str, float] | None = None
    ) -> dict[str, float]:
        """The question's words that the evidence lacks, with their weights."""
        found = stems(evidence)
        weights = self.weights if weights is None else weights
        absent = {word: weight for word, weight in weights.items() if stem(word) not in found}
        short = short_forms(evidence) if any(len(word) <= 6 for word in absent) else set()
        return {word: weight for word, weight in absent.items() if stem(word) not in short}

    def coverage(self, evidence: str, weights: Mapping[str, float] | None = None) -> float:
        total = sum((self.weights if weights is None else weights).values())
        return 1 - sum(self.missing(evidence, weights).values()) / total if total else 1.0

    def names(self, word: str) -> bool:
        """Whether the asker wrote the word as a name: with a capital that no rule called for."""
        opens = re.search(rf"(?:^|[.!?:] ){re.escape(word)}\b", self.own)
        every_word = all(other[0].isupper() for other in self.weights if other.isalpha())
        return word[0].isupper() and not opens and not (every_word and len(self.weights) > 3)

    def missing_identifiers(self, evidence: str) -> list[str]:
        return [name for name in self.identifiers if not mentions(evidence, name)]


def mentions(text: str, name: str) -> bool:
    """Whether the whole name occurs, in any letter case and with any separators."""
    parts = re.findall(r"[^\W\d_]+|\d+", name)
    pattern = r"(?<![^\W_])" + r"[-._:/ ]?".join(map(re.escape, parts)) + r"s?(?![^\W_]|\.\d)"
    return bool(parts) and re.search(pattern, text, re.IGNORECASE) is not None


def _is_identifier(name: str) -> bool:
    numbered = re.search(r"^[^\W\d_].*[-._:]\w*\d|^[^\W\d_]+\d+[-.]\w|^[^\W\d_]+\d{3}", name)
    return bool(numbered or "_" in name.strip("_") or re.fullmatch(r"v?\d+(?:\.\d+){2,}", name))
