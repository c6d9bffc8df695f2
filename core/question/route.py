"""Sort a message by rules: small talk, or a question with a type and a complexity."""

import re

from core.text.english import questions as english
from core.text.facts import identifiers
from core.text.words import content_words
from core.types import Complexity, QuestionType

_HELP = "I answer questions from your team's documents and show the evidence, or say that I can't."
_SMALL_TALK = {
    english.GREETING: "Hello! Ask me anything that your team's documents cover.",
    english.THANKS: "Glad to help.",
    english.FAREWELL: "Goodbye!",
    english.ASKS_FOR_HELP: _HELP,
}
_CUES = {  # The first that matches gives the type.
    english.COMPARES: QuestionType.COMPARATIVE,
    english.REPORTS_A_FAULT: QuestionType.TROUBLESHOOTING,
    english.ASKS_FOR_STEPS: QuestionType.PROCEDURAL,
    english.NAMES_A_SETTING: QuestionType.CONFIGURATION,
    english.NAMES_CODE: QuestionType.TECHNICAL,
}


def small_talk(text: str) -> str | None:
    """The reply to a message that asks nothing of the documents."""
    words = " ".join(re.findall(r"\w+", re.sub(r":[\w+-]+:", " ", text)))
    if not words and "?" in text:
        return _HELP
    return next((reply for cue, reply in _SMALL_TALK.items() if cue.fullmatch(words)), None)


def question_type(text: str) -> QuestionType:
    plain = QuestionType.TECHNICAL if identifiers(text) else QuestionType.FACTUAL
    return next((kind for cue, kind in _CUES.items() if cue.search(text)), plain)


def complexity(text: str) -> Complexity:
    load = len(content_words(text)) + 2 * len(english.SUBCLAUSE.findall(text))
    if question_type(text) is QuestionType.COMPARATIVE:
        load += 6
    if load <= 9:
        return Complexity.SIMPLE
    return Complexity.MODERATE if load <= 16 else Complexity.COMPLEX
