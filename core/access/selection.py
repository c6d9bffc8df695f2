"""Which paths a source's `include` and `exclude` patterns select."""

import re
import unicodedata
from collections.abc import Sequence

from pathspec import GitIgnoreSpec

from core.access.states import DocumentState, Omission

# These often hold private things, so a source reads them only if its `include` names the suffix.
OPT_IN_SUFFIXES = frozenset({".eml", ".ipynb", ".yaml", ".yml", ".zip"})
_PLACE_IN_FILE = re.compile(r"(\.\w+), (?:page|slide|sheet) [^/]*$")


class Selection:
    """The patterns are written as in .gitignore, but are blind to letter case."""

    def __init__(self, include: Sequence[str], exclude: Sequence[str]) -> None:
        self._exclude_lines = exclude
        self._include = _compile(include)
        self._exclude = _compile(exclude)
        self._opted_in = {
            suffix: _compile([line for line in include if fold(line).endswith(suffix)])
            for suffix in OPT_IN_SUFFIXES
        }
        self._has_exceptions = any(pattern.include is False for pattern in self._exclude.patterns)

    def includes(self, path: str) -> bool:
        return not self._include or self._include.match_file(fold(path))

    def exclusion(self, path: str) -> Omission | None:
        """Names the `exclude` pattern that matches, if one does."""
        match = self._exclude.check_file(fold(path)) if self._exclude else None
        if not (match and match.include and match.index is not None):
            return None
        pattern = self._exclude_lines[match.index]
        return Omission(DocumentState.EXCLUDED, f"It matches `{pattern}` in `exclude`.")

    def omission(self, path: str, suffix: str = "") -> Omission | None:
        """None if the path is selected. A file's suffix may need to be named as well."""
        if excluded := self.exclusion(path):
            return excluded
        if not self.includes(path):
            return Omission(DocumentState.EXCLUDED, "It matches no pattern in `include`.")
        if suffix in self._opted_in and not self._opted_in[suffix].match_file(fold(path)):
            return Omission(
                DocumentState.EXCLUDED,
                f"Such files often hold private things. To read it, name `*{suffix}` in `include`.",
            )
        return None

    def exclusion_in_zip(self, path: str, location: str) -> Omission | None:
        """A zip counts as a folder."""
        return self.exclusion(f"{path}/{zip_member(location)}")

    def folder_exclusion(self, folder: str) -> Omission | None:
        """Set only if nothing under the folder can be selected."""
        return None if self._has_exceptions else self.exclusion(folder + "/")


def suffix_of(path: str) -> str:
    _, dot, ending = path.rpartition("/")[2].rpartition(".")
    return dot + ending.lower() if dot else ""


def zip_member(location: str) -> str:
    """The file that a location in a zip names: "hr/pay.pdf, page 2" gives "hr/pay.pdf"."""
    return _PLACE_IN_FILE.sub(r"\1", location)


def fold(text: str) -> str:
    return unicodedata.normalize("NFC", text).casefold()


def _compile(lines: Sequence[str]) -> GitIgnoreSpec:
    return GitIgnoreSpec.from_lines(map(fold, lines))
