"""The log of `serve`: text or JSON lines on stderr, with no secret or question in it."""

import datetime as dt
import json
import logging
import sys
import threading
import traceback
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from pydantic import SecretStr

from bot.printable import printable
from core.errors import CitewellError
from core.settings import Settings

log = logging.getLogger(__name__)

_LEVELS = {
    logging.INFO: ("bot", "ingest_jobs", "core"),
    logging.ERROR: ("slack_bolt", "waitress"),  # Bolt's warnings quote what people wrote.
    logging.CRITICAL: ("slack_sdk", "websocket"),  # Their failures are reported where handled.
}
_SHORTEST_SECRET = 8  # A local server's placeholder key, such as "none", is also a word.

_fields: ContextVar[dict[str, object]] = ContextVar("fields")


def start_logging(settings: Settings) -> None:
    handler = logging.StreamHandler()
    as_json = settings.log_format == "json" if settings.log_format else not sys.stderr.isatty()
    handler.setFormatter(Formatter(settings, as_json))
    logging.basicConfig(level=logging.WARNING, handlers=[handler])
    for level, names in _LEVELS.items():
        for name in names:
            logging.getLogger(name).setLevel(level)
    logging.captureWarnings(True)
    # Its named successor works only for apps that are declared as agents.
    warnings.filterwarnings("ignore", "assistant.threads.setStatus is deprecated")
    threading.excepthook = lambda died: log.error("A thread died.", exc_info=died.exc_value)


@contextmanager
def labelled(**fields: object) -> Iterator[None]:
    """Every JSON line that this thread logs meanwhile carries these fields."""
    token = _fields.set(fields)
    try:
        yield
    finally:
        _fields.reset(token)


def label(**fields: object) -> None:
    """Adds to the fields of the enclosing `labelled`."""
    _fields.get({}).update(fields)


class Formatter(logging.Formatter):
    """An unexpected error's own words may quote a question, so it shows as its type and frames."""

    def __init__(self, settings: Settings, as_json: bool) -> None:
        super().__init__()
        values = (v.get_secret_value().strip() for _, v in settings if isinstance(v, SecretStr))
        self._secrets = [value for value in values if len(value) >= _SHORTEST_SECRET]
        self._as_json = as_json

    def format(self, record: logging.LogRecord) -> str:
        texts = {"message": record.getMessage()}
        if error := record.exc_info and record.exc_info[1]:
            if str(error) and not isinstance(error, CitewellError):
                texts["message"] = texts["message"].replace(str(error), type(error).__name__)
            texts["traceback"] = _frames(error)
        texts = {name: self._without_secrets(text) for name, text in texts.items()}
        time = dt.datetime.fromtimestamp(record.created, dt.UTC).isoformat(timespec="milliseconds")
        if not self._as_json:
            return printable(f"{time} {record.levelname} " + "\n".join(texts.values()))
        line = {"time": time, "level": record.levelname.lower(), "logger": record.name}
        return json.dumps(line | texts | _fields.get({}))

    def _without_secrets(self, text: str) -> str:
        for secret in self._secrets:
            text = text.replace(secret, "[secret]")
        return text


def _frames(error: BaseException) -> str:
    cause = _frames(error.__cause__) + "\nwhich caused\n" if error.__cause__ else ""
    return cause + "".join(traceback.format_tb(error.__traceback__)) + type(error).__name__
