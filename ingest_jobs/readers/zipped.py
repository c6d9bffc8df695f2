"""Reads the documents in a zip archive, such as a wiki's export."""

import io
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import PurePosixPath

from core.documents import Part, Reading
from core.errors import UnreadableError
from ingest_jobs.readers import limits, markup, omissions, registry
from ingest_jobs.readers.partial import PartialReading, with_warning
from ingest_jobs.sources.clutter import clutter

_ENCRYPTED = 0x1  # A bit in a member's flags.
_MOST_PROBLEMS_NAMED = 5


def read(data: bytes) -> Reading:
    parts: list[Part] = []
    problems, skipped, size = [], Counter[str](), 0
    for path, archive, member in _Unpacker().members(data, PurePosixPath(), 1):
        if path.suffix.lower() not in registry.SUFFIXES:
            skipped["other file"] += 1
            continue
        try:
            reading = registry.read_here(_unpack(archive, member), path.suffix.lower())
        except UnreadableError as error:
            problems.append(f"{path} was not read. {error}")
            continue
        problems += [f"{path}: {reading.warning}"] if isinstance(reading, PartialReading) else []
        if reading.is_draft or reading.status:  # A status would not reach the passages.
            skipped["draft" if reading.is_draft else "outdated document"] += 1
            continue
        parts += _located(reading, path)
        size += sum(len(part.markdown) for part in reading.parts)
        limits.check_size(size, limits.MAX_TEXT_BYTES, "holds text of at least")
    more = len(problems) - _MOST_PROBLEMS_NAMED
    warning = " ".join(
        problems[:_MOST_PROBLEMS_NAMED] + ([f"And {more} more."] if more > 0 else [])
    )
    if warning and not parts:
        raise UnreadableError(warning)
    # The empty title keeps the first document's heading from naming them all.
    whole = Reading(tuple(parts), title="", left_out=omissions.counted(skipped))
    return with_warning(whole, warning) if warning else whole


class _Unpacker:
    """Holds an archive and those inside it to one set of limits."""

    def __init__(self) -> None:
        self._count = self._size = 0

    def members(
        self, data: bytes, folder: PurePosixPath, depth: int
    ) -> list[tuple[PurePosixPath, zipfile.ZipFile, zipfile.ZipInfo]]:
        limits.check_count(depth, limits.MAX_ZIP_DEPTH, "archives inside one another")
        archive = zipfile.ZipFile(io.BytesIO(data))
        files = [member for member in archive.infolist() if not member.is_dir()]
        self._count += len(files)
        # zipfile stops at a member's stated size, so a false one gains nothing.
        self._size += sum(member.file_size for member in files)
        limits.check_count(self._count, limits.MAX_ZIP_FILES, "files")
        limits.check_size(self._size, limits.MAX_UNPACKED_BYTES, "unpacks to")
        found = []
        for member in sorted(files, key=lambda each: each.filename):
            name = PurePosixPath(member.filename.replace("\\", "/"))
            if any(map(clutter, name.parts)):
                continue
            if name.suffix.lower() == ".zip":
                found += self.members(_unpack(archive, member), folder / name, depth + 1)
            else:
                found.append((folder / name, archive, member))
        return found


def _unpack(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    if member.flag_bits & _ENCRYPTED:
        raise UnreadableError(limits.LOCKED)
    limits.check_size(member.file_size, limits.MAX_FILE_BYTES)
    try:
        return archive.read(member)
    except (zipfile.BadZipFile, zlib.error, NotImplementedError) as error:
        raise UnreadableError("It could not be unpacked. Make the archive again.") from error


def _located(reading: Reading, path: PurePosixPath) -> Iterator[Part]:
    """Each document opens with a top heading, or it would fall under the one before."""
    for index, part in enumerate(reading.parts):
        text = part.markdown
        if index == 0 and not text.startswith("# "):
            text = markup.join([markup.heading(1, reading.title or path.stem), text])
        location = ", ".join(filter(None, [str(path), part.location]))
        yield replace(part, markdown=text, location=location, page=None)
