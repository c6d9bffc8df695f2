import shutil
import sqlite3
import threading
from contextlib import closing

import pytest

from core.errors import OutageError
from core.index import edge, follower
from core.index.edge import EdgeIndex
from core.search.library import open_library
from core.settings.sources import FolderConfig
from core.store import changes
from core.store.tables import sources
from tests.syncing import eventually

DOCS = frozenset({"docs"})
FILES = {
    "leave.md": "# Leave\n\nStaff get 25 days off each year.",
    "errors.md": "# Errors\n\n## KX-4107\n\nStaff restart the pump.\n\n## KX-4170\n\nVent it.",
    "office/spain.md": "# Hours\n\nStaff in Málaga start at 08:30.",
}


def hold_writes(monkeypatch):
    """Makes every write to an index wait for the returned event."""
    release, write = threading.Event(), EdgeIndex.write
    monkeypatch.setattr(EdgeIndex, "write", lambda *given: release.wait(60) and write(*given))
    return release


def test_search_finds_by_keyword_by_meaning_and_by_both(site):
    site.sync(FILES)
    assert site.library.search("KX-4170", None, DOCS, 1)[0].chunk.section == "KX-4170"
    assert site.find("malaga") == site.find("spain") == ["office/spain.md"]
    assert site.find("vacation allowance") == site.find("the") == site.find("\ud83d\0") == []
    vacation = site.embedder.embed(["vacation allowance"])[0]
    both = site.library.search("year pump", vacation, DOCS, 2)
    assert [passage.document for passage in both] == ["leave.md", "errors.md"]


def test_a_hidden_source_changes_neither_hits_nor_rarity(site):
    (site.root / "pay").mkdir()
    (site.root / "pay/bands.md").write_text("Staff salaries start at 40,000.")
    site.sources.append(FolderConfig(name="pay", path=site.root / "pay"))
    site.sync(FILES)
    assert site.find("salaries") == site.find("salaries", ()) == []
    assert site.find("salaries", ["docs", "pay"]) == ["bands.md"]
    assert {passage.source for passage in site.nearest("salaries")} == {"docs"}
    rarity = site.library.rarity(["the", "staff", "pumps", "salaries", "KX-4171"], DOCS)
    assert 0 == rarity["the"] < rarity["staff"] < rarity["pumps"] < rarity["salaries"] == 1
    assert rarity["KX-4171"] == 1


def test_neighbours_stay_inside_their_document_and_its_version(site):
    steps = "\n\n".join(f"## Step {word}\n\nDo {word}." for word in ("one", "two", "three"))
    site.sync({"a.md": "Before.", "b.md": steps, "c.md": "After."})
    [two] = site.library.search("two", None, DOCS, 1)
    assert [passage.position for passage in site.library.around(two, 5, 5)] == [0, 1, 2]
    assert [passage.chunk.text for passage in site.library.around(two, 1, 0)] == [
        "Do one.",
        "Do two.",
    ]
    site.sync({"b.md": steps.replace("Do two", "Skip two")})
    assert site.library.around(two, 1, 1) == [two]


def test_text_is_found_by_keyword_before_it_is_embedded(site):
    seen = []

    def look(step):
        if step.stage == "embedding":
            seen.append((site.find("pump"), site.nearest("pump"), site.library.syncing(DOCS)))

    assert site.library.syncing(DOCS)
    site.sync(FILES, progress=look)
    assert seen == [(["errors.md"], [], True)]
    assert not site.library.syncing(DOCS)


def test_a_stale_index_serves_nothing_deleted_and_holds_up_no_search(local_site, monkeypatch):
    site = local_site
    site.sync(FILES)
    assert site.find("pump") == ["errors.md"]
    monkeypatch.setattr(follower, "_SHORT_BACKLOG", 0)
    monkeypatch.setattr(follower, "_LONGEST_WAIT_S", 3600)
    release = hold_writes(monkeypatch)
    (site.docs / "errors.md").unlink()
    site.sync()
    assert (site.find("pump"), site.find("year")) == ([], ["leave.md"])
    assert site.library.syncing(DOCS)
    release.set()
    eventually(lambda: not site.library.syncing(DOCS))


def test_a_search_does_not_wait_for_a_writer(site):
    site.sync(FILES)
    with site.database.begin(serial="changes") as connection:
        connection.execute(sources.update().values(failures=1))
        assert site.find("pump") == ["errors.md"]


