"""Reads Markdown and MDX: the front matter gives the title and date, and is removed."""

import datetime as dt
import re
from collections.abc import Iterator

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
_FENCE = re.compile(r"\s*(`{3,}|~{3,})")
_MODULE = re.compile(r"import\s.*(?:from\s|['\"{])|export\s+(?:const|default|function|let|var|\{)")
_COMPONENT = re.compile(r"\s*<(/?)[A-Z][\w.]*(\s[^<>]*)?>\s*")
_LABEL = re.compile(r"\b(?:label|title)=[\"']([^\"']+)")


def read(data: bytes) -> Reading:
    return _reading(*_split(decode(data)))


def read_mdx(data: bytes) -> Reading:
    fields, body = _split(decode(data))
    return _reading(fields, "\n".join(_without_components(body)))


def _reading(fields: dict[str, str], body: str) -> Reading:
    if fields.get("draft", "").lower() == "true" or fields.get("published", "").lower() == "false":
        return Reading(())
    return Reading((Part(body.strip("\n")),), fields.get("title") or None, _date(fields))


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


def _without_components(body: str) -> Iterator[str]:
    """Drop imports, comments and component tags. What a component wraps stays, as plain prose."""
    fence = skip_until = None
    margin: int | None = 0  # The indent of the open component's content; None until it is seen.
    for line in body.split("\n"):
        if skip_until is not None:
            skip_until = None if re.search(skip_until, line) else skip_until
            continue
        if not fence and (tag := _COMPONENT.fullmatch(line)):
            label = _LABEL.search(line)
            yield f"\n**{markup.paragraph(label[1])}**\n" if label else ""
            margin = None if tag[1] or not line.rstrip().endswith("/>") else margin
            continue
        if not fence and _MODULE.match(line):
            skip_until = r"^\s*$"
            continue
        if not fence and line.lstrip().startswith("{/*"):
            _, closed, line = line.partition("*/}")
            skip_until = None if closed else r"\*/\}"
        indent = len(line) - len(line.lstrip())
        if line.strip():
            margin = indent if margin is None else min(margin, indent)
        line = line[margin:]
        if marks := _FENCE.match(line):
            fence = (None if marks[1].startswith(fence) else fence) if fence else marks[1]
        yield line if fence else re.sub(r"\{/\*[^{}]*\*/\}", "", line)
