"""Take a model's citation marks out of its text, however it spelled them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from core.text.english.drafts import CITED_NUMBERS, CITED_SOURCE

_CODE_OR_MARK = re.compile(
    rf"(?P<code>```(?s:.*?)```|`[^`\n]+`)"
    rf"| ?(?:\[\^?(?:{CITED_SOURCE})?(?P<square>{CITED_NUMBERS})\](?:\(https?://[^\s)]*\))?"
    rf"|【(?P<wide>{CITED_NUMBERS})(?:[†:][^】\n]{{0,40}})?】"
    rf"|\((?:[a-z]+:? ){{0,4}}{CITED_SOURCE}(?P<round>{CITED_NUMBERS})(?:, [\w ]{{1,20}})?\))",
    re.IGNORECASE,
)
_LAST_WORD = re.compile(r"\S+\Z")


@dataclass(frozen=True)
class Mark:
    at: int  # In the text without its marks.
    numbers: tuple[int, ...]


def take_marks(text: str, passages: Sequence[str]) -> tuple[str, list[Mark]]:
    """Brackets in code, or that a passage has after the same word (`rows[1]`), stay as text."""
    kept, marks, length, done = [], [], 0, 0
    for found in _CODE_OR_MARK.finditer(text):
        if found["code"] or (found["square"] and _is_quoted(found, passages)):
            continue
        kept.append(text[done : found.start()])
        length += len(kept[-1])
        done = found.end()
        marks.append(Mark(length, _numbers(found["square"] or found["wide"] or found["round"])))
    return "".join(kept) + text[done:], marks


def _is_quoted(found: re.Match[str], passages: Sequence[str]) -> bool:
    word = _LAST_WORD.search(found.string[max(0, found.start() - 40) : found.start()])
    if not word or word[0][-1] in ".!?":  # After a full stop it is a footnote at most.
        return False
    return any(word[0].lstrip("(\"'") + found[0] in passage for passage in passages)


def _numbers(written: str) -> tuple[int, ...]:
    numbers: list[int] = []
    for first, last in re.findall(r"(\d+)(?: ?[-–] ?(\d+))?", written):
        numbers += range(int(first), max(int(first), int(last or first)) + 1)
    return tuple(numbers)
