"""The seal of a flushed shard: its state, with a checksum of that state and of every file.

Edge checks little of what it loads. On a damaged file it may panic, crash or find nothing.
"""

import json
import zlib
from dataclasses import asdict, dataclass
from pathlib import Path

_SEAL_FILE = "citewell.json"
_BLOCK_BYTES = 2**20


@dataclass
class ShardState:
    model: str
    mark: str | None = None
    packed: int = 0  # Points at the last `optimize`.
    writes: int = 0  # Points written or removed since.


def write_seal(folder: Path, state: ShardState) -> None:
    seal = {"state": asdict(state), "checksum": _checksum(folder, state)}
    (folder / _SEAL_FILE).write_text(json.dumps(seal))


def read_seal(folder: Path) -> ShardState | None:
    """The sealed state, or None unless every file is as it was."""
    try:
        seal = json.loads((folder / _SEAL_FILE).read_text())
        state = ShardState(**seal["state"])
        return state if seal["checksum"] == _checksum(folder, state) else None
    except (OSError, ValueError, KeyError, TypeError):
        return None


def remove_seal(folder: Path) -> None:
    (folder / _SEAL_FILE).unlink(missing_ok=True)


def file_sizes(folder: Path) -> dict[str, int]:
    files = (file for file in sorted(folder.rglob("*")) if file.name != _SEAL_FILE)
    return {str(f.relative_to(folder)): f.stat().st_size for f in files if f.is_file()}


def _checksum(folder: Path, state: ShardState) -> int:
    sizes = file_sizes(folder)
    checksum = zlib.crc32(json.dumps([asdict(state), sizes]).encode())
    for name in sizes:
        with (folder / name).open("rb") as file:
            while block := file.read(_BLOCK_BYTES):
                checksum = zlib.crc32(block, checksum)
    return checksum