def test_an_index_that_cannot_be_written_is_an_outage_until_it_can(local_site, monkeypatch):
    def full_disk(*_):
        raise OSError("No space left on device")

    assert local_site.find("pump") == []
    with monkeypatch.context() as patch:
        patch.setattr(EdgeIndex, "write", full_disk)
        local_site.sync(FILES)
        with pytest.raises(OutageError, match="No space left"):
            local_site.find("pump")
    assert local_site.find("pump") == ["errors.md"]


def test_a_wiped_disk_rebuilds_the_index_without_embedding(site, make_site, database_url):
    site.sync(FILES)
    before = site.nearest("holiday")
    site.close()
    shutil.rmtree(site.settings.home)
    restarted = make_site(database_url=database_url)
    assert restarted.nearest("holiday") == before
    assert (restarted.sync().error, restarted.embedder.texts) == (None, [])


def test_an_index_follows_a_database_that_was_restored_and_moved_on(local_site, make_site):
    file, backup = local_site.settings.home / "citewell.db", local_site.root / "backup.db"
    local_site.sync(FILES)
    with closing(sqlite3.connect(file)) as connection:
        connection.execute("VACUUM INTO ?", [str(backup)])
    local_site.sync({"leave.md": "Staff get a sabbatical."})
    assert local_site.find("sabbatical") == ["leave.md"]
    local_site.close()
    backup.replace(file)
    restored = make_site()
    restored.sync({"leave.md": "Staff get a gardening break."})
    assert (restored.find("gardening"), restored.find("sabbatical")) == (["leave.md"], [])


def test_an_index_older_than_the_change_log_starts_again(site, monkeypatch):
    monkeypatch.setattr(changes, "_KEPT", 1)
    site.sync(FILES)
    open_library(site.settings, site.database, site.embedder, site.policy).close()
    site.sync({"shed.md": "The bike shed is by dock 6."})
    site.sync({"vans.md": "Vans park by dock 2."})
    assert sorted(site.find("dock")) == ["shed.md", "vans.md"]


def test_rewriting_the_same_files_without_a_pause_does_not_grow_the_index(local_site, monkeypatch):
    monkeypatch.setattr(edge, "_SLACK_WRITES", 0)
    monkeypatch.setattr(follower, "QUIET_S", 3600)
    for code in range(6):
        local_site.sync({"locker.md": f"The locker code is {code}."})
        assert local_site.find("locker") == ["locker.md"]
    eventually(lambda: not (local_site.settings.home / "index/0/shard-0").exists())
    assert local_site.find("5") == ["locker.md"]


def test_an_index_whose_process_was_killed_mid_write_is_not_trusted(local_site):
    local_site.sync(FILES)
    open_library(
        local_site.settings, local_site.database, local_site.embedder, local_site.policy
    ).close()
    shard = EdgeIndex(local_site.settings.home / "index/0/shard-0", local_site.embedder)
    shard.write([], removed=[1 << 32, 2 << 32, 3 << 32])
    del shard  # Never closed.
    assert len(local_site.nearest("staff")) == 4


def test_a_worn_index_is_replaced_while_it_serves(site, monkeypatch):
    monkeypatch.setattr(follower, "QUIET_S", 0)
    monkeypatch.setattr(edge, "_SLACK_WRITES", 2)
    site.sync(FILES)
    before = site.nearest("holiday")
    slot = site.settings.home / "index/0"
    eventually(lambda: site.nearest("holiday") == before and not (slot / "shard-0").exists())
    assert site.nearest("holiday") == before
    assert len(list(slot.glob("*-*"))) == 1
    site.sync({"shed.md": "The bike shed is by dock 6."})
    assert site.find("dock") == ["shed.md"]


def test_passages_that_may_no_longer_be_shown_do_not_crowd_out_the_rest(site):
    site.sync({f"old/{number}.md": "Dock dock dock." for number in range(20)})
    site.sync({"shed.md": "The bike shed is behind the yard, next to the bins by dock 6."})
    [old] = site.library.search("dock", None, DOCS, 1)
    site.sources = [site.sources[0].model_copy(update={"exclude": ("old/",)})]
    assert [p.document for p in site.library.search("dock", None, DOCS, 1)] == ["shed.md"]
    assert site.library.document("docs", old.document) == []
