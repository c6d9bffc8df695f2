"""Split a comparison into one question about each side."""

import re
from itertools import takewhile

from core.rewrite.tidy import ASKS
from core.words import content_words, is_function_word
from core.write.draft import Side

_DIFFERENCE = re.compile(
    r"(?:differences? (?:between|of)|^compare) (.+?) "
    r"(?:and|vs\.?|versus|with|to) ((?:[^?.,]|\.\w)+)"
    r"|^(?:how )?(?:does|do|is|are) (.+?) (?:differ|different|compare) "
    r"(?:from|to|with) ((?:[^?.,]|\.\w)+)"
    r"|^([^?:,]+?) (?:vs\.?|versus) ([^?:,]+)\??$",
    re.IGNORECASE,
)
_JOINTS = (r" (?:vs\.?|versus|compared (?:to|with)) ", r",? or ", r" and ")


def split_sides(text: str) -> tuple[Side, ...]:
    """Two sides, or none when the wording doesn't show them."""
    whole = _DIFFERENCE.search(text)
    if whole and not ASKS.match(whole[5] or ""):
        return tuple(Side(name, f"What is {name}?") for name in whole.groups() if name)
    joint = next(filter(None, (re.search(cue, text, re.IGNORECASE) for cue in _JOINTS)), None)
    if not joint:
        return ()
    before, after = text[: joint.start()].split(), text[joint.end() :].split()
    after = after[len(list(takewhile(is_function_word, after))) :]
    left = list(takewhile(lambda word: _inside(word) and word[-1] not in ",:", reversed(before)))
    right = list(takewhile(_inside, after))
    right = right[: next((at + 1 for at, word in enumerate(right) if word[-1] in ",:?."), None)]
    size = min(len(left), len(right))
    if not size:
        return ()
    # The sides are as long as each other, unless capitals show a longer name.
    n, m = (max(size, len(list(takewhile(str.istitle, words)))) for words in (left, right))
    head, tail = before[:-n], after[m:]
    names = " ".join(before[-n:]), " ".join(after[:m]).rstrip(",:?.")
    closing = after[m - 1][len(after[m - 1].rstrip(",:?.")) :]
    return tuple(Side(name, " ".join([*head, name + closing, *tail])) for name in names)


def _inside(word: str) -> bool:
    return bool(content_words(word))
