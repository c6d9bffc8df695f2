"""The result for a file of which only some could be read."""

from dataclasses import dataclass

from core.documents import Reading


@dataclass(frozen=True, kw_only=True)
class PartialReading(Reading):
    warning: str  # What was left unread, with its cure.


def with_warning(reading: Reading, warning: str) -> PartialReading:
    return PartialReading(**vars(reading), warning=warning)
