"""`citewell chat`."""

import typer

from bot.cli.context import open_citewell


def register(app: typer.Typer) -> None:
    app.command()(chat)


def chat() -> None:
    """Sync, then hold a conversation in the terminal.

    A question may follow up on the ones before it. /explain shows how the last reply came about,
    /new starts a new conversation, /sync reads changed documents, and /quit or Ctrl-D leaves.
    """
    from bot.cli.conversation import Conversation

    with open_citewell() as app:
        Conversation(app).run()
