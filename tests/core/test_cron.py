import datetime as dt

import pytest
from pydantic import ValidationError

from core.settings import Settings
from core.settings.cron import cron_trigger


def days_in_march(line):
    """1 March 2027 is a Monday."""
    trigger, days = cron_trigger(line), []
    moment = dt.datetime(2027, 3, 1).astimezone()
    while (moment := trigger.get_next_fire_time(None, moment)).day < 11:
        days.append(moment.day)
        moment += dt.timedelta(hours=1)
    return days


@pytest.mark.parametrize(
    ("line", "days"),
    [
        ("0 9 * * 0", [7]),
        ("0 9 * * 7", [7]),
        ("0 9 * * 1-5", [1, 2, 3, 4, 5, 8, 9, 10]),
        ("0 9 * * MON,wed", [1, 3, 8, 10]),
        ("0 9 * * fri-sun", [5, 6, 7]),
        ("0 9 * * 0-1", [1, 7, 8]),
        ("0 9 * * */2", [2, 4, 6, 7, 9]),
        ("0 9 3 * 6", [3, 6]),
        (" @weekly ", [7]),
    ],
)
def test_a_line_means_what_it_does_to_cron(line, days):
    assert days_in_march(line) == days


@pytest.mark.parametrize("line", ["", "often", "61 * * * *", "0 9 * * 8", "0 9 31 2 *", "* * * *"])
def test_a_bad_line_is_refused_with_an_example(line):
    with pytest.raises(ValidationError, match="not a cron line such as"):
        Settings(sync_schedule=line)
