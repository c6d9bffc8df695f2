import json
import os
import shutil
import subprocess
import sys

from core.settings.sources import FolderConfig
from tests.bot.slack.harness import write_files
from tests.ingest_jobs.readers.files import CAPS, saved, workbook

FILES = {"leave.md": "# Leave\n\nStaff get 25 days off.", "shed.md": "The bike shed is by dock 6."}


def test_sync_and_status_say_what_happened_in_words(local_site):
    assert "never. Run `citewell sync`." in local_site.command("status").out
    local_site.write({**FILES, "[red]\x1b[2J.md": bytes(range(256)) * 8})
    synced, status = local_site.command("sync"), local_site.command("status")
    assert (synced.code, status.code) == (0, 0)
    assert synced.out.startswith("docs: 2 documents, 2 added")
    assert status.out.startswith("docs (folder): 2 documents, 2 passages\n  Last success: 2")
    assert "Next run:" in status.out
    assert all("Could not read [red] [2J.md: " in run.out for run in (synced, status))


def test_every_file_is_accounted_for(run, workdir):
    files = {
        "leave.md": "---\ndate: 2026-03-04\n---\nStaff get 25 days off.",
        "plan.md": "---\ndraft: true\n---\nWe move in May.",
        "blank.md": "",
        "old/vpn.md": "Use the old VPN.",
        "people/pay.md": "Pay is high.",
        "run.exe": "",
        "bad.pdf": "Not one.",
    }
    write_files(workdir / "book", files)
    os.environ["CITEWELL_HOME"] = str(workdir / "home")
    tables = """
        [[sources]]
        name = "book"
        path = "book"
        exclude = ["old/"]
        [[sources]]
        name = "people"
        path = "book/people"
        channels = ["C1"]
    """
    (workdir / "citewell.toml").write_text(tables)
    causes = "1 draft, 1 empty, 1 excluded, 1 restricted, 1 of an unknown kind, 1 unreadable."
    synced = run("sync").out
    assert "book: 1 document, 1 added" in synced
    assert causes in synced
    assert causes in run("status").out
    [rows] = run("pages", "--json").rows
    assert [(row["path"], row["state"], row["passages"], row["audience"]) for row in rows] == [
        ("bad.pdf", "unreadable", 0, ["open"]),
        ("blank.md", "empty", 0, ["open"]),
        ("leave.md", "searchable", 1, ["open"]),
        ("old/vpn.md", "excluded", 0, ["open"]),
        ("people/pay.md", "restricted", 0, ["open"]),
        ("plan.md", "draft", 0, ["open"]),
        ("run.exe", "unknown_kind", 0, ["open"]),
        ("pay.md", "searchable", 1, ["C1"]),
    ]
    assert all(bool(row["reason"]) == (row["state"] != "searchable") for row in rows)
    assert (
        run("pages", "VPN").out == "book: old/vpn.md: excluded. It matches `old/` in `exclude`.\n"
    )
    assert run("pages", "l*.md").out == "book: leave.md: searchable, 1 passage, 2026-03-04, open.\n"
    assert "No sync has seen" in run("pages", "absent").err

    (workdir / "citewell.toml").write_text(tables.replace('"old/"', '"leave.md"'))
    assert "excluded" in run("pages", "leave").out
    (workdir / "citewell.toml").write_text(tables + "oops")
    assert "keeps its last good settings" in run("status").err


def test_a_failed_source_exits_1_and_shows_in_json(local_site):
    local_site.sync(FILES)
    shutil.rmtree(local_site.docs)
    synced = local_site.command("sync", "--json")
    [report] = json.loads(synced.out)["sources"]
    [status] = json.loads(local_site.command("status", "--json").out)["sources"]
    assert (synced.code, report["removed"], status["documents"], status["failures"]) == (
        1,
        [],
        2,
        1,
    )
    assert status["error"] == report["error"] is not None


def test_prune_deletes_what_the_settings_no_longer_name(local_site):
    local_site.sources = [FolderConfig(name="old", path=local_site.docs)]
    local_site.sync(FILES)
    assert "old: not in the settings" in local_site.command("status").out
    assert "old: pruned, with 2 documents." in local_site.command("sync", "--prune").out
    local_site.sources.append(FolderConfig(name="docs", path=local_site.docs))
    assert (local_site.find("bike", ["old"]), local_site.find("bike")) == ([], ["shed.md"])


def test_sync_and_ask_work_beside_a_running_process_which_sees_the_change(site):
    site.sync(FILES)
    assert site.find("bike") == ["shed.md"]
    (site.docs / "shed.md").unlink()
    site.write({"rack.md": "The bike rack is in the yard."})
    assert site.command("sync").code == 0
    assert site.find("bike") == ["rack.md"]
    asked = json.loads(site.command("ask", "Where is the bike rack?", "--json").out)
    assert [citation["document"] for citation in asked["citations"]] == ["rack.md"]


def test_several_first_starts_at_once_all_succeed(database_url):
    opening = f"from core.store.database import Database; Database({database_url!r})"
    starts = [subprocess.Popen([sys.executable, "-c", opening]) for _ in range(3)]
    assert [start.wait() for start in starts] == [0, 0, 0]


def test_a_sync_with_nothing_to_do_loads_no_model(local_site, monkeypatch):
    local_site.sync(FILES)
    monkeypatch.setenv("PYTHONPROFILEIMPORTTIME", "1")
    synced = local_site.command("sync")
    assert "nothing changed" in synced.out
    assert "sqlalchemy" in synced.err
    assert not any(name in synced.err for name in ("onnxruntime", "torch", "alembic"))


def test_pages_says_what_a_reader_left_out(run, workdir):
    book = workbook(CAPS)
    book.active.row_dimensions[2].hidden = True
    (workdir / "book").mkdir()
    (workdir / "book/caps.xlsx").write_bytes(saved(book))
    os.environ.update(CITEWELL_HOME=str(workdir / "home"), CITEWELL_DOCS="book")
    run("sync")
    assert run("pages").out.endswith("open.\n  Left out: 1 hidden or filtered row\n")
    [[row]] = run("pages", "--json").rows
    assert row["left_out"] == ["1 hidden or filtered row"]
