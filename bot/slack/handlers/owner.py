"""Calls a channel's owner into the thread of a refusal."""

from bot.root import Citewell
from bot.slack.delivery.courier import Response
from bot.slack.delivery.requests import Request
from bot.slack.views import messages
from bot.slack.views.blocks import notice


def call_owner(app: Citewell, request: Request) -> Response:
    if not (owner := app.settings.channel(request.channel).owner):
        return Response(notice(messages.NO_OWNER))
    mention = f"<!subteam^{owner}>" if owner.startswith("S") else f"<@{owner}>"
    return Response(
        notice(messages.OWNER_CALLED.format(owner=mention, user=request.user_id)), False
    )
