"""Cron lines, with cron's meaning where APScheduler's differs."""

import datetime as dt
import re
from typing import TYPE_CHECKING, Annotated

from pydantic import AfterValidator

if TYPE_CHECKING:
    from apscheduler.triggers.base import BaseTrigger

_WEEKDAYS = ("sun", "mon", "tue", "wed", "thu", "fri", "sat", "sun")
_NICKNAMES = {"@hourly": "0 * * * *", "@daily": "0 0 * * *", "@weekly": "0 0 * * 0"}


def cron_trigger(line: str) -> "BaseTrigger":
    """The trigger for five cron fields, in local time. Raises ValueError for a bad line."""
    from apscheduler.triggers.combining import OrTrigger
    from apscheduler.triggers.cron import CronTrigger

    line = line.strip().lower()
    fields = _NICKNAMES.get(line, line).split()
    if len(fields) != 5:
        raise ValueError(f"it has {len(fields)} fields, not 5")
    minute, hour, day, month, weekday = fields
    names = ",".join(name for term in weekday.split(",") for name in _weekday_names(term))
    shared = {"minute": minute, "hour": hour, "month": month}
    if day.startswith("*") or weekday.startswith("*"):
        return CronTrigger(day=day, day_of_week=names, **shared)
    # When both are restricted, cron runs on either.
    return OrTrigger([CronTrigger(day=day, **shared), CronTrigger(day_of_week=names, **shared)])


def next_run(line: str) -> dt.datetime | None:
    when: dt.datetime | None = cron_trigger(line).get_next_fire_time(None, dt.datetime.now(dt.UTC))
    return when


def _weekday_names(term: str) -> tuple[str, ...]:
    """Spell out a weekday term, because APScheduler counts from Monday and cron from Sunday."""
    numeric = re.sub("|".join(_WEEKDAYS), lambda name: str(_WEEKDAYS.index(name[0])), term)
    found = re.fullmatch(r"([0-7])(?:-([0-7]))?(?:/([1-7]))?", numeric.replace("*", "0-6"))
    if not found:
        raise ValueError(f"'{term}' is not a weekday")
    first = int(found[1])
    last = int(found[2] or (6 if found[3] else first))
    days = range(first, (last if last >= first else last + 7) + 1, int(found[3] or 1))
    return tuple(_WEEKDAYS[day % 7] for day in days)


def _checked(line: str) -> str:
    try:
        if next_run(line) is None:
            raise ValueError("that date never comes")
    except ValueError as error:
        raise ValueError(f"not a cron line such as '*/5 * * * *' ({error})") from error
    return line


CronLine = Annotated[str, AfterValidator(_checked)]
