"""The index as one Qdrant Edge shard, in a folder that no other process has open."""

import shutil
import threading
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from pathlib import Path

import qdrant_edge as edge

from core.errors import CitewellError, OutageError
from core.index.base import DENSE, KEYWORDS, SEARCH_BREADTH, SOURCE, Embedding, Point, Sparse
from core.index.seal import ShardState, file_sizes, read_seal, remove_seal, write_seal
from core.store.disk import require_room

_EXACT_SEARCH_KB = 40_000  # About 50,000 vectors, which a scan covers in a few milliseconds.
_SLACK_WRITES = 2000  # Fewer writes than this leave too little behind to matter.
# Edge writes through memory maps, where a full disk is SIGBUS. A sync stops sooner than this.
_DISK_RESERVES = 0.25
_OPENING_BYTES = 8 * 2**20


class EdgeIndex:
    """Starts empty unless the folder holds a sealed shard of this model's vectors.

    The seal is removed before each change, so a shard that was killed mid-write is not trusted.
    """

    def __init__(self, folder: Path, embedding: Embedding) -> None:
        self._folder = folder
        self._embedding = embedding
        self._lock = threading.RLock()
        self._sealed_sizes: dict[str, int] | None = None
        self._damaged = False
        with self._guard():
            require_room(folder, _OPENING_BYTES, _DISK_RESERVES)
            self._shard, self._state = self._load() or self._create()

    @property
    def damaged(self) -> bool:
        """Whether Edge has failed, or a file was cut or deleted, since the shard was opened."""
        sealed = self._sealed_sizes
        return self._damaged or bool(sealed and sealed != file_sizes(self._folder))

    @property
    def worn(self) -> bool:
        """Whether a fresh, optimized copy would be notably smaller or faster."""
        return self._state.writes > max(_SLACK_WRITES, self._state.packed // 4)

    @property
    def bloated(self) -> bool:
        """Whether dead entries prevail. A point is written twice, first with no vector."""
        with self._guard():
            return self._state.writes > _SLACK_WRITES + 3 * self._shard.info().points_count

    def search(self, query: Sparse | list[float], sources: frozenset[str], limit: int) -> list[int]:
        if isinstance(query, Sparse):
            nearest = edge.Query.Nearest(_sparse(query), using=KEYWORDS)
        else:
            nearest = edge.Query.Nearest(query, using=DENSE)
        visible = edge.FieldCondition(key=SOURCE, match=edge.MatchAny(any=sorted(sources)))
        request = edge.QueryRequest(
            limit=limit,
            query=nearest,
            filter=edge.Filter(must=[visible]),
            params=edge.SearchParams(hnsw_ef=SEARCH_BREADTH),
        )
        with self._guard():
            return [int(hit.id) for hit in self._shard.query(request)]

    def writing(self) -> AbstractContextManager[bool]:
        return nullcontext(True)

    def write(self, points: Sequence[Point], removed: Sequence[int]) -> None:
        upsert = edge.UpdateOperation.upsert_points([_point(point) for point in points])
        with self._changing():
            self._state.writes += len(points) + len(removed)
            self._shard.update(upsert)
            self._shard.update(edge.UpdateOperation.delete_points(list(removed)))

    def clear(self) -> None:
        with self._changing():
            if self._state.writes or self._state.packed:
                self._shard.close()
                self._shard, self._state = self._create()
            self._state.mark = None

    def mark(self) -> str | None:
        return self._state.mark

    def set_mark(self, mark: str) -> None:
        with self._changing():
            self._state.mark = mark

    def optimize(self) -> None:
        """Holds the GIL for seconds or minutes, so a process that serves never calls it."""
        with self._changing():
            self._shard.optimize()
            self._state.packed, self._state.writes = self._shard.info().points_count, 0

    def tend(self, quiet: bool) -> None:
        if not quiet or self._sealed_sizes or self._damaged:
            return
        with self._changing():
            self._shard.flush()
        with self._translated():  # Searches go on while the files are read.
            self._seal(self._state)

    def close(self) -> None:
        """A shard that cannot be saved is rebuilt at the next start."""
        with suppress(OutageError):
            self.tend(quiet=True)
        with suppress(OutageError), self._guard():
            self._shard.close()

    def _seal(self, state: ShardState) -> None:
        write_seal(self._folder, state)
        self._sealed_sizes = file_sizes(self._folder)

    def _load(self) -> tuple[edge.EdgeShard, ShardState] | None:
        state = read_seal(self._folder)
        if state and state.model == self._embedding.name:
            with suppress(OutageError), self._translated():  # A rebuild cures whatever is wrong.
                shard = edge.EdgeShard.load(str(self._folder))
                self._seal(state)  # Loading rewrites some files.
                return shard, state
        return None

    def _create(self) -> tuple[edge.EdgeShard, ShardState]:
        shutil.rmtree(self._folder, ignore_errors=True)
        self._folder.mkdir(parents=True)
        dense = edge.EdgeVectorParams(
            self._embedding.dimensions,
            edge.Distance.Dot,
            datatype=edge.VectorStorageDatatype.Float16,
            memory=edge.Memory.Cold,  # Preloading would fill a sparse 32 MB file on a tmpfs.
        )
        config = edge.EdgeConfig(
            vectors={DENSE: dense},
            sparse_vectors={KEYWORDS: edge.EdgeSparseVectorParams()},
            optimizers=edge.EdgeOptimizersConfig(indexing_threshold=_EXACT_SEARCH_KB),
            wal_enabled=False,  # SQL is the log.
        )
        shard = edge.EdgeShard.create(str(self._folder), config)
        keyword = edge.PayloadSchemaType.Keyword
        shard.update(edge.UpdateOperation.create_field_index(SOURCE, keyword))
        self._damaged = False
        return shard, ShardState(self._embedding.name)

    @contextmanager
    def _changing(self) -> Iterator[None]:
        with self._guard():
            require_room(self._folder, reserves=_DISK_RESERVES)
            self._damaged = self.damaged  # Noted now, or the next seal would cover it.
            self._sealed_sizes = None
            remove_seal(self._folder)
            yield

    @contextmanager
    def _guard(self) -> Iterator[None]:
        with self._lock, self._translated():
            yield

    @contextmanager
    def _translated(self) -> Iterator[None]:
        try:
            yield
        except (CitewellError, KeyboardInterrupt, SystemExit):
            raise
        except BaseException as error:  # Edge raises plain Exception, and a Rust panic is not one.
            self._damaged = True
            with suppress(OSError):
                remove_seal(self._folder)
            raise OutageError(
                f"The index in {self._folder} failed: {error}. It will be rebuilt. "
                "If this repeats, check the disk."
            ) from error


def _sparse(sparse: Sparse) -> edge.SparseVector:
    return edge.SparseVector(sparse.terms, sparse.weights)


def _point(point: Point) -> edge.Point:
    dense = {DENSE: point.vector} if point.vector else {}
    return edge.Point(
        point.id, {KEYWORDS: _sparse(point.keywords), **dense}, {SOURCE: point.source}
    )
