"""Reads a message as Slack delivers it: who sent it, and its markup as plain text."""

import re

from bot.slack.api import Payload

_MARKUP = re.compile(r"<([^<>|]*)(?:\|([^<>]*))?>")
QUESTION_MARK = re.compile(r"\w\W{0,3}[?？؟](?![\w=])")
_QUESTION_WORD = re.compile(
    r"\W*(?:who|what|when|where|why|how|which|is|are|does|do|can|should|and)\b", re.IGNORECASE
)


def plain_text(markup: str, bot: str) -> str:
    """What the person typed, without the bot's name."""
    unnamed = re.sub(rf"[*_]?<@{bot}(?:\|[^<>]*)?>[*_]?[:,]? ?", "", markup)
    text = _MARKUP.sub(_spelled, unnamed).replace("\0", "")
    return text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&").strip()


def _spelled(found: re.Match[str]) -> str:
    target, label = found.groups()
    if target.startswith(("@", "#", "!")):
        return f"{'#' * target.startswith('#')}{label}" if label else ""
    return label or target.removeprefix("mailto:")


def is_from_person(message: Payload) -> bool:
    is_speech = message.get("subtype") in (None, "file_share", "thread_broadcast")
    return (
        is_speech
        and not message.get("bot_id")
        and message.get("user") not in (None, "USLACKBOT", "USLACK")
    )


def looks_like_question(text: str) -> bool:
    return bool(QUESTION_MARK.search(text) or _QUESTION_WORD.match(text))
