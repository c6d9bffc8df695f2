"""Which paths a source leaves out: by its patterns, and by default."""

import unicodedata
from collections.abc import Iterable

from pathspec import GitIgnoreSpec

from ingest_jobs.readers.registry import SUFFIXES

# Hidden names, and the lock files of Office. Other editors hide theirs or change the suffix.
_HIDDEN_PREFIXES = (".", "~$")
# Bins and folders that tools fill, in lower case.
_CLUTTER = {"$recycle.bin", "#recycle", "system volume information", "lost+found", "node_modules"}


class Selection:
    """Include and exclude patterns, written as in .gitignore but blind to letter case."""

    def __init__(self, include: Iterable[str], exclude: Iterable[str]) -> None:
        self._include = GitIgnoreSpec.from_lines(map(_fold, include))
        self._exclude = GitIgnoreSpec.from_lines(map(_fold, exclude))
        self._has_exceptions = any(pattern.include is False for pattern in self._exclude.patterns)

    def excludes(self, path: str) -> bool:
        return bool(self._exclude) and self._exclude.match_file(_fold(path))

    def wants(self, path: str) -> bool:
        included = not self._include or self._include.match_file(_fold(path))
        return included and not self.excludes(path)

    def enters(self, folder: str) -> bool:
        """False if nothing under the folder can be wanted."""
        return self._has_exceptions or not self.excludes(folder + "/")

    def wants_file(self, path: str) -> bool:
        return suffix_of(path) in SUFFIXES and self.wants(path)


def is_hidden(path: str) -> bool:
    """Whether the file, or a folder on the way to it, is hidden, a lock file or clutter."""
    names = path.lower().split("/")
    return any(name.startswith(_HIDDEN_PREFIXES) or name in _CLUTTER for name in names)


def suffix_of(path: str) -> str:
    _, dot, ending = path.rpartition("/")[2].rpartition(".")
    return dot + ending.lower() if dot else ""


def _fold(text: str) -> str:
    return unicodedata.normalize("NFC", text).casefold()
