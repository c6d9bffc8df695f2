"""Split a comparison into one question about each side."""

import re
from itertools import takewhile

from core.draft import Side
from core.text.words import content_words, is_function_word

_SIDE = r"((?:[^?.,]|\.\w){1,100}?)"
_END = r"(?:[?,]|\.(?!\w)|$)"
_DIFFERENCES = (
    rf"(?:differences? in|^(?:how )?(?:does|do|is|are)) (?P<of>.{{1,100}}?)(?: differ\w*)? "
    rf"between {_SIDE} and {_SIDE}{_END}",
    rf"^compare (?P<of>.{{1,100}}?) (?:for|in|of|on) {_SIDE} (?:and|vs\.?|with|to) {_SIDE}{_END}",
    rf"(?:differences? (?:between|of)|^compare)(?P<of>) {_SIDE} "
    rf"(?:and|vs\.?|with|to) {_SIDE}{_END}",
    rf"^(?:how )?(?:does|do|is|are)(?P<of>) (.{{1,100}}?) (?:differ\w*|compare) "
    rf"(?:from|to|with) {_SIDE}{_END}",
)
_JOINTS = (r" (?:vs\.?|versus|compared (?:to|with)) ", r",? or ", r" and ")


def split_sides(text: str) -> tuple[Side, ...]:
    """Two sides, or none when the wording doesn't show them."""
    for pattern in _DIFFERENCES:
        if whole := re.search(pattern, text, re.IGNORECASE):
            of = (
                f"{whole['of']} for "
                if content_words(whole["of"].replace("difference", ""))
                else ""
            )
            return tuple(Side(name, f"What is {of}{name}?") for name in whole.groups()[1:])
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
    opening = ["What is"] if all(map(_inside, head + tail)) else []  # "Basic vs Pro price?"
    return tuple(Side(name, " ".join([*opening, *head, name + closing, *tail])) for name in names)


def _inside(word: str) -> bool:
    return bool(content_words(word))
