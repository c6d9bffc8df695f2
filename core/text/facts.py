"""The exact things in a text: numbers with their units, periods, names, identifiers and links."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal

from core.text.english.numbers import QUANTITY, RATE, SCALES, SPELLED, UNITS
from core.text.english.words import NEGATION
from core.text.terms import fold
from core.text.words import is_function_word

_LINK = re.compile(
    r"(?:\b[a-z][a-z0-9+]{1,15}://|\bwww\.|\bmailto:)[^\s<>`\"|]+"
    r"|(?<![\w.+-])[\w.+-]+@[\w-]+(?:\.[\w-]+)+"
    r"|(?<![\w.-])(?:[\w-]+\.)+[a-z]{2,}\b(?:/[^\s<>`\"|]*)?"
)
_TOKEN = re.compile(r"[^\W_]+(?:[-_][^\W_]+)*|[.!?:;\n\"“(]")
_COMPOUND = re.compile(r"(?<![\w.])\w+(?:[-._:/]\w+)*")
_IDENTIFIER = re.compile(
    r"[^\W\d_](?:.*[-._:]\w*\d|[^\W\d_]*\d+[-.]\w|[^\W\d_]*\d{3})"  # KX-4107, t2.small, E501
    r"|.*[^\W_]_+[^\W_]|v?\d+(?:\.\d+){2,}$"  # max_retries, 1.2.3
)
_COINED = re.compile(r"[^\W\d_]\d|[a-z][A-Z]")  # S3, ChargeClass
_IN_WORD = r"[^\W_\u3040-\u9fff\uac00-\ud7af]"  # Some scripts put no space between words.
_YEAR = re.compile(r"(?<![\d.,$€£])(?:19|20)\d\d(?!\d|[.,]\d)")
_CODE = re.compile(r"```[^`\n]*\n(?s:(.*?))```|`([^`\n]+)`")


@dataclass(frozen=True)
class Quantity:
    value: str  # The same for "1,000", "1000.0" and "one thousand".
    unit: str  # Empty unless it is a known one.
    written: str


def quantities(text: str) -> list[Quantity]:
    return list(_quantities(fold(text)))


def _quantities(text: str) -> Iterator[Quantity]:
    for found in QUANTITY.finditer(text):
        word = (found["unit"] or "").strip()
        unit = UNITS.get(found["currency"] or word) or UNITS.get(word.removesuffix("s"), "")
        digits = (found["digits"] or "").replace(",", "")
        if found["spelled"]:
            digits = str(sum(SPELLED[part] for part in re.split("[- ]", found["spelled"])))
        if digits.count(".") < 2 and len(digits) < 20:  # Not a version, an address or a serial.
            digits = f"{(Decimal(digits) * SCALES.get(found['scale'], 1)).normalize():f}"
        yield Quantity(digits, unit, found[0])


def rates(text: str) -> set[str]:
    """The periods in "a night", "per year" and "monthly"."""
    return {UNITS[noun or adverb] for noun, adverb in RATE.findall(fold(text))}


def links(text: str) -> set[str]:
    """Addresses and file names, without what a writer may add to or leave off one."""
    found = (link.rstrip(".,;:!?)]'/") for link in _LINK.findall(fold(text)))
    return {re.sub(r"^(?:https?://|mailto:)?(?:www\.)?", "", link) for link in found}


def names(text: str) -> list[str]:
    """Identifiers, and words that have a capital for another reason than opening a sentence."""
    found, opening = [], True
    for token in _TOKEN.findall(text):
        capital = token[0].isupper() and (not opening or token[1:2].isupper())
        if (capital or is_coined(token)) and not is_function_word(token):
            found.append(token)
        opening = not token[0].isalnum()
    return found


def code_words(text: str) -> list[str]:
    return [word for block, span in _CODE.findall(text) for word in (block or span).split()]


def is_negated(text: str) -> bool:
    return bool(NEGATION.search(fold(text)))


def identifiers(text: str) -> list[str]:
    """Names such as KX-4107 or db.t2.small, of which a near match is another thing."""
    return [name for name in _COMPOUND.findall(text) if _IDENTIFIER.match(name)]


def is_coined(word: str) -> bool:
    """Whether it is an identifier or a made-up name such as S3, which nobody writes by chance."""
    return bool(_IDENTIFIER.match(word) or _COINED.search(word))


def years(text: str) -> set[str]:
    return set(_YEAR.findall(text))


def mentions(text: str, name: str) -> bool:
    """Whether the whole name occurs, in any letter case and with any separators."""
    parts = re.findall(r"[^\W\d_]+|\d+", name)
    spelled = r"[-._:/ ]?".join(map(re.escape, parts))
    pattern = rf"(?<!{_IN_WORD}){spelled}s?(?!{_IN_WORD}|\.\d)"
    return bool(parts) and re.search(pattern, text, re.IGNORECASE) is not None
