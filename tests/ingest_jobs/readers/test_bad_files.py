import ctypes
import io
import os
import re
import signal
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pytest

from core.errors import UnreadableError
from ingest_jobs.readers import isolation, limits, registry
from tests.ingest_jobs.readers import files
from tests.ingest_jobs.readers.files import CAPS, CAPS_TABLE, markdown, paragraph, saved

COMPOUND_FILE = bytes.fromhex("d0cf11e0a1b11ae1")


def overpacked():
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        archive.writestr("word/document.xml", "x")
        archive.infolist()[0].file_size = limits.MAX_UNPACKED_BYTES + 1
    return stream.getvalue()


def far_apart_cells():
    book = files.workbook([["a"]] * 400)
    book.active["XFD1"] = "b"
    return saved(book)


CASES = {
    "truncated": (
        ".pdf",
        lambda: files.pdf(paragraph("Hi"))[:600],
        "damaged, or is not a real PDF",
    ),
    "renamed": (".docx", lambda: b"Just text.", "not a real Word file"),
    "other kind": (".pptx", lambda: saved(files.workbook(CAPS)), "not a real PowerPoint file"),
    "empty": (".xlsx", bytes, "It is empty"),
    "locked pdf": (".pdf", lambda: files.pdf(paragraph("Hi"), encrypt="pw"), "password-protected"),
    "locked office": (
        ".xlsx",
        lambda: COMPOUND_FILE + "EncryptedPackage".encode("utf-16-le"),
        "password-protected",
    ),
    "old office": (".docx", lambda: COMPOUND_FILE, "Office 97-2003"),
    "unknown": (".exe", lambda: b"MZ", "no reader"),
    "size": (".txt", lambda: bytes(limits.MAX_TEXT_BYTES + 1), "26 MB, over the limit of 25 MB"),
    "unpacked": (".docx", overpacked, "unpacks to 501 MB, over the limit of 500 MB"),
    "pages": (".pdf", lambda: files.drawn_pdf(*[id] * 3001), "limit of 3,000 pages"),
    "cells": (".xlsx", far_apart_cells, "limit of 5,000,000 cells"),
    "nesting": (".html", lambda: b"<div>" * 3000 + b"deep", "nested too deeply"),
}


@pytest.mark.parametrize(("suffix", "make", "cause"), CASES.values(), ids=CASES)
def test_a_bad_file_is_refused_with_its_cause(suffix, make, cause):
    with pytest.raises(UnreadableError, match=cause):
        registry.read(make(), suffix)


def reads_a_good_file():
    return markdown(files.pdf(files.pdf_table(CAPS)), ".pdf") == CAPS_TABLE


def test_a_parser_that_crashes_costs_only_its_own_file():
    with ThreadPoolExecutor() as threads:
        crash = threads.submit(isolation.run, ctypes.string_at, 1, 1)
        assert reads_a_good_file()
        assert "crashed the reader" in str(crash.exception())
    assert reads_a_good_file()


def test_a_parser_that_hangs_in_native_code_is_stopped(monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(UnreadableError, match="limit of 1 seconds"):
        patch.setattr(limits, "MAX_SECONDS", 1)
        isolation.run(re.match, r"(a+)+$", "a" * 99 + "b")
    assert reads_a_good_file()


def test_a_worker_that_was_killed_between_files_is_replaced():
    os.kill(isolation.run(os.getpid), signal.SIGKILL)
    assert reads_a_good_file()
