"""Count a prompt's tokens before it is sent."""

import logging
import math
import threading

import tiktoken

logger = logging.getLogger(__name__)

_BYTES_A_TOKEN = 3  # English has about four; erring low keeps a prompt inside its budget.


class TokenCounter:
    """Estimates from length until tiktoken's vocabulary has been loaded."""

    def __init__(self) -> None:
        self._encoding: tiktoken.Encoding | None = None

    def load_vocabulary(self) -> None:
        """Returns at once: a first load is a download without a timeout."""
        threading.Thread(target=self._load, name="tiktoken", daemon=True).start()

    def count(self, text: str) -> int:
        if self._encoding is None:
            return math.ceil(len(text.encode(errors="replace")) / _BYTES_A_TOKEN)
        return len(self._encoding.encode_ordinary(text))

    def _load(self) -> None:
        try:
            self._encoding = tiktoken.get_encoding("o200k_base")
        except (OSError, ValueError):
            logger.info("tiktoken's vocabulary is out of reach; prompt sizes are estimated.")
