"""Generates a file of any format and size, for the benchmark of the readers.

python -m benchmarks.format_files CASE SIZE FILE
"""

import datetime as dt
import json
import sys
import textwrap
from collections.abc import Iterator
from pathlib import Path

import yaml
from reportlab.platypus import PageBreak

from tests.ingest_jobs.readers import files

_HEADER = ["Order", "Customer", "City", "Placed", "Units", "Price", "Discount", "Status"]


def make(case: str, size: int) -> bytes:
    prose = [f"{files.PROSE} {files.PROSE}"] * 6
    titles = [f"Section {number}" for number in range(size)]
    match case:
        case "md" | "txt":
            pages = ([f"# {title}", *prose, files.CAPS_TABLE] for title in titles)
            return "\n\n".join(block for page in pages for block in page).encode()
        case "rst":
            rows = "".join("\n   * - " + "\n     - ".join(row) for row in files.CAPS)
            body = "\n\n".join([*prose, f".. list-table::\n   :header-rows: 1\n{rows}"])
            return "".join(f"{title}\n{'=' * 12}\n\n{body}\n\n" for title in titles).encode()
        case "html":
            rows = "".join("<tr><td>" + "<td>".join(row) for row in files.CAPS)
            body = f"<p>{'<p>'.join(prose)}<table>{rows}</table>"
            return "".join(f"<h2>{title}</h2>{body}" for title in titles).encode()
        case "pdf":
            return _pdf(titles, prose)
        case "scan":
            return bytes(files.drawn_pdf(*[files.scan(textwrap.fill(" ".join(prose), 80))] * size))
        case "docx":
            document = files.word("Handbook", files.CAPS)
            for title in titles:
                document.add_heading(title)
                for text in prose:
                    document.add_paragraph(text)
                files.word_table(document, files.CAPS)
            return bytes(files.saved(document))
        case "pptx":
            return bytes(
                files.saved(files.deck(*((title, "\n".join(prose[:2])) for title in titles)))
            )
        case "xlsx":
            return _workbook(size)
        case "rtf":
            body = "\\par ".join([*prose, files.rtf_table(files.CAPS)])
            sections = "".join(rf"\outlinelevel0 {title}\par\pard {body}" for title in titles)
            return rf"{{\rtf1\ansi {sections}}}".encode("cp1252")
        case "odt" | "odp" | "ods":
            return _opendocument(case, titles, prose)
        case "xls":
            return bytes(files.saved(files.old_workbook([_HEADER, *_orders(size)])[0]))
        case "adoc":
            table = "\n".join(["|===", *("|" + " |".join(row) for row in files.CAPS), "|==="])
            return "".join("\n\n".join([f"== {t}", *prose, table, ""]) for t in titles).encode()
        case "eml":
            return b"Subject: Travel\nContent-Type: text/html\n\n" + make("html", size)
        case "ipynb":
            cell = {"cell_type": "markdown", "source": make("md", 1).decode()}
            return json.dumps({"cells": [cell] * size}).encode()
        case "yaml":
            return yaml.dump(
                [dict(zip(_HEADER, row, strict=True)) for row in _orders(size)]
            ).encode()
        case "zip":
            return bytes(
                files.zipped(dict.fromkeys((f"{title}.md" for title in titles), make("md", 1)))
            )
    lines = [",".join(_HEADER), *(",".join(map(str, order)) for order in _orders(size))]
    return "".join(f"{line}\n" for line in lines).encode()


def _pdf(titles: list[str], prose: list[str]) -> bytes:
    story = []
    for title in titles:
        story += [files.paragraph(title, "Heading1"), *map(files.paragraph, prose)]
        story += [files.pdf_table(files.CAPS), PageBreak()]
    return bytes(files.pdf(*story))


def _workbook(size: int) -> bytes:
    book = files.workbook([_HEADER, *_orders(size)])
    for row in book.active.iter_rows(min_row=2):
        row[5].number_format, row[6].number_format = '"$"#,##0.00', "0%"
    return bytes(files.saved(book))


def _opendocument(case: str, titles: list[str], prose: list[str]) -> bytes:
    if case == "ods":
        rows = files.opendocument_rows([_HEADER, *_orders(len(titles))])
        return bytes(files.opendocument("spreadsheet", f"<table:table>{rows}</table:table>"))
    if case == "odp":
        frame, body = files.opendocument_frame, " ".join(prose[:2])
        pages = (f"<draw:page>{frame(t, role='title')}{frame(body)}</draw:page>" for t in titles)
        return bytes(files.opendocument("presentation", "".join(pages)))
    body = "".join(f"<text:p>{text}</text:p>" for text in prose)
    body += f"<table:table>{files.opendocument_rows(files.CAPS)}</table:table>"
    return bytes(files.opendocument("text", "".join(f"<text:h>{t}</text:h>{body}" for t in titles)))


def _orders(size: int) -> Iterator[list[object]]:
    for n in range(size):
        placed = dt.date(2024, 1, 1) + dt.timedelta(n % 900)
        yield [f"A-{n}", f"Client {n % 977}", "Oslo", placed, n % 40, n / 8, n % 20 / 100, "Sent"]


if __name__ == "__main__":
    Path(sys.argv[3]).write_bytes(make(sys.argv[1], int(sys.argv[2])))
