"""Drive's kinds of file, its limited access and its sign-in."""

import json

import pytest

from core.errors import DeniedError, SourceError
from ingest_jobs.sources import drive as drive_source
from ingest_jobs.sources.base import documents_in
from ingest_jobs.sources.media import MEDIA_TYPES
from tests.ingest_jobs.sources.places import TOKEN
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
        suffixes = {
            entry.path: source.fetch(entry).suffix for entry in documents_in(source.entries({}))
        }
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


def test_a_file_that_was_restricted_the_old_way_is_left_out(drive):
    drive.root.update(driveId=None, permissionIds=["staff", "bot"])
    drive.add("Leave", driveId=None, permissionIds=["staff", "bot", "ana"])
    drive.add("Untold", driveId=None)
    drive.add("Bands", driveId=None, permissionIds=["bot"])
    assert (set(drive.listing()), drive.states()) == ({"Leave", "Untold"}, {"Bands": "restricted"})


@pytest.mark.parametrize("is_member", [True, False])
def test_reads_a_shared_drives_folder_with_or_without_membership(drive, is_member):
    drive.is_member = is_member
    drive.add("Bands", drive.add("HR", mimeType=NATIVE + "folder"))
    assert set(drive.listing()) == {"HR/Bands"}
    assert len(drive.server.asked("corpora=drive")) == (2 if is_member else 1)


def test_a_large_document_comes_by_its_export_link_from_that_host_alone(
    drive, elsewhere, monkeypatch
):
    drive.add("Leave", exportLinks={MEDIA_TYPES[".md"]: f"{elsewhere.url}/export"})
    with pytest.raises(DeniedError, match="limit of 10 MB"):
        drive.texts()
    assert not elsewhere.requests
    monkeypatch.setattr(drive_source, "EXPORT_HOST", elsewhere.url)
    with pytest.raises(DeniedError, match="limit of 10 MB"):  # It gives a web page.
        drive.texts()
    elsewhere.answer = lambda _: reply("25 days.")
    assert drive.texts() == {"Leave": "25 days."}
    assert elsewhere.requests[-1].headers["authorization"] == f"Bearer {TOKEN}"


def test_an_unshared_folder_says_whom_to_share_it_with(drive):
    drive.remove("Handbook")
    with pytest.raises(DeniedError, match=r"Share it with citewell@example\.org"):
        drive.listing()


def test_an_incomplete_search_is_an_error(drive):
    cut = reply({"files": [], "incompleteSearch": True})
    drive.server.fault = lambda request: "q" in request.query and cut
    with pytest.raises(SourceError, match="only some files"):
        drive.listing()


@pytest.mark.parametrize(
    ("reason", "error", "message"),
    [
        ("exportSizeLimitExceeded", DeniedError, "limit of 10 MB"),
        ("cannotExportFile", DeniedError, "does not let it be downloaded"),
        ("rateLimitExceeded", SourceError, "try again"),
    ],
)
def test_tells_a_refused_file_from_an_outage(drive, reason, error, message):
    drive.add("Leave")
    drive.server.fault = lambda request: "/export" in request.path and drive_error(403, reason)
    with pytest.raises(error, match=message) as raised:
        drive.texts()
    assert raised.type is error


def test_a_download_handed_to_another_host_goes_without_the_token(drive, elsewhere):
    drive.add("Leave")
    elsewhere.answer = lambda _: reply("25 days.")
    drive.server.fault = lambda request: "/export" in request.path and redirect(elsewhere.url)
    assert drive.texts() == {"Leave": "25 days."}
    assert [request.headers["authorization"] for request in elsewhere.requests] == [None]


def test_signs_in_once_from_a_key_file_and_again_when_the_token_runs_out(drive):
    drive.is_member = True
    (drive.scratch / "key.json").write_text(json.dumps(drive.key))
    drive.secrets["drive_key"] = str(drive.scratch / "key.json")
    drive.listing()
    assert len(drive.server.asked("/token")) == 1
    drive.expires_in = 1
    drive.listing()
    assert len(drive.server.asked("/token")) == 3
