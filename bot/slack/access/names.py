"""Turns the people, groups and channels that a message mentions into their names."""

from bot.slack.access.directory import Directory, DirectoryError
from bot.slack.delivery.requests import Request


def name_of(directory: Directory, request: Request, id: str) -> str | None:
    """Returns None if Slack has no name for this id, or the conversation may not learn it."""
    try:
        if id.startswith("S"):
            return directory.group_names().get(id)
        if id.startswith(("U", "W")):
            return directory.person(id).name or None
        name = directory.channel(id).name
        return f"#{name}" if name and _may_name(directory, request, id) else None
    except DirectoryError as error:
        if error.will_last:
            return None
        raise


def _may_name(directory: Directory, request: Request, channel: str) -> bool:
    """A reply may repeat the question, and Slack hides a private channel's name from outsiders."""
    if channel == request.channel:
        return True
    if directory.channel(channel).is_private:
        return request.is_direct and request.user_id in directory.members(channel)
    is_full_member = directory.person(request.user_id).is_full_member
    return is_full_member or request.user_id in directory.members(channel)
