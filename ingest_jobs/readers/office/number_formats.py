"""Shows a cell's value as its number format does: dates, percentages, currency and the rest."""

import datetime as dt
import re
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction
from functools import lru_cache

from openpyxl.utils.datetime import WINDOWS_EPOCH

_TOKEN = re.compile(
    r'"[^"]*"|\\.|[_*].|\[[^\]]*\]|general|am/pm|a/p|e[+-]0+|y+|m+|d+|h+|s+(?:\.0+)?|.',
    re.IGNORECASE | re.DOTALL,
)
_DATE_CODE = re.compile(r"y+|m+|d+|h+|s+(?:\.0+)?|\[(?:h+|m+|s+)\]", re.IGNORECASE)
_CONDITION = re.compile(r"\[(<=|>=|<>|<|>|=)(-?\d+\.?\d*)\]")
_COLOUR = re.compile(r"\[[a-z]{3,} ?\d*\]", re.IGNORECASE)  # Such as [Red] or [Color 10].
SIGN = re.compile(r"[-(−–]")  # Each shows that a number is negative.
_DIGITS = ("0", "#", "?")
# Excel shows these two in each viewer's own locale, so they are written without ambiguity.
_LOCAL = {"mm-dd-yy": "yyyy-mm-dd", "m/d/yy h:mm": "yyyy-mm-dd h:mm"}
_EXACT = Context(prec=400, rounding=ROUND_HALF_UP)

Section = tuple[str, ...]


def show(value: float, code: str, epoch: dt.datetime = WINDOWS_EPOCH) -> str:
    if code == "General":
        return _general(value)
    section, signed = _choose(_sections(code), value)
    try:
        if _is_date(section):
            return _date(value, section, epoch)
        text = _number(abs(value), section)
    except (ArithmeticError, ValueError):  # Out of the format's range, where Excel shows ####.
        return _general(value)
    return f"-{text}" if signed and value < 0 and re.search("[1-9]", text) else text


def _general(value: float) -> str:
    return str(value) if isinstance(value, int) else f"{value:.15g}"


@lru_cache(maxsize=1024)
def _sections(code: str) -> tuple[Section, ...]:
    sections: list[Section] = [()]
    for token in _TOKEN.findall(_LOCAL.get(code, code)):
        if token == ";":
            sections.append(())
        else:
            sections[-1] += (token,)
    return tuple(sections[:3])


def _choose(sections: tuple[Section, ...], value: float) -> tuple[Section, bool]:
    """The section for a value, and whether the minus sign is still to be written."""
    if len(sections) == 1:
        return sections[0], True
    tests = [next(filter(None, map(_CONDITION.fullmatch, each)), None) for each in sections]
    if any(tests):
        for section, test in zip(sections, tests, strict=True):
            if not test or _relation(value, float(test[2])) in test[1]:
                return section, "-" not in section and "(" not in section
    if value < 0 and "@" not in sections[1]:
        # A section that marks a negative number by colour alone would lose its sign here.
        coloured = any(map(_COLOUR.fullmatch, sections[1]))
        return sections[1], coloured and not SIGN.search("".join(map(_literal, sections[1])))
    return sections[2 if value == 0 and len(sections) == 3 else 0], True


def _relation(value: float, bound: float) -> str:
    return "<" if value < bound else ">" if value > bound else "="


@lru_cache(maxsize=1024)
def _is_date(section: Section) -> bool:
    return any(map(_DATE_CODE.fullmatch, section))


@lru_cache(maxsize=1024)
def _literal(token: str) -> str:
    if currency := re.fullmatch(r"\[\$([^\]-]*).*", token):
        return currency[1]
    if token[0] in "[_*":  # A colour, a condition or padding.
        return ""
    return token.strip('"') if token[0] == '"' else token.removeprefix("\\")


def _number(value: float, section: Section) -> str:
    places = [index for index, token in enumerate(section) if token in _DIGITS]
    if not places:
        return "".join(
            _general(value) if token.lower() in ("general", "@") else _literal(token)
            for token in section
        )
    start = places[0] - (section[places[0] - 1 : places[0]] == (".",))
    end = places[-1] + 1
    while end < len(section) and re.fullmatch(r",|[eE][+-]0+", section[end]):
        end += 1
    amount = Decimal(f"{value:.15g}") * 100 ** section.count("%")
    digits = _fraction(amount, section) if "/" in section else _digits(amount, section[start:end])
    after = () if "/" in section else section[end:]
    return "".join([*map(_literal, section[:start]), digits, *map(_literal, after)])


