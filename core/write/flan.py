"""The `flan` writer: Flan-T5 drafts on this machine, behind the same check."""

import threading
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

from core.check.review import Reviewer, off_topic
from core.documents import Passage
from core.draft import Brief, Draft
from core.errors import OutageError
from core.types import ModelCall
from core.write import prompts

_PROMPT_TOKENS = 768  # It was tuned on longer prompts, but time grows faster than length.
_ANSWER_TOKENS = 200


class FlanWriter:
    def __init__(self, name: str, device: str, reviewer: Reviewer) -> None:
        self._name, self._device = name, device
        self._reviewer = reviewer
        self._lock = threading.Lock()  # One draft already uses every core.

    def write(self, brief: Brief) -> Draft:
        if draft := off_topic("flan", brief):
            return draft
        with self._lock:
            tokenizer, model = self._loaded

            def encode(passages: Sequence[Passage]) -> Any:
                prompt = prompts.flan_prompt(brief, passages)
                return tokenizer(prompt, return_tensors="pt", verbose=False).input_ids

            passages = prompts.choose_passages(brief, lambda p: len(encode(p)[0]) <= _PROMPT_TOKENS)
            ids = encode(passages).to(self._device)
            written = model.generate(ids, max_new_tokens=_ANSWER_TOKENS, do_sample=False)[0]
            text = tokenizer.decode(written, skip_special_tokens=True)
        if written[-1] == tokenizer.eos_token_id:
            draft = self._reviewer.review("flan", text, brief, passages)
        else:
            draft = Draft("flan", problem="The draft was cut off.", raw=text)
        return replace(draft, calls=(ModelCall(self._name, len(ids[0]), len(written), 0.0),))

    @cached_property
    def _loaded(self) -> tuple[Any, Any]:
        from transformers import AutoModelForSeq2SeqLM, AutoTokenizer
        from transformers.utils.logging import disable_progress_bar, set_verbosity_error

        disable_progress_bar()  # type: ignore[no-untyped-call]
        set_verbosity_error()  # type: ignore[no-untyped-call]
        try:
            model = AutoModelForSeq2SeqLM.from_pretrained(self._name)
            return AutoTokenizer.from_pretrained(self._name), model.to(self._device)
        except (OSError, ValueError) as error:
            raise OutageError(
                f"Could not load the model {self._name}. Check CITEWELL_FLAN_MODEL, and that "
                "huggingface.co can be reached on a first start."
            ) from error
