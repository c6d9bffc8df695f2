"""English words as the cascade compares them: split, stemmed, and sorted from function words."""

import re
import unicodedata
from functools import lru_cache
from itertools import pairwise

from py_rust_stemmers import SnowballStemmer

WORD = re.compile(r"[^\W_]+(?:['’][a-z]+)?")
NUMBER = re.compile(
    r"\d|\b(?:one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|\w+teen|(?:twen|thir|for|fif|six)ty|once|twice"
    r"|half|dozen|hundred|thousand|million|billion|hourly|daily|weekly|monthly|quarterly|yearly"
    r"|annually|unlimited|free)\b",
    re.IGNORECASE,
)
_PARTS = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
_NAME = re.compile(r"\b[A-Z][a-z]+(?: [A-Z][a-z]+)+")
_STEMMER = SnowballStemmer("english")

FUNCTION_WORDS = frozenset(
    """a about actually after again all also am an and another any anyone anything are as at be
    because been before being between both but by can cannot could did do does doing done down each
    either else even ever exactly for from get gets getting give go goes going got had has have
    having he her here him his how hows i if im in into is it its just kind know let like many may
    me mean might more much must my need needs no not now of off ok on one ones onto or other our
    ours out over own please really s same shall she should so some someone something sort still
    such t take tell than that the their them then there these they thing things this those to too
    under up us use used using very via vs want wants was way we were what whats when where whether
    which while who whom whose why will with would yes you your
    cant dont doesnt wont isnt ive u ur lol pls til ugh""".split()  # noqa: SIM905
)


def is_function_word(word: str) -> bool:
    """Also true of contractions ("don't", "we're"), but not of capitals such as "US" or "IT"."""
    bare = re.sub(r"(?:n['’]t|['’][a-z]+)$", "", word.lower())
    shouted = len(word) > 1 and word.isupper()
    return (bare in FUNCTION_WORDS or bare in {"ca", "wo"}) and not shouted


def content_words(text: str) -> list[str]:
    return [word for word in WORD.findall(text) if not is_function_word(word)]


@lru_cache(20_000)
def stem(word: str) -> str:
    word = re.sub(r"['’]s$|(?<=[A-Z]{2})s$", "", word)
    folded = "".join(c for c in unicodedata.normalize("NFKD", word) if not unicodedata.combining(c))
    return str(_STEMMER.stem_word(folded.lower()))


def stems(text: str) -> set[str]:
    """Every word's stem, and those of the parts of a name such as ChargeClass."""
    words = set(WORD.findall(text))
    parts = {part for word in words if not word[1:].islower() for part in _PARTS.findall(word)}
    return {stem(word) for word in words | parts}


def content_stems(text: str) -> set[str]:
    return {stem(word) for word in content_words(text)}


def share_found(text: str, evidence: str) -> float:
    """The share of a text's content words that occur in the evidence."""
    wanted = content_stems(text)
    return len(wanted & stems(evidence)) / len(wanted) if wanted else 1.0


def short_forms(text: str) -> set[str]:
    """How people may shorten a text's words: "dev" for development, "ri" for Reserved Instance."""
    runs = ["".join(word[0] for word in name.split()).lower() for name in _NAME.findall(text)]
    acronyms = {
        run[at : at + n] for run in runs for n in range(2, 6) for at in range(len(run) - n + 1)
    }
    long = [word for word in WORD.findall(text.lower()) if len(word) >= 7 and word.isalpha()]
    return acronyms | {word[:n] for word in long for n in (3, 4) if len(word) >= n + 4}


def has_pair(text: str, first: str, second: str) -> bool:
    """Whether two words stand side by side in a text, function words aside."""
    return (stem(first), stem(second)) in pairwise(map(stem, content_words(text)))
