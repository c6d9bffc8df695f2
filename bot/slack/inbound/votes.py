"""Listens for votes on a reply, and for the reason that may follow a thumb down."""

import logging
import re
from contextlib import suppress

from slack_bolt import Ack, App

from bot.slack.api import FAILURES, Api, Payload
from bot.slack.trail import Trail
from bot.slack.views import messages
from bot.slack.views.controls import REASON_FORM, VOTE_ACTION, reason_form
from core.errors import OutageError
from core.insight.records import Vote

log = logging.getLogger(__name__)


def listen_to_votes(app: App, api: Api, trail: Trail) -> None:
    """A vote skips the queue: storing it twice does no harm, and its form must open at once."""

    @app.action(re.compile(f"^{VOTE_ACTION}"))
    def on_vote(ack: Ack, body: Payload, action: Payload) -> None:
        way, _, outcome_id = action["value"].partition(":")
        trail.vote(outcome_id, Vote(body["user"]["id"], helpful=way == "up"))
        ack()
        if way != "up":
            with suppress(*FAILURES):  # The vote counts without a reason.
                api.no_retry.views_open(trigger_id=body["trigger_id"], view=reason_form(outcome_id))

    @app.view(REASON_FORM)
    def on_reason(ack: Ack, body: Payload, view: Payload) -> None:
        reason = view["state"]["values"][REASON_FORM][REASON_FORM].get("value") or ""
        try:
            trail.vote(view["private_metadata"], Vote(body["user"]["id"], False, reason.strip()))
        except OutageError as error:
            log.error("Could not store a vote: %s", error)
            ack(response_action="errors", errors={REASON_FORM: messages.REASON_NOT_STORED})
        else:
            ack()
