"""Count a prompt's tokens before it is sent."""

import logging
import re
import threading

import tiktoken

logger = logging.getLogger(__name__)

# Up to eight letters, or any other character. Small models' vocabularies split numbers into digits.
_ESTIMATED_TOKEN = re.compile(r"[A-Za-z]{1,8}|\S|\n| (?=\d)")


class TokenCounter:
    """Estimates from the words until tiktoken's vocabulary has been loaded."""

    def __init__(self) -> None:
        self._encoding: tiktoken.Encoding | None = None

    def load_vocabulary(self) -> None:
        """Returns at once: a first load is a download without a timeout."""
        threading.Thread(target=self._load, name="tiktoken", daemon=True).start()

    def count(self, text: str) -> int:
        if self._encoding is None:
            return len(_ESTIMATED_TOKEN.findall(text))
        return len(self._encoding.encode_ordinary(text))

    def _load(self) -> None:
        try:
            self._encoding = tiktoken.get_encoding("o200k_base")
        except (OSError, ValueError):
            logger.info("tiktoken's vocabulary is out of reach; prompt sizes are estimated.")
