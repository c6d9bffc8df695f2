"""The type of a setting that names a place on this machine."""

from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator


def _is_usable(path: Path) -> Path:
    if "\0" in str(path):
        raise ValueError("holds a NUL character, which no path can")
    try:
        path.expanduser()
    except RuntimeError:
        raise ValueError(
            "starts with ~, but this machine has no such user. Write ~/folder, or the full path"
        ) from None
    return path


LocalPath = Annotated[Path, AfterValidator(_is_usable)]
