"""Drive's kinds of file, its limited access and its sign-in."""

import json

import pytest

from core.errors import SourceError, UnreadableError
from ingest_jobs.sources.media import MEDIA_TYPES
from tests.ingest_jobs.sources.server import redirect, reply
from tests.ingest_jobs.sources.vendors import NATIVE, drive_error


def test_exports_native_files_downloads_others_and_skips_the_rest(drive):
    drive.add("Plan v1.2")
    drive.add("Budget", mimeType=NATIVE + "spreadsheet")
    drive.add("Deck", mimeType=NATIVE + "presentation")
    drive.add("Scan", mimeType="application/pdf")
    drive.add("notes.MD", mimeType="application/octet-stream")
    drive.add("Survey.pdf", mimeType=NATIVE + "form")
    drive.add("Pay.pdf", mimeType=NATIVE + "shortcut")
    drive.add("~$plan.docx", mimeType=MEDIA_TYPES[".docx"])
    drive.add("film.mp4", mimeType="video/mp4")
    with drive.open() as source:
        suffixes = {entry.path: source.fetch(entry).suffix for entry in source.entries({})}
    assert suffixes == {
        **{"Plan v1.2": ".md", "Budget": ".xlsx", "Deck": ".pptx"},
        **{"Scan": ".pdf", "notes.MD": ".md"},
    }
    exported = {request.query["mimeType"] for request in drive.server.asked("/export")}
    assert exported == {MEDIA_TYPES[suffix] for suffix in (".md", ".xlsx", ".pptx")}


@pytest.mark.parametrize("flag", ["inheritedPermissionsDisabled", "trashed"])
@pytest.mark.parametrize("name", ["HR", "Bands"])
def test_a_limited_or_trashed_item_leaves(drive, flag, name):
    drive.add("Leave")
    drive.add("Bands", drive.add("HR", mimeType=NATIVE + "folder"))
    assert set(drive.listing()) == {"Leave", "HR/Bands"}
    drive.named(name)[flag] = True
    assert set(drive.listing()) == {"Leave"}


@pytest.mark.parametrize("flag", ["inheritedPermissionsDisabled", "trashed"])
def test_it_is_withdrawn_even_if_nothing_is_left(drive, flag):
    folder = drive.add("HR", mimeType=NATIVE + "folder")
    file = drive.add("Bands", folder)
    drive.listing()
    folder[flag] = file[flag] = True
    assert drive.listing() == {}
    assert drive.withdrawn == {"HR/Bands"}


def test_an_unshared_folder_says_whom_to_share_it_with(drive):
    drive.remove("Handbook")
    with pytest.raises(SourceError, match=r"Share it with citewell@example\.org"):
        drive.listing()


def test_an_incomplete_search_is_an_error(drive):
    cut = reply({"files": [], "incompleteSearch": True})
    drive.server.fault = lambda request: "q" in request.query and cut
    with pytest.raises(SourceError, match="only some files"):
        drive.listing()


@pytest.mark.parametrize(
    ("reason", "error", "message"),
    [
        ("exportSizeLimitExceeded", UnreadableError, "limit of 10 MB"),
        ("cannotExportFile", UnreadableError, "does not let it be downloaded"),
        ("rateLimitExceeded", SourceError, "try again"),
    ],
)
def test_tells_a_refused_file_from_an_outage(drive, reason, error, message):
    drive.add("Leave")
    drive.server.fault = lambda request: "/export" in request.path and drive_error(403, reason)
    with pytest.raises(error, match=message):
        drive.texts()


def test_a_download_handed_to_another_host_goes_without_the_token(drive, elsewhere):
    drive.add("Leave")
    elsewhere.answer = lambda _: reply("25 days.")
    drive.server.fault = lambda request: "/export" in request.path and redirect(elsewhere.url)
    assert drive.texts() == {"Leave": "25 days."}
    assert [request.headers["authorization"] for request in elsewhere.requests] == [None]


def test_signs_in_once_from_a_key_file_and_again_when_the_token_runs_out(drive):
    (drive.scratch / "key.json").write_text(json.dumps(drive.key))
    drive.secrets["drive_key"] = str(drive.scratch / "key.json")
    drive.listing()
    assert len(drive.server.asked("/token")) == 1
    drive.expires_in = 1
    drive.listing()
    assert len(drive.server.asked("/token")) == 3
