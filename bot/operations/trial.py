"""A real reply, drawn from a page of its own so that any channel may see it."""

import tempfile
from pathlib import Path
from typing import Any

from bot.root import Citewell
from bot.slack.api import FAILURES, Api, cause, is_refusal
from bot.slack.delivery.courier import Courier, Response
from bot.slack.views import blocks
from bot.slack.views.replies import render
from core.errors import OutageError, SettingsError
from core.settings import Settings
from core.store.requests import Kind, Request
from core.types import Outcome, Question, SmallTalk

_QUESTION = "How do I ask Citewell a question?"
_PAGE = """# Using Citewell

## Ask Citewell a question

To ask Citewell a question:

1. Invite it to the channel with `/invite @Citewell`.
2. Mention it, and write your question.
3. Read the answer and its sources in the thread.
"""


def post_trial(app: Citewell, api: Api, channel: str) -> str | None:
    """Returns Slack's error if the reply went out only in a plainer form."""
    note = blocks.context(f"A trial by citewell doctor, from a page of its own: {_QUESTION}")
    reply = render(trial_answer(app), above=[note])
    try:
        api.writer.chat_postMessage(channel=channel, text=reply[0].text, blocks=reply[0].blocks)
    except FAILURES as error:
        if not is_refusal(error):
            raise OutageError(f"Cannot reach Slack ({cause(error)}). Try again.") from None
        request = Request(
            key="doctor", kind=Kind.QUESTION, user_id=api.user_id, channel=channel, conversation=""
        )
        if "blocks" in cause(error) and Courier(api).deliver(request, Response(reply, False)):
            return cause(error)
        raise SettingsError(
            f"Cannot post in {channel} ({cause(error)}). Type /invite @Citewell there, "
            "and give its id, such as C0123ABCD, from its About tab."
        ) from None
    return None


def trial_answer(app: Citewell, **settings: Any) -> Outcome:
    with tempfile.TemporaryDirectory() as scratch:
        docs = Path(scratch, "docs")
        docs.mkdir()
        (docs / "using-citewell.md").write_text(_PAGE, encoding="utf-8")
        with Citewell(Settings(home=Path(scratch, "home"), docs=docs, **settings)) as trial:
            trial.models = app.models
            trial.syncer().run()
            outcome = trial.engine.ask(Question(_QUESTION, trial.source_names))
    assert not isinstance(outcome, SmallTalk)
    return outcome
