import queue
import signal
import threading

import pytest
from apscheduler.triggers.interval import IntervalTrigger

from core.settings.sources import FolderConfig
from ingest_jobs import schedule
from ingest_jobs.schedule import Schedule
from tests.syncing import eventually

NEW_YEAR = "0 0 1 1 *"
LONG = {f"{page}.md": f"Page {page}. " + "Costs rise in spring. " * 20 for page in range(300)}


@pytest.fixture
def start():
    """Starts a site's schedule, and returns it with the queue of its reports."""
    started = []

    def start_it(site, hear=lambda: None):
        reports = queue.Queue()
        started.append(Schedule(site.syncer(), lambda report: (reports.put(report), hear())))
        started[-1].start()
        return started[-1], lambda: reports.get(timeout=120)

    yield start_it
    for running in started:
        running.stop()


def test_it_syncs_at_start_and_on_request_even_if_its_listener_fails(make_site, start):
    site = make_site(sync_schedule=NEW_YEAR)
    site.write({"a.md": "Apples."})
    running, next_report = start(site, hear=lambda: 1 / 0)
    assert next_report().added == ("a.md",)
    site.write({"b.md": "Pears."})
    running.trigger()
    assert next_report().added == ("b.md",)
    running.stop()
    assert "sync docs" not in [thread.name for thread in threading.enumerate()]


def test_each_source_follows_its_own_line(make_site, start, monkeypatch):
    site = make_site(sync_schedule=NEW_YEAR)
    site.sources.append(FolderConfig(name="often", path=site.docs, schedule="* * * * *"))
    rare, often = site.syncer().status()
    assert (rare.next_run.month, rare.next_run.day) == (1, 1)
    assert often.next_run <= rare.next_run
    seconds = {NEW_YEAR: 3600, "* * * * *": 0.2}
    monkeypatch.setattr(
        schedule, "cron_trigger", lambda line: IntervalTrigger(seconds=seconds[line])
    )
    _, next_report = start(site)
    assert [next_report().source for _ in range(6)].count("docs") <= 1


def test_a_replica_stands_by_while_another_syncs(site):
    site.write({"a.md": "Apples."})
    waiting, result = threading.Event(), []
    replica = threading.Thread(
        target=lambda: result.append(
            site.syncer().sync("docs", lambda _: waiting.set(), routine=True)
        )
    )

    def let_it_arrive(step):
        if step.stage == "reading":
            replica.start()
            waiting.wait(60)
            result.append(site.status().running)

    assert site.sync(progress=let_it_arrive).added == ("a.md",)
    replica.join()
    assert result == [True, None]


def test_a_replica_takes_over_at_once_from_a_sync_that_is_killed(site):
    site.write(LONG)
    process = site.start("sync")
    eventually(lambda: site.rows()["documents"])
    process.send_signal(signal.SIGKILL)
    process.wait()
    status = eventually(lambda: not site.status().running and site.status())
    assert "stopped before it finished" in status.error

    process = site.start("sync")
    eventually(lambda: site.status().running and site.rows()["vectors"])
    report = site.syncer().sync("docs", lambda _: process.kill(), routine=True)
    assert (report.error, report.documents) == (None, 300)
    assert report.embedded < 300
    assert len(site.nearest("costs", limit=400)) == 300
