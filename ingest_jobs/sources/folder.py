"""A folder on this machine, with its subfolders."""

import datetime as dt
import os
import stat
from collections.abc import Iterator, Mapping
from pathlib import Path
from urllib.parse import quote, unquote_to_bytes

from core.addresses import file_address
from core.errors import SourceError, UnreadableError
from core.settings.sources import FolderConfig
from ingest_jobs.readers import limits
from ingest_jobs.sources.base import Content, Entry
from ingest_jobs.sources.selection import Selection, is_hidden, suffix_of


class FolderSource:
    def __init__(self, config: FolderConfig) -> None:
        self._root = config.path.expanduser()
        self._base_url, self._is_published = config.base_url, config.published
        self._selection = Selection(config.include, config.exclude)

    def entries(self, known: Mapping[str, Entry]) -> Iterator[Entry]:
        pending, faults = [""], []
        while pending:
            prefix = pending.pop()
            try:
                with os.scandir(self._root / prefix) as listing:
                    items = sorted(listing, key=lambda item: item.name)
                for item in items:
                    path = prefix + item.name
                    if is_hidden(item.name):
                        continue
                    if item.is_dir(follow_symlinks=False):
                        if self._selection.enters(path) and not _is_flagged_hidden(item):
                            pending.append(path + "/")
                    elif self._selection.wants_file(path) and self._is_own_file(item):
                        yield self._entry(path, item.stat())
            except OSError as error:
                cure = "Check its permissions, or exclude it." if prefix else "Check its path."
                faults.append(
                    f"The folder {str(self._root / prefix)!r} could not be listed: "
                    f"{error.strerror}. {cure}"
                )
        if faults:  # Only now, so that the other folders are still brought up to date.
            raise SourceError(faults[0])

    def fetch(self, entry: Entry) -> Content:
        file = self._root / os.fsdecode(unquote_to_bytes(entry.ref))
        try:
            limits.check_size(file.stat().st_size, limits.MAX_FILE_BYTES)
            return Content(file.read_bytes(), suffix_of(entry.path))
        except OSError as error:
            if not self._root.is_dir():
                raise SourceError(f"The folder {str(self._root)!r} vanished.") from error
            raise UnreadableError(
                f"It could not be opened: {error.strerror}. Check that Citewell may read it."
            ) from error

    def withdrew(self, entry: Entry) -> bool:
        return not self._selection.wants(entry.path)

    def close(self) -> None:
        """Nothing is held open."""

    def _is_own_file(self, item: os.DirEntry[str]) -> bool:
        """A link counts only if it leads to a file of this folder that is not left out."""
        if item.is_symlink():
            root, target = self._root.resolve(), Path(os.path.realpath(item))
            if not (target.is_relative_to(root) and target.is_file()):
                return False
            path = target.relative_to(root).as_posix()
            if is_hidden(path) or self._selection.excludes(path):
                return False
        return item.is_file() and not _is_flagged_hidden(item)

    def _entry(self, path: str, status: os.stat_result) -> Entry:
        name = os.fsencode(path)  # Not every file name is valid UTF-8.
        ref = quote(name)
        return Entry(
            path=name.decode(errors="backslashreplace"),
            # The change time moves even when a copy keeps the size and the modification time.
            version=f"{status.st_size}-{status.st_mtime_ns}-{status.st_ctime_ns}",
            url=self._base_url
            and file_address(self._base_url, ref, is_published=self._is_published),
            date=dt.date.fromtimestamp(status.st_mtime),
            ref=ref,
        )


def _is_flagged_hidden(item: os.DirEntry[str]) -> bool:
    """Windows and macOS can hide a file whatever its name."""
    status = item.stat()
    on_windows = getattr(status, "st_file_attributes", 0) & stat.FILE_ATTRIBUTE_HIDDEN
    return bool(on_windows or getattr(status, "st_flags", 0) & stat.UF_HIDDEN)
