"""The index as one Qdrant Edge shard, in a folder that no other process has open."""

import json
import shutil
import threading
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from dataclasses import asdict, dataclass
from pathlib import Path

import qdrant_edge as edge

from core.errors import CitewellError, OutageError
from core.index.base import DENSE, KEYWORDS, SEARCH_BREADTH, SOURCE, Embedding, Point, Sparse

_EXACT_SEARCH_KB = 40_000  # About 50,000 vectors, which a scan covers in a few milliseconds.
_SLACK_WRITES = 2000  # Fewer writes than this leave too little behind to matter.


@dataclass
class _State:
    """Saved only while the shard is flushed, so one that was killed mid-write is never trusted."""

    model: str
    mark: str | None = None
    packed: int = 0  # Points at the last `optimize`.
    writes: int = 0  # Points written or removed since.


class EdgeIndex:
    """Starts empty unless the folder holds a sound shard of this model's vectors."""

    def __init__(self, folder: Path, embedding: Embedding) -> None:
        self._folder = folder
        self._state_file = folder / "citewell.json"
        self._embedding = embedding
        self._lock = threading.RLock()
        with self._guard():
            self._shard, self._state = self._load() or self._create()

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
        with self._guard():
            self._state_file.unlink(missing_ok=True)
            self._state.writes += len(points) + len(removed)
            self._shard.update(upsert)
            self._shard.update(edge.UpdateOperation.delete_points(list(removed)))

    def clear(self) -> None:
        with self._guard():
            if self._state.writes or self._state.packed:
                self._shard.close()
                self._shard, self._state = self._create()
            self._state_file.unlink(missing_ok=True)
            self._state.mark = None

    def mark(self) -> str | None:
        return self._state.mark

    def set_mark(self, mark: str) -> None:
        with self._guard():
            self._state_file.unlink(missing_ok=True)
            self._state.mark = mark

    def optimize(self) -> None:
        """Holds the GIL for seconds or minutes, so a process that serves never calls it."""
        with self._guard():
            self._state_file.unlink(missing_ok=True)
            self._shard.optimize()
            self._state.packed, self._state.writes = self._shard.info().points_count, 0

    def tend(self, quiet: bool) -> None:
        with self._guard():
            if quiet and not self._state_file.exists():
                self._shard.flush()
                self._state_file.write_text(json.dumps(asdict(self._state)))

    def close(self) -> None:
        with self._guard():
            try:
                self.tend(quiet=True)
            finally:
                self._shard.close()

    def _load(self) -> tuple[edge.EdgeShard, _State] | None:
        with suppress(Exception):  # Whatever is wrong with it, a rebuild is the cure.
            state = _State(**json.loads(self._state_file.read_text()))
            if state.model == self._embedding.name:
                return edge.EdgeShard.load(str(self._folder)), state
        return None

    def _create(self) -> tuple[edge.EdgeShard, _State]:
        shutil.rmtree(self._folder, ignore_errors=True)
        self._folder.mkdir(parents=True)
        dense = edge.EdgeVectorParams(
            self._embedding.dimensions,
            edge.Distance.Dot,
            datatype=edge.VectorStorageDatatype.Float16,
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
        return shard, _State(self._embedding.name)

    @contextmanager
    def _guard(self) -> Iterator[None]:
        try:
            with self._lock:
                yield
        except CitewellError:
            raise
        except Exception as error:  # Edge raises nothing more specific.
            raise OutageError(
                f"The index in {self._folder} failed: {error}. Check the disk. The folder is "
                "safe to delete: it is rebuilt at the next start."
            ) from error


def _sparse(sparse: Sparse) -> edge.SparseVector:
    return edge.SparseVector(sparse.terms, sparse.weights)


def _point(point: Point) -> edge.Point:
    dense = {DENSE: point.vector} if point.vector else {}
    return edge.Point(
        point.id, {KEYWORDS: _sparse(point.keywords), **dense}, {SOURCE: point.source}
    )
