"""Make a follow-up stand alone, and leave a change of topic as it is."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from core.models.network import Floats
from core.question.route import small_talk
from core.question.tidy import ASKS, tidy
from core.text.words import WORD, content_words, is_function_word, stem, stems
from core.types import Turn

Embed = Callable[[Sequence[str]], Floats]

_ELLIPSIS = re.compile(r"^(?:(?:and |but )?(?:what|how) about|and|same for)\s+(.+?)[?.!\s]*$", re.I)
_POINTER = re.compile(
    r"\b(?:(?-i:[Ii]t)(?! (?:is |be )?(?:possible|true|necessary|ok|safe|worth|make sense)\b)"
    r"|its|they|them|their|he|she|his|her|those|ones?(?=[?.]|$)|(?<=in )there|there(?=[?.]|$)"
    r"|this(?! (?:year|month|week|quarter|morning))|these"
    r"|(?:(?<=is )|(?<=does )|(?<=did )|(?<=for )|(?<=do )|(?<=was )|(?<=will )|^)that"
    r"|that(?=[?.]|$))\b",
    re.IGNORECASE,
)
_PHRASE = re.compile(r"(?<!^)\b[A-Z][\w-]*(?: [A-Z][\w-]*)+|\w(?:[\w.-]*\w)?")
_TURNS = 4  # How far back a topic can come from.
_TOPIC_WORDS = 8
_SAME_ROLE = 0.3  # The cosine above which a new word replaces an old one, as Oslo does Lisbon.
_SAME_KIND = 0.55  # The same, for a bare "Oslo?", which could as well be a new topic.


@dataclass(frozen=True)
class Resolved:
    own: str  # What this turn asks, with an ellipsis filled in.
    topic: str = ""  # The thread's words that the turn doesn't repeat.
    leans: bool = False  # Whether it means nothing without them.

    @property
    def standalone(self) -> str:
        return f"{self.own} ({self.topic})" if self.leans and self.topic else self.own


def resolve(message: str, history: Sequence[Turn], embed: Embed) -> Resolved:
    earlier = [turn.text for turn in history if turn.role == "user" and not small_talk(turn.text)]
    first, *rest = (tidy(text) for text in (*earlier[-_TURNS:], message))
    resolved = Resolved(first)
    for text in rest:
        resolved = _follow(resolved, text, embed)
    return resolved


def _follow(before: Resolved, text: str, embed: Embed) -> Resolved:
    ellipsis = _ELLIPSIS.match(text)
    fragment = ellipsis[1] if ellipsis else text.removesuffix("?")
    brief = len(content_words(fragment)) <= 4 if ellipsis else len(text.split()) <= 2
    if brief and not ASKS.match(fragment):
        filled = _substitute(before.own, fragment, embed, _SAME_ROLE if ellipsis else _SAME_KIND)
        if filled:
            return Resolved(filled, before.topic if before.leans else "", before.leans)
    said = stems(text)
    words = content_words(f"{before.topic if before.leans else ''} {before.own}")
    topic = list(dict.fromkeys(word for word in words if stem(word) not in said))
    leans = bool(ellipsis) or _points_back(text) or not content_words(text)
    return Resolved(text, " ".join(topic[:_TOPIC_WORDS]), leans)


def _points_back(text: str) -> bool:
    """A pronoun late in a message usually points inside it."""
    pointer = _POINTER.search(text)
    return pointer is not None and len(content_words(text[: pointer.start()])) <= 3


def _substitute(question: str, fragment: str, embed: Embed, floor: float) -> str | None:
    """Put the fragment's new words in the place of those that played their role."""
    known, kept = stems(question), stems(fragment)
    new = " ".join(word for word in fragment.split() if _is_new(word, known))
    old = [phrase for phrase in _PHRASE.finditer(question) if _is_new(phrase[0], kept)]
    old = [phrase for phrase in old if not question[: phrase.start()].lower().endswith("how ")]
    if not new or not old:
        return None
    left, _, right = (side.strip().lower() for side in fragment.partition(new))
    vectors = embed([new, *(phrase[0] for phrase in old)])

    def fit(at: int) -> float:
        phrase = old[at]
        before, after = question[: phrase.start()].lower(), question[phrase.end() :].lower()
        led = left not in {"", "the", "a", "an"} and before.endswith(f" {left} ")
        same_place = led or (bool(right) and after.startswith(f" {right}"))
        both_names = phrase[0][0].isupper() and new[0].isupper()
        return float(vectors[at + 1] @ vectors[0]) + 0.3 * same_place + 0.2 * both_names

    best = max(range(len(old)), key=fit)
    filled = question[: old[best].start()] + new + question[old[best].end() :]
    return filled if fit(best) >= floor else None


def _is_new(phrase: str, known: set[str]) -> bool:
    return any(not is_function_word(w) and stem(w) not in known for w in WORD.findall(phrase))