def _fraction(amount: Decimal, section: Section) -> str:
    below = re.match(r"[\d?#]*", "".join(section).rpartition("/")[2])
    stated = below[0] if below else ""
    largest = int(stated) if stated.isdigit() and int(stated) else 10 ** len(stated) - 1
    whole, rest = divmod(Fraction(amount).limit_denominator(largest), 1)
    return " ".join(str(part) for part in (whole, rest) if part) or "0"


def _digits(amount: Decimal, mask: Section) -> str:
    if mask[-1][0] in "eE":
        return f"{float(amount):.{max(0, len(mask) - 3)}E}"
    while mask[-1] == ",":  # Each trailing comma counts in thousands.
        amount, mask = amount / 1000, mask[:-1]
    point = mask.index(".") if "." in mask else len(mask)
    decimals = [token for token in mask[point:] if token in _DIGITS]
    rounded = _EXACT.quantize(amount, Decimal(1).scaleb(-len(decimals)))
    whole, _, part = f"{rounded:f}".partition(".")
    part = part.rstrip("0").ljust(decimals.count("0"), "0")
    return _whole(whole.lstrip("0"), mask[:point]) + (f".{part}" if part else "")


def _whole(digits: str, mask: Section) -> str:
    digits = digits.zfill(mask.count("0"))
    if "," in mask:
        return f"{int(digits):,}" if digits else ""
    written = []
    for token in reversed(mask):  # From the right, so that "000-0000" keeps its dash in place.
        written.append(digits[-1:] if token in _DIGITS else _literal(token))
        digits = digits[:-1] if token in _DIGITS else digits
    return digits + "".join(reversed(written))


def _date(serial: float, section: Section, epoch: dt.datetime) -> str:
    seconds = round(serial * 86400)
    # Excel counts a 29 February 1900 that never was.
    leap = epoch == WINDOWS_EPOCH and 0 < serial < 60
    moment = epoch + dt.timedelta(days=leap, seconds=seconds)
    elapsed = {"hours": seconds // 3600, "minutes": seconds // 60, "seconds": seconds}
    return _date_template(section).format(t=moment, hour12=moment.hour % 12 or 12, **elapsed)


@lru_cache(maxsize=1024)
def _date_template(section: Section) -> str:
    codes = [token.lower() for token in section]
    hour = "hour12" if {"am/pm", "a/p"} & set(codes) else "t.hour"
    fields = {
        **{"y": "t:%y", "yy": "t:%y", "yyy": "t.year", "yyyy": "t.year"},
        **{"m": "t.month", "mm": "t.month:02", "mmm": "t:%b", "mmmm": "t:%B", "mmmmm": "t:%b"},
        **{"d": "t.day", "dd": "t.day:02", "ddd": "t:%a", "dddd": "t:%A"},
        **{"h": hour, "hh": f"{hour}:02", "s": "t.second", "ss": "t.second:02"},
        **{"[h]": "hours", "[hh]": "hours:02", "[m]": "minutes", "[mm]": "minutes:02"},
        **{"[s]": "seconds", "[ss]": "seconds:02", "am/pm": "t:%p", "a/p": "t:%p"},
    }
    written = []
    for index, code in enumerate(codes):
        field = fields.get(code.partition(".")[0] if code[0] == "s" else code)
        if code in ("m", "mm") and _means_minutes(codes, index):
            field = "t.minute:02"
        literal = _literal(section[index]).replace("{", "{{").replace("}", "}}")
        written.append(f"{{{field}}}" if field else literal)
    return "".join(written)


def _means_minutes(codes: list[str], index: int) -> bool:
    before = next(filter(_DATE_CODE.fullmatch, reversed(codes[:index])), "")
    after = next(filter(_DATE_CODE.fullmatch, codes[index + 1 :]), "")
    return "h" in before or "s" in after
