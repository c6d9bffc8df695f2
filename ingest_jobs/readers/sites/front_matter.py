"""Reads a page's front matter, in YAML, TOML or JSON."""

import datetime as dt
import html
import json
import re

from core.documents import Part, Reading
from core.text.english.documents import NOT_IN_FORCE
from ingest_jobs.readers import markup
from ingest_jobs.readers.dates import parse_date

DRAFT = Reading((), is_draft=True)

_KEY = r"[\"']?[\w.-]+(?: [\w.-]+){0,4}[\"']?"
_FENCED = re.compile(
    r"\s*(---|\+\+\+|;;;)(?:json|toml|yaml)?[ \t]*\n"
    rf"((?:[ \t]*(?:#.*)?\n)*+([ \t]*)(?:{_KEY}[ \t]*[:=]|\{{|\[[\w.]+\]$)(?s:.*?))"
    r"^[ \t]?(?:\1-*|\.\.\.)[ \t]*$\n?",
    re.MULTILINE,
)
_FLOW_FIELD = re.compile(rf"({_KEY})\s*:\s*(\"[^\"]*\"|[^,}}\n]*)")
_OPENING_HEADING = re.compile(r"# .*|.+\n=+ *$", re.MULTILINE)
_LONGEST_VALUE = 1000
_YES, _NO = ("true", "yes", "on", "y", "1"), ("false", "no", "off", "n", "0")
# The date of the last change comes before the date of publication.
_DATE_KEYS = (
    *("updated", "lastupdated", "lastupdate", "lastmod", "lastmodified", "lastmodifiedat"),
    *("modified", "msdate", "date"),
)
_SHOWN_KEYS = ("owner", "owners", "status", "superseded by", "replaced by")


class FrontMatter:
    """Fields are parsed one by one, so a slip in one (`title: VPN: setup`) loses no other."""

    def __init__(self, fields: dict[str, str]) -> None:
        self._fields = {_folded(key): source for key, source in fields.items()}
        self._parsed: dict[str, str] = {}

    def get(self, key: str) -> str:
        """A field's value as text, which is empty if the page lacks the field."""
        key = _folded(key)
        if key in self._fields and key not in self._parsed:
            self._parsed[key] = _parse(self._fields[key][:_LONGEST_VALUE])
        return self._parsed.get(key, "")

    @property
    def is_draft(self) -> bool:
        is_unpublished = any(self.get(key).lower() in _NO for key in ("published", "publish"))
        return is_unpublished or self.get("draft").lower() in _YES

    @property
    def title(self) -> str | None:
        """Sites put it into their pages as HTML."""
        title = re.sub(r"<(\w+)>(.*?)</\1>", r"\2", self.get("title"))
        return html.unescape(re.sub(r"\{\{.*?\}\}", "…", title)) or None

    @property
    def date(self) -> dt.date | None:
        stated = filter(self.get, _DATE_KEYS)
        dates = (parse_date(self.get(key), month_first=key == "msdate") for key in stated)
        return next(filter(None, dates), None)

    @property
    def status(self) -> str | None:
        """The word with which the page says that it is not in force, such as "Superseded"."""
        stated = re.findall(r"[a-z]+", (self.get("status") or self.get("state")).lower())[:1]
        for word in NOT_IN_FORCE:
            flag = (self.get(word) or self.get(f"{word} by")).lower()
            if word in stated or (flag not in ("", *_NO) and word not in ("proposed", "draft")):
                return word.replace("superceded", "superseded").capitalize()
        return None

    def reading(
        self, markdown: str, title: str | None = None, date: dt.date | None = None
    ) -> Reading:
        """`title` and `date` are those that the rest of the page states, which come second."""
        parts = (Part(self._with_shown_fields(markdown)),)
        return Reading(parts, self.title or title, self.date or date, status=self.status)

    def _with_shown_fields(self, markdown: str) -> str:
        """Put the fields that people ask about at the top of the page, below its title."""
        fields = (f"{key.capitalize()}: {self.get(key)}" for key in filter(self.get, _SHOWN_KEYS))
        end = title.end() if (title := _OPENING_HEADING.match(markdown)) else 0
        rest = markdown[end:].lstrip("\n")
        return markup.join([markdown[:end], *map(markup.paragraph, fields), rest])


def split(text: str) -> tuple[FrontMatter, str]:
    """The front matter, and the rest of the page."""
    if found := _FENCED.match(text):
        block, margin = found[2], found[3]
        if block.lstrip().startswith("{"):
            fields = _json(block)[0] or dict(reversed(_FLOW_FIELD.findall(block)))
        else:
            field = rf"^[ \t]{{0,{len(margin)}}}({_KEY})[ \t]*[:=]"
            value = rf"(.*(?:\n(?:{margin}[ \t]+\S|{margin}- ).*)*)"
            fields = dict(reversed(re.findall(field + value, block, re.MULTILINE)))
        return FrontMatter(fields), text[found.end() :]
    fields, body = _json(text)
    return FrontMatter(fields), body


def _json(text: str) -> tuple[dict[str, str], str]:
    """The fields of the JSON object that opens the text, if one does, and the text after it."""
    if not re.match(r"\s*\{\s*\"", text):
        return {}, text
    try:
        fields, end = json.JSONDecoder().raw_decode(text.lstrip())
    except ValueError:
        return {}, text
    sources = {key: json.dumps(value, ensure_ascii=False) for key, value in fields.items()}
    return sources, text.lstrip()[end:]


def _folded(key: str) -> str:
    return re.sub(r"[\W_]", "", key.lower())


def _parse(source: str) -> str:
    import yaml

    try:
        value = yaml.load(source, yaml.BaseLoader)  # Builds only strings, lists and dictionaries.
    except (yaml.YAMLError, RecursionError):
        value = source
    if isinstance(value, dict):  # Docusaurus nests the date under `last_update`.
        value = value.get("date") or value.get("name") or source
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        value = ", ".join(value)
    text = markup.squeeze(value if isinstance(value, str) else source)
    return "" if text in ("null", "~") else text
