"""Reads YAML as headings, lists and tables, with each value as it was typed."""

from collections.abc import Iterator
from typing import Any

import yaml

from core.documents import Part, Reading
from core.errors import UnreadableError
from ingest_jobs.readers import limits, markup, tables
from ingest_jobs.readers.text import decode

# Either builds only strings, lists and dictionaries, so "no" and "1.10" stay as they are.
_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_WIDEST_TABLE = 30


def read(data: bytes) -> Reading:
    try:
        documents = list(yaml.load_all(decode(data), _LOADER))
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise UnreadableError(f"It is not valid YAML on line {line}: {error.problem}.") from error
    limits.check_size(_size(documents, {}), limits.MAX_TEXT_BYTES, "unpacks to")
    root = documents[0] if len(documents) == 1 else documents
    return Reading((Part(markup.join(_section(root, ()))),))


def _size(value: Any, known: dict[int, int]) -> int:
    """About how long the value is with its aliases written out, which can be vastly longer."""
    if isinstance(value, str):
        return len(value) + 1
    if id(value) not in known:
        members = [*value, *value.values()] if isinstance(value, dict) else value
        known[id(value)] = 1 + sum(_size(member, known) for member in members)
    return known[id(value)]


def _section(value: Any, path: tuple[str, ...]) -> Iterator[str]:
    """The value's own entries under a heading of the keys that lead to it, then what it nests."""
    if isinstance(value, dict):
        entries = _merged(value).items()
        own = _list([f"{key}: {_text(each)}" for key, each in entries if _is_flat(each) and each])
        nested = [(key, each) for key, each in entries if not _is_flat(each)]
    elif isinstance(value, str):
        own, nested = markup.paragraph(value), []
    elif table := _table(value):
        own, nested = table, []
    else:
        own = _list([_text(each) for each in value if _is_flat(each) and each])
        nested = [(_name(each, n), each) for n, each in enumerate(value, 1) if not _is_flat(each)]
    if own:
        yield from (markup.heading(2, " > ".join(path)), own)
    for name, each in nested:
        yield from _section(each, (*path, name))


def _merged(mapping: dict[str, Any]) -> dict[str, Any]:
    """With the entries that `<<` brings in from other mappings."""
    bases = mapping.get("<<", [])
    own = {key: value for key, value in mapping.items() if key != "<<"}
    for base in bases if isinstance(bases, list) else [bases]:
        own = _merged(base) | own
    return own


def _is_flat(value: Any) -> bool:
    is_words = isinstance(value, list) and all(isinstance(each, str) for each in value)
    return is_words or isinstance(value, str)


def _text(value: str | list[str]) -> str:
    return value if isinstance(value, str) else ", ".join(value)


def _list(items: list[str]) -> str:
    return "\n".join(f"- {markup.paragraph(item)}" for item in items)


def _table(items: list[Any]) -> str:
    """A list of flat records is a table. Any other list gives an empty string."""
    if not all(isinstance(item, dict) for item in items):
        return ""
    records = list(map(_merged, items))
    keys = list(dict.fromkeys(key for record in records for key in record))
    is_flat = all(_is_flat(value) for record in records for value in record.values())
    if not is_flat or not 1 < len(keys) <= _WIDEST_TABLE:
        return ""
    rows = [keys, *([_text(record.get(key, "")) for key in keys] for record in records)]
    return markup.table([[tables.cell(text) for text in row] for row in rows])


def _name(item: Any, number: int) -> str:
    """A record in a list goes by its first value, which is usually its name."""
    first = next(iter(item.values()), "") if isinstance(item, dict) else ""
    return first if first and isinstance(first, str) else str(number)
