"""Picks the reader for a file, and turns any failure of it into a message."""

import unicodedata
from dataclasses import dataclass, replace
from importlib import import_module

from core.documents import Reading
from core.errors import UnreadableError
from ingest_jobs.readers import isolation, limits
from ingest_jobs.readers.limits import MAX_FILE_BYTES, MAX_TEXT_BYTES
from ingest_jobs.readers.notes import SpeakerNotes

__all__ = ["MAX_FILE_BYTES", "OPT_IN_SUFFIXES", "SUFFIXES", "VERSION", "read"]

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
        ".png .jpg .jpeg .tif .tiff": _Format("image", "image"),
    }.items()
    for suffix in suffixes.split()
}
# These often hold private things, so a source reads them only if its `include` names the suffix.
OPT_IN_SUFFIXES = frozenset({".eml", ".ipynb", ".yaml", ".yml", ".zip"})
SUFFIXES = frozenset(_FORMATS) - OPT_IN_SUFFIXES  # What a source reads by default.


def read(data: bytes, suffix: str, *, speaker_notes: bool = False) -> Reading:
    """Raises UnreadableError. A blank document or a draft gives a reading with no parts."""
    kind = _FORMATS.get(suffix)
    if kind is None:
        raise UnreadableError(
            f"There is no reader for its kind of file. Save it as one of {', '.join(_FORMATS)}."
        )
    limits.check_size(len(data), kind.max_bytes)
    if not data and kind.max_bytes == MAX_FILE_BYTES:  # Only a text format can be blank this way.
        raise UnreadableError("It is empty, as a failed copy or export leaves it. Save it again.")
    reading = isolation.run(_parse, kind, data) if kind.isolated else _parse(kind, data)
    parts = (part for part in reading.parts if speaker_notes or not isinstance(part, SpeakerNotes))
    return replace(reading, parts=tuple(parts))


def _parse(kind: _Format, data: bytes) -> Reading:
    reader = import_module(f"{__package__}.{kind.module}")
    try:
        reading: Reading = reader.read(data)
    except UnreadableError:
        raise
    except MemoryError as error:
        raise UnreadableError(
            f"Reading it needs more than the limit of {limits.MAX_MEMORY_BYTES // limits.MB} MB "
            "of memory. Split it into smaller files."
        ) from error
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
    return replace(reading, parts=tuple(parts))
