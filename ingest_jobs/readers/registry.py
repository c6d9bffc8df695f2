"""Picks the reader for a file, and turns any failure of it into a message."""

import unicodedata
from collections.abc import Callable
from dataclasses import dataclass, replace
from importlib import import_module
from typing import TypeVar

from core.access.selection import OPT_IN_SUFFIXES
from core.documents import Reading
from core.errors import UnreadableError
from ingest_jobs.readers import isolation, limits, markup, omissions
from ingest_jobs.readers.limits import MAX_FILE_BYTES, MAX_TEXT_BYTES
from ingest_jobs.readers.notes import SpeakerNotes

__all__ = ["MAX_FILE_BYTES", "OPT_IN_SUFFIXES", "SUFFIXES", "VERSION", "read", "read_then"]

T = TypeVar("T")

VERSION = 3  # Raise it when a reader's output changes, so that sync reads every file again.


@dataclass(frozen=True)
class _Format:
    name: str
    module: str  # Has `read(data: bytes) -> Reading`, and is imported only when it is needed.
    max_bytes: int = MAX_FILE_BYTES
    isolated: bool = True


_FORMATS = {
    suffix: kind
    for suffixes, kind in {
        ".md .markdown": _Format("Markdown", "markdown", MAX_TEXT_BYTES, isolated=False),
        ".mdx": _Format("MDX", "markdown.mdx", MAX_TEXT_BYTES, isolated=False),
        ".txt": _Format("text", "text", MAX_TEXT_BYTES, isolated=False),
        ".rst": _Format("reStructuredText", "rst", MAX_TEXT_BYTES),
        ".html .htm": _Format("HTML", "html", MAX_TEXT_BYTES),
        ".csv .tsv": _Format("CSV", "delimited", MAX_TEXT_BYTES),
        ".pdf": _Format("PDF", "pdf.reader"),
        ".docx": _Format("Word", "office.word"),
        ".pptx": _Format("PowerPoint", "office.slides"),
        ".xlsx .xlsm": _Format("Excel", "office.workbook"),
        ".xls": _Format("Excel", "office.old_workbook"),
        ".rtf": _Format("RTF", "rtf"),
        ".odt": _Format("OpenDocument text", "opendocument.text"),
        ".ods": _Format("OpenDocument spreadsheet", "opendocument.workbook"),
        ".odp": _Format("OpenDocument presentation", "opendocument.slides"),
        ".adoc": _Format("AsciiDoc", "asciidoc", MAX_TEXT_BYTES),
        ".eml": _Format("e-mail", "mail"),
        ".ipynb": _Format("Jupyter notebook", "notebook"),
        ".yaml .yml": _Format("YAML", "yaml_data", MAX_TEXT_BYTES),
        ".zip": _Format("zip", "zipped"),
        ".png .jpg .jpeg .tif .tiff": _Format("image", "image"),
    }.items()
    for suffix in suffixes.split()
}
SUFFIXES = frozenset(_FORMATS) - OPT_IN_SUFFIXES  # What a source reads by default.


def read(data: bytes, suffix: str, *, speaker_notes: bool = False) -> Reading:
    """Raises UnreadableError. A blank document or a draft gives a reading with no parts."""
    return read_then(lambda reading: reading, data, suffix, speaker_notes)


def read_then(step: Callable[[Reading], T], data: bytes, suffix: str, speaker_notes: bool) -> T:
    """Like `read`, but applies `step` in the process that read the file, under its limits."""
    kind = _checked_format(data, suffix)
    job = step, kind, data, speaker_notes
    is_isolated = kind.isolated or len(data) > limits.LARGE_TEXT
    return isolation.run(_read_then, *job) if is_isolated else _read_then(*job)


def _read_then(step: Callable[[Reading], T], kind: _Format, data: bytes, speaker_notes: bool) -> T:
    try:
        reading = _parse(kind, data)
        return step(reading if speaker_notes else _without_notes(reading))
    except MemoryError as error:
        raise UnreadableError(
            f"Reading it needs more than the limit of {limits.MAX_MEMORY_BYTES // limits.MB} MB "
            "of memory. Split it into smaller files."
        ) from error


def _without_notes(reading: Reading) -> Reading:
    parts = tuple(p for p in reading.parts if not isinstance(p, SpeakerNotes))
    dropped = ("speaker notes",) if len(parts) < len(reading.parts) else ()
    return replace(reading, parts=parts, left_out=reading.left_out + dropped)


def read_here(data: bytes, suffix: str) -> Reading:
    """Reads a file inside another, in the worker that reads that one. Speaker notes stay in."""
    return _parse(_checked_format(data, suffix), data)


def _checked_format(data: bytes, suffix: str) -> _Format:
    kind = _FORMATS.get(suffix)
    if kind is None:
        raise UnreadableError(
            f"There is no reader for its kind of file. Save it as one of {', '.join(_FORMATS)}."
        )
    limits.check_size(len(data), kind.max_bytes)
    if not data and kind.max_bytes == MAX_FILE_BYTES:  # Only a text format can be blank this way.
        raise UnreadableError("It is empty, as a failed copy or export leaves it. Save it again.")
    return kind


def _parse(kind: _Format, data: bytes) -> Reading:
    reader = import_module(f"{__package__}.{kind.module}")
    try:
        reading: Reading = reader.read(data)
    except (UnreadableError, MemoryError):
        raise
    except RecursionError as error:
        raise UnreadableError("It is nested too deeply. Save a simpler copy.") from error
    except Exception as error:  # Parsers raise all manner of things on a damaged file.
        raise UnreadableError(
            f"It is damaged, or is not a real {kind.name} file. "
            "Save it again from the program that made it."
        ) from error
    parts = (
        replace(part, markdown=unicodedata.normalize("NFC", part.markdown))
        for part in reading.parts
        if part.markdown.strip()
    )
    gaps = sum(part.markdown.count(markup.UNFILLED) for part in reading.parts)
    left_out = reading.left_out + omissions.counted({"unfilled or blacked-out value": gaps})
    return replace(reading, parts=tuple(parts), left_out=left_out)
