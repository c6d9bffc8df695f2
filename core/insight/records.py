"""A stored outcome, with where it was asked and how people voted on it."""

from dataclasses import dataclass

from core.types import Outcome


@dataclass(frozen=True)
class Vote:
    user_id: str
    helpful: bool
    reason: str = ""


@dataclass(frozen=True)
class Origin:
    """Who asked and where, by the ids of the interface that they used."""

    via: str  # The kind of request.
    user_id: str
    place: str
    was_public: bool


@dataclass(frozen=True)
class Record:
    outcome: Outcome
    speakers: tuple[str, ...]  # The people whose words it holds; none for a terminal's question.
    origin: Origin | None  # None if it was asked in a terminal, or never sent.
    votes: tuple[Vote, ...]
    was_asked: bool  # False for the bot's own retries, a shared copy, and overheard talk.
