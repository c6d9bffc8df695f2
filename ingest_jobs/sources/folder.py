"""A folder on this machine, with its subfolders."""

import os
import stat
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path
from urllib.parse import quote, unquote_to_bytes

from core.access.locators import folder_bases
from core.access.selection import Selection, suffix_of
from core.access.states import DocumentState, Omission
from core.addresses import file_address
from core.errors import SourceError, UnreadableError
from core.settings.sources import FolderConfig
from ingest_jobs.readers import limits
from ingest_jobs.sources import clutter
from ingest_jobs.sources.base import Content, Entry, Listed, PassedOver, Unlisted

MAX_NAMED = 1000  # An excluded folder that holds more is accounted for as one item.
_LINK = Omission(
    DocumentState.SKIPPED, "It is a link to a folder, or to a file that this source does not read."
)
_NO_FILE = Omission(DocumentState.SKIPPED, "It is a pipe, socket or device.")


class FolderSource:
    """Gives no dates: a file's modification time says when it was copied, as often as not."""

    def __init__(self, config: FolderConfig) -> None:
        self._root = config.path.expanduser()
        self._base_url, self._is_published = config.base_url, config.published
        self._selection = Selection(config.include, config.exclude)

    def entries(self, known: Mapping[str, Entry]) -> Iterator[Listed]:
        return self._walk("")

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
        return False

    def close(self) -> None:
        """Nothing is held open."""

    def _walk(self, start: str) -> Iterator[Listed]:
        pending: list[tuple[str, Sequence[str]]] = [(start, ())]
        while pending:
            prefix, bases = pending.pop()
            try:
                with os.scandir(self._root / prefix) as listing:
                    items = {item.name: item for item in listing}
                if prefix and items.keys() & clutter.ENVIRONMENT_MARKERS:
                    yield PassedOver(_shown(prefix), clutter.VIRTUAL_ENVIRONMENT)
                    continue
                if prefix and ".git" in items:  # A checkout, which a git source may also read.
                    bases = folder_bases(self._root / prefix)
                for name, item in sorted(items.items()):
                    path, is_folder = prefix + name, item.is_dir(follow_symlinks=False)
                    if omitted := clutter.clutter(name) or _hidden_by_flag(item):
                        yield PassedOver(_shown(path) + ("/" if is_folder else ""), omitted)
                    elif not is_folder:
                        yield self._file(path, item, [base + name for base in bases])
                    elif not start and (excluded := self._selection.folder_exclusion(path)):
                        yield from self._excluded_folder(f"{path}/", excluded)
                    else:
                        pending.append((f"{path}/", [f"{base}{name}/" for base in bases]))
            except OSError as error:
                cure = "Check its permissions, or exclude it." if prefix else "Check its path."
                fault = SourceError(
                    f"The folder {str(self._root / prefix)!r} could not be listed: "
                    f"{error.strerror}. {cure}"
                )
                if not prefix:
                    raise fault from error
                yield Unlisted(_shown(prefix), fault)

    def _excluded_folder(self, prefix: str, excluded: Omission) -> list[Listed]:
        inside = list(islice(self._walk(prefix), MAX_NAMED + 1))
        if len(inside) > MAX_NAMED or any(isinstance(item, Unlisted) for item in inside):
            return [PassedOver(_shown(prefix), excluded)]
        return inside

    def _file(self, path: str, item: os.DirEntry[str], locators: list[str]) -> Listed:
        if item.is_symlink():
            target = Path(os.path.realpath(item))
            if not self._may_follow(target):
                return PassedOver(_shown(path), _LINK)
            locators += [base + target.name for base in folder_bases(target.parent)]
        omitted = clutter.file_omission(self._selection, path, suffix_of(path))
        if omitted or not item.is_file():
            return PassedOver(_shown(path), omitted or _NO_FILE)
        status, ref = item.stat(), quote(os.fsencode(path))
        return Entry(
            path=_shown(path),
            # The change time moves even when a copy keeps the size and the modification time.
            version=f"{status.st_size}-{status.st_mtime_ns}-{status.st_ctime_ns}",
            url=self._base_url
            and file_address(self._base_url, ref, is_published=self._is_published),
            ref=ref,
            locators=tuple(map(_shown, locators)),
        )

    def _may_follow(self, target: Path) -> bool:
        """A link counts only if it leads to a file of this folder that is not left out."""
        root = self._root.resolve()
        if not (target.is_relative_to(root) and target.is_file()):
            return False
        path = target.relative_to(root)
        is_clutter = any(map(clutter.clutter, path.parts))
        return not (is_clutter or self._selection.exclusion(path.as_posix()))


def _shown(path: str) -> str:
    """Not every file name is valid UTF-8."""
    return os.fsencode(path).decode(errors="backslashreplace")


def _hidden_by_flag(item: os.DirEntry[str]) -> Omission | None:
    """Windows and macOS can hide a file whatever its name."""
    status = item.stat(follow_symlinks=False)
    on_windows = getattr(status, "st_file_attributes", 0) & stat.FILE_ATTRIBUTE_HIDDEN
    is_hidden = on_windows or getattr(status, "st_flags", 0) & stat.UF_HIDDEN
    return clutter.HIDDEN if is_hidden else None
