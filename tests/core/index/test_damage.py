"""Whatever happens to a file of the embedded index, it ends in a rebuild from SQL."""

import os
import re
from contextlib import closing
from types import SimpleNamespace

import pytest

from core.errors import OutageError
from core.index import follower
from core.index.base import Point, Sparse
from core.index.edge import EdgeIndex
from core.search.library import open_library
from tests.syncing import eventually

TOY = SimpleNamespace(name="toy", dimensions=2)
DOCS = frozenset({"docs"})
WORD = Sparse([7], [1.0])
FILES = {"pump.md": "Restart the pump.", "leave.md": "Staff get 25 days off."}


def flip_a_bit(file):
    with file.open("r+b") as opened:
        first = opened.read(1)
        opened.seek(0)
        opened.write(bytes([first[0] ^ 1]))


DAMAGES = {
    "emptied": lambda file: os.truncate(file, 0),
    "halved": lambda file: os.truncate(file, file.stat().st_size // 2),
    "deleted": lambda file: file.unlink(),
    "altered": flip_a_bit,
}


def one_of_each_kind(folder):
    files = (file for file in sorted(folder.rglob("*")) if file.is_file() and file.stat().st_size)
    return {re.sub(r"\d+", "", file.name): file for file in files}


def fill(index):
    index.write([Point(1, "docs", WORD, [1.0, 0.0])], [])
    index.set_mark("1:a")


@pytest.mark.parametrize("damage", DAMAGES)
def test_each_kind_of_file_in_turn(local_site, damage):
    site = local_site
    site.sync(FILES)
    folder = site.settings.home / "index/0/shard-0"
    meaning = site.embedder.embed(["holiday"])[0]

    def best_hits():
        with closing(open_library(site.settings, site.database, site.embedder, site.policy)) as it:
            hits = it.search("pump", None, DOCS, 1) + it.search(None, meaning, DOCS, 1)
        return [hit.document for hit in hits]

    best_hits()
    kinds = list(one_of_each_kind(folder))
    assert "mutable_id_tracker.mappings" in kinds
    for kind in kinds:
        DAMAGES[damage](one_of_each_kind(folder)[kind])
        assert best_hits() == ["pump.md", "leave.md"], kind


@pytest.mark.parametrize("optimized", [False, True])
def test_a_sound_shard_is_kept_from_start_to_start(tmp_path, optimized):
    with closing(EdgeIndex(tmp_path / "shard", TOY)) as index:
        fill(index)
        if optimized:
            index.optimize()
    for _ in range(2):
        with closing(EdgeIndex(tmp_path / "shard", TOY)) as index:
            assert (index.mark(), index.search(WORD, DOCS, 1)) == ("1:a", [1])


def test_damage_to_an_open_shard_is_not_sealed_in_by_later_writes(tmp_path):
    with closing(EdgeIndex(tmp_path / "shard", TOY)) as index:
        fill(index)
        index.tend(quiet=True)
        DAMAGES["emptied"](next(tmp_path.rglob("*.mappings")))
        index.set_mark("2:b")
    with closing(EdgeIndex(tmp_path / "shard", TOY)) as index:
        assert index.mark() is None


def test_a_panic_is_an_outage_and_the_shard_is_not_kept(tmp_path, monkeypatch):
    def panic(*_, **__):
        raise BaseException("index out of bounds")

    with closing(EdgeIndex(tmp_path / "shard", TOY)) as index:
        fill(index)
        index.tend(quiet=True)
        with monkeypatch.context() as patch, pytest.raises(OutageError, match="out of bounds"):
            patch.setattr(index, "_shard", SimpleNamespace(query=panic))
            index.search(WORD, DOCS, 1)
    with closing(EdgeIndex(tmp_path / "shard", TOY)) as index:
        assert index.mark() is None


def test_an_index_that_is_damaged_while_it_serves_is_replaced(local_site, monkeypatch):
    monkeypatch.setattr(follower, "QUIET_S", 3600)
    site, folder = local_site, local_site.settings.home / "index/0/shard-0"
    site.sync(FILES)
    open_library(site.settings, site.database, site.embedder, site.policy).close()
    assert site.find("pump") == ["pump.md"]
    DAMAGES["deleted"](next(folder.rglob("*.mappings")))
    eventually(lambda: not folder.exists())
    assert site.find("pump") == ["pump.md"]
