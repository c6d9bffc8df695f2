"""The folder source, and the patterns that every source shares."""

import os
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.access.selection import Selection
from core.errors import SourceError, UnreadableError
from ingest_jobs.sources import folder as folder_source


def test_skips_hidden_files_lock_files_and_what_is_no_document(folder):
    for path in (".env.txt", ".git/a.md", "~$plan.docx", ".~lock.a.csv#", "a.md~", "#a.md#"):
        folder.write(path)
    for path in ("node_modules/x/README.md", "$RECYCLE.BIN/a.txt", "run.exe", "b/NOTES.MD"):
        folder.write(path)
    os.mkfifo(folder.root / "pipe.md")
    assert list(folder.texts()) == ["b/NOTES.MD"]


@pytest.mark.parametrize("kind", ["folder", "git"])
def test_accounts_for_every_file_that_it_passes_over(request, kind):
    place = request.getfixturevalue(kind)
    expected = {
        "kept.md": None,
        "drafts/a/plan.md": "excluded",
        "mail.eml": "excluded",
        "run.exe": "unknown_kind",
        "Makefile": "unknown_kind",
        ".notes.md": "skipped",
    }
    for path in (*expected, ".github/a.md", "env/pyvenv.cfg", "env/share/README.md"):
        place.write(path)
    for path in ("tools/conda-meta/history", "tools/LICENSE.txt", "lib/site-packages/a/README.md"):
        place.write(path)
    if kind == "git":
        place.commit()
    place.options["exclude"] = "drafts/"
    assert list(place.listing()) == ["kept.md"]
    folders = dict.fromkeys((".github/", "env/", "tools/", "lib/site-packages/"), "skipped")
    assert place.states() | {"kept.md": None} == expected | folders


def test_a_large_excluded_folder_is_one_item(folder, monkeypatch):
    monkeypatch.setattr(folder_source, "MAX_NAMED", 2)
    for name in "abc":
        folder.write(f"old/{name}.md")
    folder.options["exclude"] = "old"
    assert (folder.listing(), folder.states()) == ({}, {"old/": "excluded"})


@pytest.mark.parametrize(
    ("include", "read"),
    [
        ([], {"a.md"}),
        (["*"], {"a.md"}),
        (["mail/"], set()),
        (["*", "*.EML"], {"a.md", "mail/b.eml"}),
        (["/wiki.zip", "*.yml", "!mail/*.yml"], {"wiki.zip"}),
    ],
)
def test_private_kinds_are_read_only_where_include_names_their_suffix(folder, include, read):
    for path in ("a.md", "mail/b.eml", "mail/c.yml", "wiki.zip", "mail/other.zip"):
        folder.write(path)
    folder.options["include"] = include
    assert set(folder.listing()) == read


def test_follows_only_links_to_files_that_it_would_read(folder):
    outside = folder.scratch / "docs-private"
    outside.mkdir()
    (outside / "pay.md").write_text("Private.")
    targets = {
        "inside.md": folder.write("real.md"),
        "outside.md": outside / "pay.md",
        "outside": outside,
        "hidden.md": folder.write(".env"),
        "excluded.md": folder.write("drafts/plan.md"),
        "broken.md": "missing.md",
        "circle.md": "circle.md",
        "again": folder.root,
    }
    for name, target in targets.items():
        (folder.root / name).symlink_to(target)
    folder.options["exclude"] = ["drafts"]
    assert set(folder.listing()) == {"real.md", "inside.md"}


def test_an_unreadable_subfolder_fails_the_listing_unless_excluded(folder, monkeypatch):
    folder.write("open.md")
    folder.write("locked/a.md")
    scandir = os.scandir

    def guarded(path):  # File modes do not stop a root user.
        if Path(path).name == "locked":
            raise PermissionError(13, "Permission denied")
        return scandir(path)

    with monkeypatch.context() as patch:
        patch.setattr(os, "scandir", guarded)
        with pytest.raises(SourceError, match=r"locked.*Permission denied"):
            folder.listing()
        folder.options["exclude"] = ["locked"]
        assert list(folder.listing()) == ["open.md"]


def test_gives_a_link_whatever_the_name_and_no_date(folder):
    folder.write("a b/50% #1?.md")
    folder.write(os.fsdecode(b"caf\xe9.md"), "Coffee.")
    assert folder.texts()["caf\\xe9.md"] == "Coffee."
    entry = folder.known["a b/50% #1?.md"]
    assert entry.date is None
    assert entry.url == "https://example.org/docs/a%20b/50%25%20%231%3F.md"


def test_sees_an_edit_that_keeps_the_size_and_the_modification_time(folder):
    file = folder.write("a.md", "20 days")
    status, before = file.stat(), folder.listing()["a.md"].version
    while file.stat().st_ctime_ns == status.st_ctime_ns:
        file.write_text("25 days")
        os.utime(file, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert folder.listing()["a.md"].version != before


def test_tells_a_vanished_file_from_a_vanished_folder(folder):
    folder.put("a", "Text.")
    entry = folder.listing()["a.md"]
    folder.remove("a")
    with folder.open() as source:
        assert not source.withdrew(entry)
        with pytest.raises(UnreadableError):
            source.fetch(entry)
        folder.go_down()
        with pytest.raises(SourceError):
            source.fetch(entry)


@pytest.mark.parametrize(
    "pattern",
    ["old", "old/", "Old/**", "/old", "./old", "old\\café", "**/caf*/*.md", "*.MD", "cafe\u0301"],
)
def test_a_pattern_matches_however_it_is_typed(folder, pattern):
    folder.write("old/Café/vpn.md")
    folder.write("older/vpn.txt")
    folder.options = {"include": pattern}
    assert list(folder.listing()) == ["old/Café/vpn.md"]
    folder.options = {"exclude": pattern}
    assert list(folder.listing()) == ["older/vpn.txt"]


_NAMES = st.sampled_from(["a", "b", "c.md"])
_GLOBS = st.lists(_NAMES | st.sampled_from(["*", "**", "*.md"]), min_size=1, max_size=3)
_PATTERNS = st.builds(
    "{}{}{}".format,
    st.sampled_from(["", "/", "!"]),
    _GLOBS.map("/".join),
    st.sampled_from(["", "/"]),
)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(_PATTERNS, max_size=3), st.lists(_NAMES, min_size=2, max_size=4))
def test_a_folder_is_passed_over_only_if_nothing_in_it_is_wanted(exclude, names):
    selection = Selection([], exclude)
    if not selection.omission("/".join(names)):
        folders = ("/".join(names[:end]) for end in range(1, len(names)))
        assert not any(map(selection.folder_exclusion, folders))
