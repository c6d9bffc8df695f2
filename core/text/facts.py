"""The exact things in a text: numbers with their units, periods, names, identifiers and links."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal

from core.text.terms import fold
from core.text.words import is_function_word

_SMALL = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
    fifteen sixteen seventeen eighteen nineteen"""
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_SPELLED = {word: value for value, word in enumerate(_SMALL.split())}
_SPELLED |= {word: 20 + 10 * value for value, word in enumerate(_TENS.split())}
_SCALES = {"hundred": 100, "thousand": 10**3, "k": 10**3, "million": 10**6, "billion": 10**9}

# Each entry is one unit's spellings.
_PERIODS = """second|sec|s minute|min hour|hr|h|hourly day|daily night|nightly week|weekly
    month|monthly quarter|quarterly year|yr|yearly|annually|annual|annum"""
_MEASURES = """millisecond|ms percent|%|per-cent $|usd|dollar €|eur|euro £|gbp|pound|lb ¥|jpy|yen
    chf|franc nok sek dkk cad aud inr|rupee cent byte kb|kilobyte mb|megabyte gb|gigabyte
    tb|terabyte pb|petabyte kib mib gib tib kbps mbps gbps mm|millimeter|millimetre
    cm|centimeter|centimetre meter|metre km|kilometer|kilometre inch|inche foot|feet|ft yard mile
    mg|milligram g|gram kg|kilogram|kilo ounce|oz ton|tonne ml|milliliter|millilitre liter|litre
    gallon cup teaspoon|tsp tablespoon|tbsp celsius|°c fahrenheit|°f am|a.m pm|p.m"""
_UNITS = {
    spelling: entry.split("|")[0]
    for entry in f"{_PERIODS} {_MEASURES}".split()
    for spelling in entry.split("|")
}

_QUANTITY = re.compile(
    r"(?:(?P<currency>[$€£¥]|\b(?:usd|eur|gbp|chf|nok|sek|dkk|cad|aud|inr)) ?)?"
    r"(?:(?<![\d.])(?P<digits>\d{1,3}(?:,\d{3})+(?!\d)(?:\.\d+)?|\d+(?:\.\d+)*)(?::00)?"
    rf"|\b(?P<spelled>(?:{_TENS.replace(' ', '|')})[- ](?:{'|'.join(_SMALL.split()[1:10])})"
    rf"|{'|'.join(_SPELLED)})\b)"
    rf"(?: ?(?P<scale>{'|'.join(_SCALES)})\b)?"
    r"(?=\)?[- ]?(?:(?:business|working|calendar|full|paid|more|degrees?) )?"
    r"(?P<unit>[%$€£]|°? ?[ap]\.m|°[cf]|[a-z]+)?)"
)
_RATE = re.compile(
    r"(?:\b(?:per|each|every|an?) |/)(second|minute|hour|day|night|week|month|quarter|year|annum)\b"
    r"(?! (?:or|before|after|ago|later|in advance))"
    r"|\b(hourly|daily|nightly|weekly|monthly|quarterly|yearly|annually|annual)\b"
)
_LINK = re.compile(
    r"(?:\b[a-z][a-z0-9+]{1,15}://|\bwww\.|\bmailto:)[^\s<>`\"|]+"
    r"|(?<![\w.+-])[\w.+-]+@[\w-]+(?:\.[\w-]+)+"
    r"|(?<![\w.-])(?:[\w-]+\.)+[a-z]{2,}\b(?:/[^\s<>`\"|]*)?"
)
_TOKEN = re.compile(r"[^\W_]+(?:[-_][^\W_]+)*|[.!?:;\n\"“(]")
_IDENTIFIER = re.compile(r".*(?:_|[A-Z]-?\d|[a-z]\d|[a-z][A-Z])")
_CODE = re.compile(r"```[^`\n]*\n(?s:(.*?))```|`([^`\n]+)`")
_NEGATION = re.compile(r"\b(?:not(?! only)|no|never|none|neither|nor|cannot|without)\b|n't\b")


@dataclass(frozen=True)
class Quantity:
    value: str  # The same for "1,000", "1000.0" and "one thousand".
    unit: str  # Empty unless it is a known one.
    written: str


def quantities(text: str) -> list[Quantity]:
    return list(_quantities(fold(text)))


def _quantities(text: str) -> Iterator[Quantity]:
    for found in _QUANTITY.finditer(text):
        word = (found["unit"] or "").strip()
        unit = _UNITS.get(found["currency"] or word) or _UNITS.get(word.removesuffix("s"), "")
        digits = (found["digits"] or "").replace(",", "")
        if found["spelled"]:
            digits = str(sum(_SPELLED[part] for part in re.split("[- ]", found["spelled"])))
        if digits.count(".") < 2 and len(digits) < 20:  # Not a version, an address or a serial.
            digits = f"{(Decimal(digits) * _SCALES.get(found['scale'], 1)).normalize():f}"
        yield Quantity(digits, unit, found[0])


def rates(text: str) -> set[str]:
    """The periods in "a night", "per year" and "monthly"."""
    return {_UNITS[noun or adverb] for noun, adverb in _RATE.findall(fold(text))}


def links(text: str) -> set[str]:
    """Addresses and file names, without what a writer may add to or leave off one."""
    found = (link.rstrip(".,;:!?)]'/") for link in _LINK.findall(fold(text)))
    return {re.sub(r"^(?:https?://|mailto:)?(?:www\.)?", "", link) for link in found}


def names(text: str) -> list[str]:
    """Identifiers, and words that have a capital for another reason than opening a sentence."""
    found, opening = [], True
    for token in _TOKEN.findall(text):
        capital = token[0].isupper() and (not opening or token[1:2].isupper())
        if (capital or is_identifier(token)) and not is_function_word(token):
            found.append(token)
        opening = not token[0].isalnum()
    return found


def code_words(text: str) -> list[str]:
    return [word for block, span in _CODE.findall(text) for word in (block or span).split()]


def is_negated(text: str) -> bool:
    return bool(_NEGATION.search(fold(text)))


def is_identifier(token: str) -> bool:
    return bool(_IDENTIFIER.match(token))
