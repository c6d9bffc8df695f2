"""The index as a collection on a Qdrant server or cluster, shared by every replica."""

import hashlib
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager

from qdrant_client import QdrantClient, models
from qdrant_client.common.client_exceptions import QdrantException
from qdrant_client.http.exceptions import ApiException

from core.errors import OutageError
from core.index.base import DENSE, KEYWORDS, SEARCH_BREADTH, SOURCE, Embedding, Point, Sparse
from core.settings.storage import StorageSettings
from core.store.database import Database

_MARK_ID = 0  # A point with no vector and no source, so the mark is lost with the points.
_TIMEOUT_S = 20


def connect(settings: StorageSettings) -> QdrantClient:
    key = settings.qdrant_api_key and settings.qdrant_api_key.get_secret_value()
    return QdrantClient(
        url=settings.qdrant_url,
        port=None,  # Otherwise an address without a port goes to 6333, even with https.
        api_key=key or None,
        timeout=_TIMEOUT_S,
        check_compatibility=False,
    )


class ServerIndex:
    """Each embedding model has a collection of its own, so vectors are never mixed."""

    def __init__(
        self,
        client: QdrantClient,
        settings: StorageSettings,
        database: Database,
        embedding: Embedding,
    ) -> None:
        self._client = client
        self._settings = settings
        self._database = database
        self._embedding = embedding
        model = hashlib.sha256(embedding.name.encode()).hexdigest()[:8]
        self._name = f"{settings.qdrant_collection}-{model}"

    def search(self, query: Sparse | list[float], sources: frozenset[str], limit: int) -> list[int]:
        visible = models.FieldCondition(key=SOURCE, match=models.MatchAny(any=sorted(sources)))
        with _outages():
            found = self._client.query_points(
                self._name,
                query=_sparse(query) if isinstance(query, Sparse) else query,
                using=KEYWORDS if isinstance(query, Sparse) else DENSE,
                query_filter=models.Filter(must=[visible]),
                search_params=models.SearchParams(hnsw_ef=SEARCH_BREADTH),
                limit=limit,
                with_payload=False,
            )
        return [int(hit.id) for hit in found.points]

    def writing(self) -> AbstractContextManager[bool]:
        return self._database.lock(f"index {self._name}")

    def write(self, points: Sequence[Point], removed: Sequence[int]) -> None:
        with _outages():
            if points:
                self._client.upsert(self._name, [_point(point) for point in points])
            if removed:
                self._client.delete(self._name, models.PointIdsList(points=list(removed)))

    def clear(self) -> None:
        """The collection stays, since other replicas may be searching it."""
        with _outages():
            if not self._client.collection_exists(self._name):
                self._create()
            self._client.delete(self._name, models.PointIdsList(points=[_MARK_ID]))
            self._client.delete(self._name, models.Filter())
            self._client.create_payload_index(self._name, SOURCE, models.PayloadSchemaType.KEYWORD)

    def mark(self) -> str | None:
        with _outages():
            if not self._client.collection_exists(self._name):
                return None
            found = self._client.retrieve(self._name, [_MARK_ID])
        return str(found[0].payload["mark"]) if found and found[0].payload else None

    def set_mark(self, mark: str) -> None:
        point = models.PointStruct(id=_MARK_ID, vector={}, payload={"mark": mark})
        with _outages():
            self._client.upsert(self._name, [point])

    def tend(self, quiet: bool) -> None:
        """The server does its own upkeep."""

    def close(self) -> None:
        self._client.close()

    def _create(self) -> None:
        dense = models.VectorParams(
            size=self._embedding.dimensions,
            distance=models.Distance.DOT,
            datatype=models.Datatype.FLOAT16,
        )
        self._client.create_collection(
            self._name,
            vectors_config={DENSE: dense},
            sparse_vectors_config={KEYWORDS: models.SparseVectorParams()},
            shard_number=self._settings.qdrant_shards,
            replication_factor=self._settings.qdrant_replication,
        )


@contextmanager
def _outages() -> Iterator[None]:
    try:
        yield
    except (ApiException, QdrantException) as error:
        cause = " ".join(str(error).split())[:200]
        raise OutageError(
            f"The Qdrant server is unavailable: {cause}. "
            "Check the server, CITEWELL_QDRANT_URL and CITEWELL_QDRANT_API_KEY."
        ) from error


def _sparse(sparse: Sparse) -> models.SparseVector:
    return models.SparseVector(indices=sparse.terms, values=sparse.weights)


def _point(point: Point) -> models.PointStruct:
    vectors: dict[str, models.Vector] = {KEYWORDS: _sparse(point.keywords)}
    if point.vector:
        vectors[DENSE] = point.vector
    return models.PointStruct(id=point.id, vector=vectors, payload={SOURCE: point.source})
