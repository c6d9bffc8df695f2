"""The buttons under a reply and the form behind a thumb down, with the ids that they send."""

from bot.slack.views import blocks, messages
from bot.slack.views.blocks import Block, plain

SHARE_ACTION = "share"
CALL_ACTION = "call"
VOTE_ACTION = "vote"
REASON_FORM = "reason"


def vote_buttons(outcome_id: str) -> Block:
    buttons = {
        "type": "feedback_buttons",
        "action_id": VOTE_ACTION,
        "positive_button": {"text": plain(messages.HELPFUL), "value": f"up:{outcome_id}"},
        "negative_button": {"text": plain(messages.UNHELPFUL), "value": f"down:{outcome_id}"},
    }
    return {"type": "context_actions", "elements": [buttons]}


def reason_form(outcome_id: str) -> Block:
    box = {
        "type": "plain_text_input",
        "action_id": REASON_FORM,
        "multiline": True,
        "max_length": 1000,
    }
    field = {"type": "input", "block_id": REASON_FORM, "optional": True, "element": box}
    return {
        "type": "modal",
        "callback_id": REASON_FORM,
        "private_metadata": outcome_id,
        "title": plain("Thanks for your vote"),
        "submit": plain("Send"),
        "close": plain("Skip"),
        "blocks": [
            field | {"label": plain(messages.REASON_LABEL)},
            blocks.context(messages.REASON_READERS),
        ],
    }
