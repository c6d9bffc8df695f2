"""Which sources a reply may draw on: only those that everyone who can read it may see."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from bot.config import refuse_unknown_sources
from bot.root import Citewell
from bot.slack.access.directory import Directory, DirectoryError
from bot.slack.delivery.requests import Kind, Request
from core.settings.sources import SourceConfig
from core.types import Outcome

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Scope:
    """Where a reply may appear, and what it may draw on there."""

    sources: frozenset[str]
    ephemeral: bool
    channel_kind: str | None


class Audience:
    """Follows the settings in force. Raises DirectoryError if Slack can't say who is listening."""

    def __init__(self, directory: Directory, app: Citewell) -> None:
        refuse_unknown_sources(app.settings)
        self._directory = directory
        self._app = app

    def scope(self, request: Request) -> Scope:
        user, channel = request.user_id, request.channel
        if request.is_direct:
            return Scope(self.of_person(user), request.kind is Kind.ASK, "direct")
        if request.kind is Kind.ASK:
            return Scope(self._narrowed(channel, self.of_person(user)), True, None)
        kind = "private" if self._directory.channel(channel).is_private else "public"
        named = frozenset(source.name for source in self._app.sources if channel in source.channels)
        if self._holds_only_full_members(channel, user):
            opened = frozenset(source.name for source in self._app.sources if source.is_open)
            return Scope(self._narrowed(channel, opened | named), False, kind)
        if not named and request.kind is Kind.QUESTION and self._is_full_member(user):
            return Scope(self._narrowed(channel, self.of_person(user)), True, kind)
        return Scope(self._narrowed(channel, named), False, kind)

    def of_person(self, user: str) -> frozenset[str]:
        """The sources of a reply that only this person reads."""
        if not self._directory.person(user).is_active:
            return frozenset()
        return frozenset(source.name for source in self._app.sources if self._may_see(user, source))

    def may_explain(self, user: str, reply: Request, outcome: Outcome) -> bool:
        """Whether they could read that reply, and may still see all that was searched for it."""
        could_read = reply.user_id == user or (
            not (reply.ephemeral or reply.is_direct) and self._can_read(user, reply.channel)
        )
        return could_read and self._app.may_show(outcome, self.of_person(user))

    def is_public_to(self, user: str, channel: str) -> bool:
        try:
            return self._is_full_member(user) and not self._directory.channel(channel).is_private
        except DirectoryError as error:
            if error.will_last:  # The channel is gone, or private without the bot.
                return False
            raise

    def is_admin(self, user: str) -> bool:
        return user in self._app.settings.admins or self._directory.person(user).is_admin

    def _may_see(self, user: str, source: SourceConfig) -> bool:
        if self._is_full_member(user) and (
            source.is_open or _in_any(user, source.groups, self._directory.group)
        ):
            return True
        return _in_any(user, source.channels, self._directory.members)

    def _can_read(self, user: str, channel: str) -> bool:
        return _in_any(user, [channel], self._directory.members) or self.is_public_to(user, channel)

    def _holds_only_full_members(self, channel: str, speaker: str) -> bool:
        if self._directory.channel(channel).is_shared:
            return False
        return self._directory.are_full_members(self._directory.members(channel) | {speaker})

    def _is_full_member(self, user: str) -> bool:
        return self._directory.person(user).is_full_member

    def _narrowed(self, channel: str, sources: frozenset[str]) -> frozenset[str]:
        chosen = self._app.settings.channel(channel).sources
        return sources if chosen is None else sources.intersection(chosen)


def _in_any(user: str, ids: Sequence[str], members: Callable[[str], frozenset[str]]) -> bool:
    """One mistyped or archived id admits nobody, and stops no answer from other sources."""
    for id in ids:
        try:
            if user in members(id):
                return True
        except DirectoryError as error:
            if not error.will_last:
                raise
            log.warning("%s Check the id %s, and add the bot to it if it's a channel.", error, id)
    return False
