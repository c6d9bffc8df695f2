"""Answers a fixed question from a built-in page, so that `doctor` shows no team document."""

import tempfile
from pathlib import Path
from typing import Any

from bot.root import Citewell
from core.settings import Settings
from core.types import Outcome, Question, SmallTalk

PROBE_QUESTION = "How do I ask Citewell a question?"
_PAGE = """# Using Citewell

## Ask Citewell a question

To ask Citewell a question:

1. Invite it to the channel with `/invite @Citewell`.
2. Mention it, and write your question.
3. Read the answer and its sources in the thread.
"""


def probe_answer(app: Citewell, **settings: Any) -> Outcome:
    with tempfile.TemporaryDirectory() as scratch:
        docs = Path(scratch, "docs")
        docs.mkdir()
        (docs / "using-citewell.md").write_text(_PAGE, encoding="utf-8")
        with Citewell(Settings(home=Path(scratch, "home"), docs=docs, **settings)) as probe:
            probe.models = app.models
            probe.syncer().run()
            outcome = probe.engine.ask(Question(PROBE_QUESTION, probe.source_names))
    assert not isinstance(outcome, SmallTalk)
    return outcome
