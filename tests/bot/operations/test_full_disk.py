"""A disk that is filling stops the sync, ends readiness and is announced, and answers go on."""

import shutil
from types import SimpleNamespace

import pytest

from core.store.disk import DiskFullError, has_room, require_room
from tests.bot.operations.test_monitoring import SHED, unready
from tests.bot.slack.harness import eventually, serving, write_files
from tests.bot.slack.standin import Slack, free_port

MB = 2**20
DOCS = frozenset({"docs"})

pytestmark = pytest.mark.filterwarnings("ignore:assistant.threads.setStatus")


@pytest.fixture
def disk(monkeypatch):
    usage = SimpleNamespace(total=10_000 * MB, free=5_000 * MB)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage)
    return usage


def test_the_reserve_is_200_mb_or_a_tenth_of_a_small_volume(disk, tmp_path):
    disk.free = 150 * MB
    with pytest.raises(DiskFullError, match="has 150 MB free, and needs 201 MB"):
        require_room(tmp_path / "not" / "made")
    disk.total = 1000 * MB
    assert (has_room(tmp_path), has_room(tmp_path, needed_bytes=60 * MB)) == (True, False)


@pytest.mark.parametrize("free_mb", [150, 10])
def test_a_sync_adds_nothing_but_still_removes_and_then_resumes(local_site, disk, free_mb):
    site = local_site
    site.sync({"pump.md": "Restart the pump.", "old.md": "The old rule.", "van.md": "Vans."})
    assert site.find("rule") == ["old.md"]
    disk.free = free_mb * MB
    (site.docs / "old.md").unlink()
    assert "Free some space" in site.sync({"new.md": "The new rule."}).error
    assert (site.find("pump"), site.find("rule")) == (["pump.md"], [])
    disk.free = 5000 * MB
    assert site.sync().added == ("new.md",)
    eventually(lambda: site.find("rule") == ["new.md"] and not site.library.syncing(DOCS))


def test_the_bot_turns_unready_alerts_once_and_goes_on_answering(tmp_path, models, disk):
    write_files(tmp_path, {"docs/bikes.md": "# Bikes\n\nThe bike shed is behind dock 6.\n"})
    port = free_port()
    given = {"home": tmp_path / "home", "docs": tmp_path / "docs", "admin_channel": "CADMIN"}
    with Slack() as slack, serving(slack, models, monitor_port=port, **given):
        for channel in ("C1", "CADMIN"):
            slack.add_channel(channel, [slack.add_user("UANA")])

        def alerts():
            return [p.payload["text"] for p in slack.posts if p.payload["channel"] == "CADMIN"]

        eventually(lambda: not unready(port))
        disk.free = 10 * MB
        eventually(lambda: unready(port) == {"disk"} and alerts())
        assert "dock 6" in slack.ask("UANA", "C1", SHED).shown
        disk.free = 5000 * MB
        eventually(lambda: not unready(port) and len(alerts()) > 1)
        full, recovered = alerts()
        assert ("nearly full" in full, "room again" in recovered) == (True, True)
