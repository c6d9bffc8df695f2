"""Free space, checked before a write, since a full disk stops the queue and kills the index."""

import shutil
from pathlib import Path

from core.errors import OutageError

_MB = 2**20
_RESERVE_BYTES = 200 * _MB
_RESERVE_SHARE = 0.1  # Of a small volume.


class DiskFullError(OutageError):
    """A write was not tried, because it might fill the disk."""


def require_room(folder: Path, needed_bytes: int = 0, reserves: float = 1.0) -> None:
    """Raise unless the write would leave this many times the reserve, which questions run on."""
    disk = shutil.disk_usage(next(path for path in (folder, *folder.parents) if path.exists()))
    wanted = needed_bytes + reserves * min(_RESERVE_BYTES, _RESERVE_SHARE * disk.total)
    if disk.free < wanted:
        raise DiskFullError(
            f"The disk of {folder} has {disk.free // _MB:,} MB free, and needs "
            f"{wanted // _MB + 1:,.0f} MB. Free some space; syncing then resumes."
        )


def has_room(folder: Path, needed_bytes: int = 0) -> bool:
    try:
        require_room(folder, needed_bytes)
    except DiskFullError:
        return False
    return True
