"""The controls under a reply: votes, with an optional reason, and calling in the owner."""

import logging
import re
from contextlib import suppress

from slack_bolt import Ack, App

from bot.slack.api import FAILURES, Api, Payload
from bot.slack.delivery.courier import Response
from bot.slack.views import blocks, messages
from bot.slack.views.blocks import Block, notice, plain
from core.errors import OutageError
from core.settings.slack import SlackSettings
from core.store.requests import Request
from core.store.trail import Trail, Vote

log = logging.getLogger(__name__)

_VOTE = "vote"
_REASON = "reason"


def vote_buttons(outcome_id: str) -> Block:
    buttons = {
        "type": "feedback_buttons",
        "action_id": _VOTE,
        "positive_button": {"text": plain(messages.HELPFUL), "value": f"up:{outcome_id}"},
        "negative_button": {"text": plain(messages.UNHELPFUL), "value": f"down:{outcome_id}"},
    }
    return {"type": "context_actions", "elements": [buttons]}


def listen_to_votes(app: App, api: Api, trail: Trail) -> None:
    """A vote skips the queue: storing it twice does no harm, and its form must open at once."""

    @app.action(re.compile(f"^{_VOTE}"))
    def on_vote(ack: Ack, body: Payload, action: Payload) -> None:
        way, _, outcome_id = action["value"].partition(":")
        trail.vote(outcome_id, Vote(body["user"]["id"], helpful=way == "up"))
        ack()
        if way != "up":
            with suppress(*FAILURES):  # The vote counts without a reason.
                api.hasty.views_open(trigger_id=body["trigger_id"], view=_reason_form(outcome_id))

    @app.view(_REASON)
    def on_reason(ack: Ack, body: Payload, view: Payload) -> None:
        reason = view["state"]["values"][_REASON][_REASON].get("value") or ""
        try:
            trail.vote(view["private_metadata"], Vote(body["user"]["id"], False, reason.strip()))
        except OutageError as error:
            log.error("Could not store a vote: %s", error)
            ack(response_action="errors", errors={_REASON: messages.REASON_NOT_STORED})
        else:
            ack()


def _reason_form(outcome_id: str) -> Payload:
    box = {"type": "plain_text_input", "action_id": _REASON, "multiline": True, "max_length": 1000}
    field = {"type": "input", "block_id": _REASON, "optional": True, "element": box}
    return {
        "type": "modal",
        "callback_id": _REASON,
        "private_metadata": outcome_id,
        "title": plain("Thanks for your vote"),
        "submit": plain("Send"),
        "close": plain("Skip"),
        "blocks": [
            field | {"label": plain(messages.REASON_LABEL)},
            blocks.context(messages.REASON_READERS),
        ],
    }


def call_owner(settings: SlackSettings, request: Request) -> Response:
    if not (owner := settings.owner_of(request.channel)):
        return Response(notice(messages.NO_OWNER))
    mention = f"<!subteam^{owner}>" if owner.startswith("S") else f"<@{owner}>"
    return Response(
        notice(messages.OWNER_CALLED.format(owner=mention, user=request.user_id)), False
    )
