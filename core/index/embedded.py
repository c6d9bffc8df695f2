"""The default index: an Edge shard in the home folder, one for each process that is running."""

import itertools
import json
import logging
import os
import shutil
import subprocess
import sys
import threading
import uuid
from collections.abc import Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from types import SimpleNamespace

from filelock import BaseFileLock

from core.errors import OutageError
from core.index.base import Embedding, Point, Sparse
from core.index.edge import EdgeIndex
from core.index.follower import catch_up
from core.store.database import Database
from core.store.disk import has_room
from core.store.filelocks import try_lock

log = logging.getLogger(__name__)


class EmbeddedIndex:
    """Takes the first free numbered folder, and keeps the shard there small and quick.

    A worn or damaged shard goes on serving while a child process builds its replacement from SQL.
    """

    def __init__(self, root: Path, database: Database, embedding: Embedding) -> None:
        self._database = database
        self._embedding = embedding
        self._slot, self._slot_lock = _claim(root)
        self._folder = min(self._slot.glob("shard-*"), default=self._slot / "shard-0")
        self._remove_other_shards()
        self._shard = EdgeIndex(self._folder, embedding)
        if self._shard.bloated:  # No process has lived long enough to replace it.
            self._shard.clear()
        self._swap = threading.Lock()
        self._packer: tuple[subprocess.Popen[bytes], Path] | None = None
        self._may_pack = True

    def search(self, query: Sparse | list[float], sources: frozenset[str], limit: int) -> list[int]:
        with self._swap:
            return self._shard.search(query, sources, limit)

    def writing(self) -> AbstractContextManager[bool]:
        return self._shard.writing()

    def write(self, points: Sequence[Point], removed: Sequence[int]) -> None:
        self._shard.write(points, removed)

    def clear(self) -> None:
        self._shard.clear()

    def mark(self) -> str | None:
        return self._shard.mark()

    def set_mark(self, mark: str) -> None:
        self._shard.set_mark(mark)

    def tend(self, quiet: bool) -> None:
        self._shard.tend(quiet)
        if self._packer is None:
            if self._may_pack and self._needs_replacing(quiet) and self._has_room_for_a_copy():
                self._start_packer()
        elif self._packer[0].poll() is not None:
            (packer, folder), self._packer = self._packer, None
            if packer.returncode == 0:
                self._adopt(folder)
            else:
                self._may_pack = False
                log.warning("Could not compact the index in %s. Check the disk.", self._slot)
            self._remove_other_shards()

    def close(self) -> None:
        if self._packer:
            self._packer[0].kill()
            self._packer[0].wait()
            self._remove_other_shards()
        try:
            self._shard.close()
        finally:
            self._slot_lock.release()

    def _needs_replacing(self, quiet: bool) -> bool:
        return self._shard.damaged or (self._shard.worn if quiet else self._shard.bloated)

    def _has_room_for_a_copy(self) -> bool:
        """Optimizing holds two copies for a while. The files are sparse, so blocks are counted."""
        used_bytes = sum(512 * file.stat().st_blocks for file in self._folder.rglob("*"))
        return has_room(self._slot, 2 * used_bytes)

    def _start_packer(self) -> None:
        folder = self._slot / f"building-{uuid.uuid4().hex}"
        model = {"name": self._embedding.name, "dimensions": self._embedding.dimensions}
        job = {"url": self._database.secret_url, "folder": str(folder), "model": model}
        # -P keeps a `core` folder in the working directory from standing in for this package.
        packer = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__], stdin=subprocess.PIPE, start_new_session=True
        )
        self._packer = packer, folder
        assert packer.stdin
        with packer.stdin:  # Not as an argument, where other users could read the password.
            packer.stdin.write(json.dumps(job).encode())

    def _adopt(self, built: Path) -> None:
        folder = built.rename(built.with_name(built.name.replace("building", "shard")))
        shard = EdgeIndex(folder, self._embedding)
        catch_up(self._database, shard, self._embedding.name)
        with self._swap:
            old, self._shard, self._folder = self._shard, shard, folder
        old.close()

    def _remove_other_shards(self) -> None:
        for folder in self._slot.glob("*-*"):
            if folder != self._folder:
                shutil.rmtree(folder, ignore_errors=True)


def _claim(root: Path) -> tuple[Path, BaseFileLock]:
    slots = (root / str(number) for number in itertools.count())
    try:
        root.mkdir(mode=0o700, exist_ok=True)
        return next((slot, lock) for slot in slots if (lock := try_lock(slot / "lock")))
    except OSError as error:
        raise OutageError(
            f"Cannot open the index in {root}: {error.strerror}. Check the folder's owner."
        ) from error


def _pack() -> None:
    """The child process: build an optimized shard, with the time that answers leave over."""
    os.nice(19)
    job = json.load(sys.stdin)
    model = SimpleNamespace(**job["model"])
    shard = EdgeIndex(Path(job["folder"]), model)
    catch_up(Database(job["url"]), shard, model.name)
    shard.optimize()
    shard.close()


if __name__ == "__main__":
    _pack()
