"""Reads the date that a document states about itself."""

import datetime as dt
import re

_DEFAULTS = (dt.datetime(2000, 1, 1), dt.datetime(2004, 3, 2))


def parse_date(text: str, *, month_first: bool = False) -> dt.date | None:
    """None unless the text names one whole day: 01/02/2024 and "March" name none."""
    from dateutil import parser

    text = text.strip()[:64]
    ordered = month_first or re.match(r"\d{4}", text)
    try:
        days = {
            parser.parse(text, default=default, dayfirst=day_first, ignoretz=True).date()
            for default, day_first in zip(_DEFAULTS, (False, not ordered), strict=True)
        }
    except (ValueError, OverflowError):
        return None
    return days.pop() if len(days) == 1 else None
