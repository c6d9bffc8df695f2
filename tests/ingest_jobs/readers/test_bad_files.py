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


def repeated_cells():
    rows = files.opendocument_rows([["a"]])
    rows = rows.replace("table-row>", 'table-row table:number-rows-repeated="999999">', 1)
    rows = rows.replace("table-cell>", 'table-cell table:number-columns-repeated="9999">', 1)
    return files.opendocument("spreadsheet", f"<table:table>{rows}</table:table>")


def alias_bomb():
    levels = (f"k{n + 1}: &k{n + 1} [{f'*k{n}, ' * 9}]" for n in range(12))
    return "\n".join(["k0: &k0 [a]", *levels]).encode()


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
    "not rtf": (".rtf", lambda: b"Just text.", "not a real RTF file"),
    "cut rtf": (".rtf", lambda: rb"{\rtf1 {\b Leave is 2", "It is damaged"),
    "page as xls": (".xls", lambda: b"<html><table></table></html>", "whatever its name says"),
    "other odf": (".ods", lambda: files.opendocument("text", ""), "not a real OpenDocument"),
    "locked odf": (
        ".odt",
        lambda: files.zipped({"META-INF/manifest.xml": "<manifest:encryption-data/>"}),
        "password-protected",
    ),
    "repeated cells": (".ods", repeated_cells, "limit of 5,000,000 cells"),
    "not mail": (".eml", lambda: b"Just text.", "not a real e-mail file"),
    "not a notebook": (".ipynb", lambda: b"[]", "not a real Jupyter notebook"),
    "bad yaml": (".yaml", lambda: b"a: 1\nb: c: d", "not valid YAML on line 2"),
    "yaml aliases": (".yml", alias_bomb, "over the limit of 25 MB"),
    "adoc attributes": (".adoc", lambda: b":a: xx\n" + b":a: {a}{a}\n" * 40, "limit of 25 MB"),
    "zip size": (".zip", overpacked, "unpacks to 501 MB"),
    "zip count": (
        ".zip",
        lambda: files.zipped(dict.fromkeys(map(str, range(10_001)), "")),
        "limit of 10,000 files",
    ),
    "zip depth": (
        ".zip",
        lambda: files.zipped({"a.zip": files.zipped({"b.zip": files.zipped({"c.md": "c"})})}),
        "limit of 2 archives",
    ),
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
