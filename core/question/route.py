"""Sort a message by rules: small talk, or a question with a type and a complexity."""

import re
from dataclasses import dataclass

from core.text.words import content_words
from core.types import Complexity, QuestionType

_SMALL_TALK = {
    r"(?:hi|hello|hey|hiya|howdy|yo|(?:good )?(?:morning|afternoon|evening))"
    r"(?: there| all| team| citewell)?(?: how are you)?|how are you(?: doing| today)?": (
        "Hello! Ask me anything that your team's documents cover."
    ),
    r"(?:(?:ok|okay|great|cool|nice|perfect|awesome|got it|i see|many) ?)*"
    r"(?:(?:thanks|thank you|thx|ty|cheers)(?: a lot| so much| very much| again| citewell)?"
    r"(?: for (?:the|your) \w+| that helps| that helped)?)?": "Glad to help.",
    r"bye|goodbye|see you|good night": "Goodbye!",
    r"help|who are you|what are you|what can you do|what do you do": (
        "I answer questions from your team's documents and show the evidence, or say that I can't."
    ),
}

# The first that matches gives the type.
_CUES = {
    QuestionType.COMPARATIVE: r"\b(?:vs|versus|compared?|comparison|differences?|differs?)\b"
    r"|\bdifferent from\b|\b(?:long|high|low|cheap|bigg)er\b.*\bor\b|\bor\b.*\bwhich\b"
    r"|\band\b.*\b(?:each|both|respectively)\b|^(?:which|who)\b.*[,:].*\bor\b"
    r"|^(?:which|who|what)\b.*\b(?:first|more|less|is \w+er)\b.*\bor\b",
    QuestionType.TROUBLESHOOTING: r"\b(?:errors?|fail(?:s|ed|ing|ure)?|broken|crash\w*|stuck|fix"
    r"|troubleshoot\w*|not working|(?:doesn|won|can|isn)['’]?t (?:work|start|connect|open))\b",
    QuestionType.PROCEDURAL: r"\bhow (?:do|can|should|would) (?:i|we|you|one)\b|\bhow to\b"
    r"|\bsteps\b"
    r"|\b(?:procedure|process) (?:for|to|of)\b|\bwalk me\b|\bwhat (?:do|should) (?:i|we) do\b",
    QuestionType.CONFIGURATION: r"\b(?:settings?|config\w*|env(?:ironment)? var\w*|flags?|"
    r"parameters?|defaults?)\b",
    QuestionType.TECHNICAL: r"`|\w_\w|\b(?:api|endpoint|command|function|syntax|query|field|column"
    r"|port|sdk|cli)\b|\b[a-z]+-\d{2,}\b",
}
_PASSAGES = {QuestionType.TECHNICAL: 2, QuestionType.COMPARATIVE: 4}


@dataclass(frozen=True)
class Route:
    type: QuestionType
    complexity: Complexity

    @property
    def passages(self) -> int:
        """How many the writer starts with."""
        return _PASSAGES.get(self.type, 3) + (self.complexity == Complexity.COMPLEX)


def small_talk(text: str) -> str | None:
    """The reply to a message that asks nothing of the documents."""
    bare = " ".join(re.findall(r"\w+", re.sub(r":[\w+-]+:", " ", text.lower())))
    bare = bare or "help" * ("?" in text)
    return next((reply for cue, reply in _SMALL_TALK.items() if re.fullmatch(cue, bare)), None)


def route(text: str) -> Route:
    lowered = text.lower()
    matches = (kind for kind, cue in _CUES.items() if re.search(cue, lowered))
    kind = next(matches, QuestionType.FACTUAL)
    clauses = len(re.findall(r"\b(?:who|whose|which|that|if|when|because|but)\b|[?;]", lowered))
    load = len(content_words(text)) + 2 * clauses + 6 * (kind == QuestionType.COMPARATIVE)
    if load <= 9:
        return Route(kind, Complexity.SIMPLE)
    return Route(kind, Complexity.MODERATE if load <= 16 else Complexity.COMPLEX)
