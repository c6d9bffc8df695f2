"""What every index does: Edge, the client in local mode, and a server if one is named."""

import os
import socket
import uuid
from types import SimpleNamespace

import pytest
from qdrant_client import QdrantClient

from core.errors import OutageError
from core.index.base import Point, Sparse
from core.index.embedded import EmbeddedIndex
from core.index.server import ServerIndex, connect
from core.search.library import Library, open_library
from core.settings import Settings

pytestmark = pytest.mark.filterwarnings("ignore:.*(local Qdrant|Local mode)")

TOY = SimpleNamespace(name="toy", dimensions=2)
DOCS = frozenset({"docs"})
EAST, NORTH = [1.0, 0.0], [0.0, 1.0]
WORD = Sparse([7], [1.0])


@pytest.fixture(params=["edge", "client-local", "client-server"])
def open_index(request, local_site, tmp_path):
    """Opens the same index at each call."""
    url = os.environ.get("TEST_QDRANT_URL")
    settings = Settings(qdrant_url=url, qdrant_collection=f"test-{uuid.uuid4().hex}")
    on_server = request.param == "client-server"
    if on_server and not url:
        pytest.skip("needs a Qdrant server: set TEST_QDRANT_URL")

    def open_it(embedding=TOY):
        if request.param == "edge":
            return EmbeddedIndex(tmp_path / "index", local_site.database, embedding)
        client = connect(settings) if on_server else QdrantClient(path=str(tmp_path / "qdrant"))
        return ServerIndex(client, settings, local_site.database, embedding)

    yield open_it
    if on_server:
        client = connect(settings)
        for collection in client.get_collections().collections:
            if collection.name.startswith(settings.qdrant_collection):
                client.delete_collection(collection.name)


@pytest.fixture
def index(open_index):
    opened = open_index()
    opened.clear()
    yield opened
    opened.close()


def point(id, vector=EAST, keywords=WORD, source="docs"):
    return Point(id, source, keywords, vector)


def test_vectors_rank_by_dot_product_up_to_the_limit(index):
    index.write([point(1, NORTH), point(2 << 32, [0.8, 0.6]), point(3, EAST)], [])
    assert index.search(EAST, DOCS, 2) == [3, 2 << 32]


def test_keywords_rank_by_the_weights_of_the_query_alone(index):
    common = [point(id, keywords=Sparse([7], [id / 10])) for id in (1, 2, 3)]
    rare = point(4, keywords=Sparse([4_000_000_000], [0.25]))
    index.write([*common, rare, point(5, keywords=Sparse([], []))], [])
    assert index.search(Sparse([7, 4_000_000_000], [1.0, 1.0]), DOCS, 9) == [3, 4, 2, 1]


@pytest.mark.parametrize("query", [EAST, WORD])
def test_other_sources_are_filtered_inside_the_query(index, query):
    hidden = [point(id, source="pay") for id in range(2, 40)]
    index.write([point(1, [0.6, 0.8], Sparse([7], [0.1])), *hidden], [])
    assert index.search(query, DOCS, 1) == [1]
    assert index.search(query, frozenset(), 5) == []


def test_a_point_is_found_by_keyword_before_it_has_a_vector(index):
    index.write([point(1, vector=None)], [])
    assert (index.search(WORD, DOCS, 5), index.search(EAST, DOCS, 5)) == ([1], [])
    index.write([point(1)], [])
    assert (index.search(WORD, DOCS, 5), index.search(EAST, DOCS, 5)) == ([1], [1])


def test_a_rewritten_point_keeps_nothing_of_the_old_one(index):
    index.write([point(1)], [])
    index.write([point(1, vector=None, keywords=Sparse([8], [1.0]))], [])
    assert (index.search(WORD, DOCS, 5), index.search(EAST, DOCS, 5)) == ([], [])


def test_removal_is_safe_to_repeat_and_to_undo(index):
    index.write([point(1), point(2)], [])
    index.write([], [1, 99])
    index.write([], [1])
    assert (index.search(WORD, DOCS, 5), index.search(EAST, DOCS, 5)) == ([2], [2])
    index.write([point(1)], [2])
    assert (index.search(WORD, DOCS, 5), index.search(EAST, DOCS, 5)) == ([1], [1])


def test_clearing_drops_the_points_and_the_mark(index):
    index.write([point(1)], [])
    index.set_mark("1:a")
    index.clear()
    assert (index.mark(), index.search(EAST, DOCS, 5)) == (None, [])


def test_it_outlives_its_process_but_never_serves_another_model(open_index):
    first = open_index()
    assert first.mark() is None
    first.clear()
    first.write([point(1)], [])
    first.set_mark("1:a")
    first.close()
    second = open_index()
    assert (second.mark(), second.search(EAST, DOCS, 5)) == ("1:a", [1])
    second.close()
    other = open_index(SimpleNamespace(name="other", dimensions=3))
    assert other.mark() is None
    other.close()


def test_a_library_on_it_follows_a_sync(open_index, local_site):
    site = local_site
    site.sync({"leave.md": "Staff get 25 days off.", "shed.md": "The bike shed is by dock 6."})
    site.library = Library(
        site.database, open_index(site.embedder), site.embedder.name, site.policy
    )
    assert site.nearest("vacation allowance")[0].document == "leave.md"
    site.library.close()
    (site.docs / "shed.md").unlink()
    site.sync({"leave.md": "Staff get 30 days off, and a bike."})
    site.library = Library(
        site.database, open_index(site.embedder), site.embedder.name, site.policy
    )
    assert site.find("bike") == ["leave.md"]
    site.library.close()


def test_a_new_collection_gets_the_shards_and_replicas_of_the_settings(local_site, monkeypatch):
    client, asked = QdrantClient(":memory:"), {}
    create = client.create_collection

    def record(name, **options):
        asked.update(options)
        return create(name, **options)

    monkeypatch.setattr(client, "create_collection", record)
    settings = Settings(qdrant_shards=6, qdrant_replication=2)
    ServerIndex(client, settings, local_site.database, TOY).clear()
    assert (asked["shard_number"], asked["replication_factor"]) == (6, 2)


def test_a_shared_collection_has_one_writer(site):
    one, two = (ServerIndex(QdrantClient(":memory:"), Settings(), site.database, TOY) for _ in "ab")
    with one.writing() as first, two.writing() as second:
        assert (first, second) == (True, False)


@pytest.mark.parametrize("url", ["https://qdrant.example.org", "http://qdrant.example.org:6333"])
def test_a_server_is_addressed_as_written(url):
    assert connect(Settings(qdrant_url=url))._client.rest_uri == url


def test_an_unreachable_server_is_an_outage(local_site):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        settings = Settings(qdrant_url=f"http://127.0.0.1:{unused.getsockname()[1]}")
        with pytest.raises(OutageError, match="CITEWELL_QDRANT_URL"):
            open_library(settings, local_site.database, TOY, local_site.policy)
