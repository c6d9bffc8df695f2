"""What the settings' sources mean when they overlap, or change under a running bot."""

import os

from bot.report import answer_text
from bot.root import Citewell
from core.settings import Settings
from core.types import Question


def opened(models, tmp_path, **settings):
    app = Citewell(Settings(home=tmp_path / "home", **settings))
    app.models = models
    return app


def write(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)


def found(app, source):
    return {p.document for p in app.library.search("pay leave", None, frozenset([source]), 10)}


def test_a_limited_folder_is_not_published_by_the_folder_around_it(models, tmp_path):
    write(tmp_path / "book", {"leave.md": "Leave is 25 days.", "people*/pay.md": "Pay is high."})
    people = {"name": "people", "path": tmp_path / "book/people*", "channels": ["C1"]}
    with opened(models, tmp_path, docs=tmp_path / "book", sources=[people]) as app:
        app.syncer().run()
        assert (found(app, "docs"), found(app, "people")) == ({"leave.md"}, {"pay.md"})


def test_a_command_cannot_swap_the_folder_that_the_bot_serves(models, tmp_path):
    write(tmp_path, {"book/leave.md": "Leave is 25 days.", "mine/pay.md": "My pay is low."})
    with opened(models, tmp_path, docs=tmp_path / "book") as bot:
        bot.syncer(background=True).run()
    with opened(models, tmp_path, docs=tmp_path / "mine") as command:
        assert "was not synced" in command.syncer().run()[0].error
        assert found(command, "docs") == set()  # Its own settings name another folder.
        assert command.syncer(background=True).run()[0].added == ("pay.md",)


def test_an_unlistable_subfolder_does_not_stop_the_others(models, tmp_path, monkeypatch):
    write(tmp_path / "book", {"a/leave.md": "Leave is 25 days.", "z/pay.md": "Pay is high."})
    scandir = os.scandir

    def denied(path):  # Permissions would not stop root.
        if str(path).endswith("book/z"):
            raise PermissionError(13, "Permission denied")
        return scandir(path)

    monkeypatch.setattr(os, "scandir", denied)
    with opened(models, tmp_path, docs=tmp_path / "book") as app:
        (report,) = app.syncer().run()
    assert report.added == ("a/leave.md",)
    assert "Permission denied" in report.error


def test_files_of_one_name_in_two_sources_can_conflict(models, tmp_path):
    for name, days in (("wiki", 60), ("book", 21)):
        write(tmp_path / name, {"claims.md": f"Expense claims close after {days} days."})
    sources = [{"name": name, "path": tmp_path / name} for name in ("wiki", "book")]
    with opened(models, tmp_path, sources=sources) as app:
        app.syncer().run()
        text = answer_text(
            app.engine.ask(Question("When do expense claims close?", app.source_names))
        )
    assert "60 days" in text
    assert "21 days" in text
