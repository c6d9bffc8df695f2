"""English numbers, units and periods."""

import re

_SMALL = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
    fifteen sixteen seventeen eighteen nineteen""".split()  # noqa: SIM905
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split()  # noqa: SIM905

SPELLED = {word: value for value, word in enumerate(_SMALL)}
SPELLED |= {word: 20 + 10 * value for value, word in enumerate(_TENS)}
SCALES = {"hundred": 100, "thousand": 10**3, "k": 10**3, "million": 10**6, "billion": 10**9}

# Each entry is one unit's spellings.
_PERIODS = """second|sec|s minute|min hour|hr|h|hourly day|daily night|nightly week|weekly
    month|monthly quarter|quarterly year|yr|yearly|annually|annual|annum"""
_MEASURES = """millisecond|ms percent|%|per-cent $|usd|dollar €|eur|euro £|gbp|pound|lb ¥|jpy|yen
    chf|franc nok sek dkk cad aud inr|rupee cent byte kb|kilobyte mb|megabyte gb|gigabyte
    tb|terabyte pb|petabyte kib mib gib tib kbps mbps gbps mm|millimeter|millimetre
    cm|centimeter|centimetre meter|metre km|kilometer|kilometre inch|inche foot|feet|ft yard mile
    mg|milligram g|gram kg|kilogram|kilo ounce|oz ton|tonne ml|milliliter|millilitre liter|litre
    gallon cup teaspoon|tsp tablespoon|tbsp celsius|°c fahrenheit|°f am|a.m pm|p.m"""
UNITS = {
    spelling: entry.split("|")[0]
    for entry in f"{_PERIODS} {_MEASURES}".split()
    for spelling in entry.split("|")
}

# These two match folded text.
QUANTITY = re.compile(
    r"(?:(?P<currency>[$€£¥]|\b(?:usd|eur|gbp|chf|nok|sek|dkk|cad|aud|inr)) ?)?"
    r"(?:(?<![\d.])(?P<digits>\d{1,3}(?:,\d{3})+(?!\d)(?:\.\d+)?|\d+(?:\.\d+)*)(?::00)?"
    rf"|\b(?P<spelled>(?:{'|'.join(_TENS)})[- ](?:{'|'.join(_SMALL[1:10])})|{'|'.join(SPELLED)})\b)"
    rf"(?: ?(?P<scale>{'|'.join(SCALES)})\b)?"
    r"(?=\)?[- ]?(?:(?:business|working|calendar|full|paid|more|degrees?) )?"
    r"(?P<unit>[%$€£]|°? ?[ap]\.m|°[cf]|[a-z]+)?)"
)
RATE = re.compile(
    r"(?:\b(?:per|each|every|an?) |/)(second|minute|hour|day|night|week|month|quarter|year|annum)\b"
    r"(?! (?:or|before|after|ago|later|in advance))"
    r"|\b(hourly|daily|nightly|weekly|monthly|quarterly|yearly|annually|annual)\b"
)

# The labels of a table's rows.
_MONTH = r"jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
_YEAR = r"(?:19|20)\d\d(?:[-–/]\d{2,4})?|(?:fy|cy) ?'?\d{2,4}(?:[-–/]\d\d)?"
PERIOD = re.compile(
    rf"(?:(?:q[1-4]|h[12]|(?:{_MONTH})[a-z]*)[ ,]*)?(?:{_YEAR})(?: ?[qh][1-4])?|q[1-4]|h[12]",
    re.IGNORECASE,
)
PERIOD_IN_TEXT = re.compile(rf"\b(?:{PERIOD.pattern})\b", re.IGNORECASE)
TOTAL = re.compile(r"(?:grand |overall )?totals?\b", re.IGNORECASE)
