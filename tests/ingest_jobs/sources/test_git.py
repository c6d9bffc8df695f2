"""The git source, against real repositories."""

import datetime as dt

import pytest

from core.errors import SourceError, UnreadableError
from ingest_jobs.sources import git as git_source
from tests.ingest_jobs.sources.places import TOKEN


def test_reads_committed_files_and_dates_each_by_its_last_commit(git):
    git.write("old.md")
    git.write(".github/notes.md")
    (git.root / "link.md").symlink_to("old.md")
    git.commit(day="2024-01-02")
    git.write("new é.md", "New.")
    git.commit(day="2026-05-06")
    git.write("uncommitted.md")
    dates = {path: entry.date for path, entry in git.listing().items()}
    assert dates == {"old.md": dt.date(2024, 1, 2), "new é.md": dt.date(2026, 5, 6)}


def test_reads_a_named_branch_of_a_local_repository_and_follows_a_force_push(git):
    git.put("a", "Main.")
    git.git("switch", "--create", "release")
    git.put("a", "First.")
    git.options.update(url=str(git.root), branch="release")
    assert git.texts() == {"a.md": "First."}
    git.write("a.md", "Second.")
    git.git("commit", "--all", "--amend", "--message=Again")
    git.git("switch", "main")
    assert git.texts() == {"a.md": "Second."}
    git.git("tag", "--annotate", "v1", "--message=Release")
    git.options["branch"] = "v1"
    assert git.texts() == {"a.md": "Main."}
    git.options["branch"] = "relaese"
    with pytest.raises(SourceError, match="relaese"):
        git.listing()


def test_downloads_the_wanted_blobs_together_and_no_others(git):
    for number in range(30):
        git.write(f"{number}.md", f"Page {number}.")
    git.write("build.bin", "".join(f"{hash(str(number)):x}" for number in range(100_000)))
    git.commit()
    assert len(git.texts()) == 30
    assert len(git.server.requests) < 15
    stored = [file.read_bytes() for file in (git.scratch / "home").rglob("*") if file.is_file()]
    assert sum(map(len, stored)) < 100_000
    assert not any(TOKEN.encode() in data for data in stored)


def test_resumes_after_a_kill_left_locks_behind(git):
    git.put("a", "First.")
    git.listing()
    (copy,) = (git.scratch / "home" / "git").iterdir()
    for lock in ("config.lock", "refs/synced.lock"):
        (copy / lock).touch()
    git.put("a", "Second.")
    assert git.texts() == {"a.md": "Second."}


def test_a_token_for_another_host_is_not_sent(git, elsewhere):
    git.put("a", "Text.")
    git.secrets["git_credentials"] = elsewhere.url.replace("//", f"//bot:{TOKEN}@")
    with pytest.raises(SourceError, match="CITEWELL_GIT_CREDENTIALS"):
        git.listing()
    assert not any(request.headers["authorization"] for request in git.server.requests)


def test_a_git_that_hangs_is_stopped(git, monkeypatch):
    monkeypatch.setattr(git_source, "TIMEOUT_S", 0.5)
    git.server.go_silent()
    with pytest.raises(SourceError, match="git timed out"):
        git.listing()


def test_an_lfs_pointer_is_not_taken_for_the_file(git):
    git.put("a", "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 9\n")
    with pytest.raises(UnreadableError, match="Git LFS"):
        git.texts()


@pytest.mark.parametrize(
    ("url", "branch", "view"),
    [
        ("https://github.com/o/r.git", None, "https://github.com/o/r/blob/HEAD"),
        ("git@github.com:o/r.git", "v/1", "https://github.com/o/r/blob/v/1"),
        ("ssh://git@ssh.github.com:443/o/r", None, "https://github.com/o/r/blob/HEAD"),
        ("https://gitlab.example:8443/g/r/", "m", "https://gitlab.example:8443/g/r/-/blob/m"),
        ("git@bitbucket.org:o/r.git", "main", "https://bitbucket.org/o/r/src/main"),
        ("https://git.example/o/r.git", None, None),
        ("/srv/github/r", None, None),
    ],
)
def test_links_lead_to_the_file_on_its_host(url, branch, view):
    assert git_source.file_view(url, branch) == view
