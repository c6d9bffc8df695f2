"""Reads Markdown: the front matter gives the title and date, and is removed."""

import datetime as dt
import re
from collections.abc import Callable

from core.documents import Part, Reading
from ingest_jobs.readers import markup
from ingest_jobs.readers.dates import parse_date
from ingest_jobs.readers.text import decode

_FRONT_MATTER = re.compile(
    r"\s*(---|\+\+\+)[ \t]*\n((?:(?:[ \t]*|#.*)\n)*+[\w.\"'-]+[ \t]*[:=](?s:.*?))"
    r"^(?:\1|\.\.\.)[ \t]*$\n?",
    re.MULTILINE,
)
_FIELD = re.compile(r"^([\w.-]+)[ \t]*[:=](.*(?:\n[ \t]+\S.*)*)", re.MULTILINE)
# The date of the last change comes before the date of publication.
_DATE_KEYS = (
    *("updated", "lastupdated", "lastupdate", "lastmod", "lastmodified", "lastmodifiedat"),
    *("modified", "msdate", "date"),
)


def read(data: bytes, clean: Callable[[str], str] = str) -> Reading:
    fields, body = _split(decode(data))
    if fields.get("draft", "").lower() == "true" or fields.get("published", "").lower() == "false":
        return Reading(())
    return Reading((Part(clean(body).strip("\n")),), fields.get("title") or None, _date(fields))


def _split(text: str) -> tuple[dict[str, str], str]:
    """Fields are read one by one, so a slip in one (`title: VPN: setup`) doesn't lose the rest."""
    found = _FRONT_MATTER.match(text)
    if not found:
        return {}, text
    fields = {re.sub(r"[_.-]", "", key.lower()): value for key, value in _FIELD.findall(found[2])}
    wanted = fields.keys() & {"title", "draft", "published", *_DATE_KEYS}
    return {key: _scalar(fields[key]) for key in wanted}, text[found.end() :]


def _scalar(source: str) -> str:
    import yaml

    source = source[:1000]
    try:
        value = yaml.load(source, yaml.BaseLoader)  # Builds only strings, lists and dictionaries.
    except (yaml.YAMLError, RecursionError):
        value = source
    if isinstance(value, dict):
        value = value.get("date", source)  # Docusaurus nests it under `last_update`.
    return markup.squeeze(value if isinstance(value, str) else source)


def _date(fields: dict[str, str]) -> dt.date | None:
    stated = (
        parse_date(fields[key], month_first=key == "msdate") for key in _DATE_KEYS if key in fields
    )
    return next(filter(None, stated), None)
