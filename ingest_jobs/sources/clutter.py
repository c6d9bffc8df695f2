"""The files and folders that no source of files reads, whatever its patterns."""

from core.access.selection import OPT_IN_SUFFIXES, Selection
from core.access.states import DocumentState, Omission
from ingest_jobs.readers.registry import SUFFIXES

READABLE_SUFFIXES = SUFFIXES | OPT_IN_SUFFIXES
HIDDEN = Omission(DocumentState.SKIPPED, "It is hidden, or an editor's lock file.")
VIRTUAL_ENVIRONMENT = Omission(DocumentState.SKIPPED, "It is a virtual environment.")
# A folder that holds one of these is a virtual environment, whatever it is called.
ENVIRONMENT_MARKERS = frozenset({"pyvenv.cfg", "conda-meta"})

# Hidden names, and the lock files of Office. Other editors hide theirs or change the suffix.
_HIDDEN_PREFIXES = (".", "~$")
_TOOL_FOLDERS = {
    *("$recycle.bin", "#recycle", "system volume information", "lost+found"),
    *("node_modules", "site-packages", "__pycache__"),
}


def clutter(name: str) -> Omission | None:
    """Judges one file's or folder's own name."""
    if name.startswith(_HIDDEN_PREFIXES):
        return HIDDEN
    if name.lower() in _TOOL_FOLDERS:
        return Omission(DocumentState.SKIPPED, "It is a bin, or a folder that a tool fills.")
    return None


def file_omission(selection: Selection, path: str, suffix: str) -> Omission | None:
    """None if the file is selected, and is of a kind that has a reader."""
    if (omitted := selection.omission(path, suffix)) or suffix in READABLE_SUFFIXES:
        return omitted
    kind = f"{suffix} files" if suffix else "its kind of file"
    return Omission(DocumentState.UNKNOWN_KIND, f"There is no reader for {kind}.")
