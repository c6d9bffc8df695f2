"""The `llm` writer: a provider's model drafts, and the claim check has the last word."""

from collections.abc import Sequence
from dataclasses import replace

from core.check.review import Reviewer, off_topic
from core.documents import Passage
from core.draft import Brief, Draft, Writer
from core.models.providers.chat import Chat
from core.write import prompts


class LlmWriter:
    def __init__(self, chat: Chat, prompt_tokens: int, reviewer: Reviewer, last: Writer) -> None:
        self._chat = chat
        self._prompt_tokens = prompt_tokens
        self._reviewer = reviewer
        self._last = last

    def write(self, brief: Brief) -> Draft:
        if draft := off_topic("llm", brief):
            return draft
        instructions = prompts.instructions(brief.type)

        def fits(passages: Sequence[Passage]) -> bool:
            prompt = instructions + prompts.chat_prompt(brief, passages)
            return self._chat.tokens.count(prompt) <= self._prompt_tokens

        passages = prompts.choose_passages(brief, fits)
        completion = self._chat.complete(instructions, prompts.chat_prompt(brief, passages))
        if completion.text:
            draft = self._reviewer.review("llm", completion.text, brief, passages)
        else:
            draft = self._last.write(brief)
            draft = replace(draft, notes=("The extractive writer took over.", *draft.notes))
        return replace(
            draft, notes=completion.notes + draft.notes, calls=completion.calls + draft.calls
        )
