"""Cut a chatty message down to what it asks."""

import re

from core.text.layout import units
from core.text.words import content_words

_EMOJI = re.compile(
    r"(?<![\w:]):[a-z][a-z0-9_+-]*:(?![\w:])|[\u2600-\u27bf\ufe0f\U0001f000-\U0001faff]"
)
_OPENER = re.compile(
    r"^(?:(?:hi|hello|hey|yo|btw|by the way|um+|oops|ouch|so|then|also|please|pls|anyway)\b"
    r"(?: (?:all|team|folks|there|everyone)\b)?"
    r"|(?:(?:good )?(?:morning|afternoon)|ok(?:ay)?(?: done)?|nice|great|cool|thanks|thank you|well"
    r"|(?:i am |i'm )?sorry|got it|i see|no worries|(?:quick |dumb |silly )?q(?:uestion)?)"
    r"(?= ?[,.!:;-])"
    r"|(?:(?:can|could) (?:you|someone|anyone) (?:please )?)?(?:tell|remind) me(?! about| more)"
    r"|(?:do you|does any(?:one|body)|any(?:one|body)) know|i (?:want|need|would like) to know"
    r"|i meant?(?: to ask)?|(?:i was |just )?wondering)[\s,.!:;-]+",
    re.IGNORECASE,
)
_CLOSER = re.compile(
    r"[\s,]*\b(?:please|pls|thanks|thank you|thx|tia)\b[.!]*(?=\??$)", re.IGNORECASE
)
_MOST_OPENERS = 6
_LONGEST_CLAUSE = 400
_ASKING = (
    r"(?:wh(?:at|ich|o|om|ose|en|ere|y)|how|is|are|was|were|do|does|did|can|could|should|will"
    r"|would|may|must|am)(?:['’]?s)?\b"
)
ASKS = re.compile(_ASKING, re.IGNORECASE)
_CLAUSE = re.compile(
    rf"(?:^|[.!?:;,]\s+|\s[-–—]\s+)(?:(?:but|so|and) )?(?={_ASKING})", re.IGNORECASE
)


def tidy(message: str) -> str:
    """The message without greetings, politeness and emoji."""
    text = " ".join(_EMOJI.sub(" ", message).split())
    for _ in range(_MOST_OPENERS):
        if (shorter := _OPENER.sub("", text)) == text or not content_words(shorter):
            break
        text = shorter
    text = _CLOSER.sub("", text)
    return text if content_words(text) else " ".join(message.split())


def focus(text: str) -> str:
    """The clause that asks, without the story around it, as a well-formed question."""
    starts = [clause.end() for clause in _CLAUSE.finditer(text)]
    clauses = [units(text[start : start + _LONGEST_CLAUSE])[0].text for start in starts]
    asked = [clause for clause in clauses if clause.endswith("?")] or clauses
    return as_question(asked[0] if asked else text)


def as_question(text: str) -> str:
    text = re.sub(r"\b(what|who|where|how)['’]?s\b", r"\1 is", text, flags=re.IGNORECASE)
    text = re.sub(r"\bi\b(?!\.)", "I", text)
    return text[:1].upper() + text[1:].rstrip(" .?!") + "?"
