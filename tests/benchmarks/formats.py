"""Prints each format's reading speed and peak memory, at a usual size and at ten times that.

Run it from the project's root: python -m tests.benchmarks.formats [CASE ...]
"""

import datetime as dt
import json
import resource
import subprocess
import sys
import tempfile
import textwrap
import time
from pathlib import Path

import yaml

from ingest_jobs.readers import isolation, ocr, registry

# Each case's suffix, unit and usual size. A page is a heading, 350 words and a table of 3 rows.
CASES = {
    "md": (".md", "pages", 50),
    "txt": (".txt", "pages", 50),
    "rst": (".rst", "pages", 50),
    "html": (".html", "pages", 50),
    "pdf": (".pdf", "pages", 50),
    "scan": (".pdf", "pages", 1),
    "docx": (".docx", "pages", 50),
    "pptx": (".pptx", "slides", 50),
    "xlsx": (".xlsx", "rows", 10_000),
    "csv": (".csv", "rows", 10_000),
    "rtf": (".rtf", "pages", 50),
    "odt": (".odt", "pages", 50),
    "odp": (".odp", "slides", 50),
    "ods": (".ods", "rows", 10_000),
    "xls": (".xls", "rows", 6_000),  # A sheet holds at most 65,536.
    "adoc": (".adoc", "pages", 50),
    "eml": (".eml", "pages", 5),
    "ipynb": (".ipynb", "pages", 50),
    "yaml": (".yaml", "rows", 1_000),
    "zip": (".zip", "pages", 200),  # Each page is a Markdown file.
}
HEADER = ["Order", "Customer", "City", "Placed", "Units", "Price", "Discount", "Status"]


def make(case, size):
    from tests.ingest_jobs.readers import files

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
            return make_pdf(files, titles, prose)
        case "scan":
            return files.drawn_pdf(*[files.scan(textwrap.fill(" ".join(prose), 80))] * size)
        case "docx":
            document = files.word("Handbook", files.CAPS)
            for title in titles:
                document.add_heading(title)
                for text in prose:
                    document.add_paragraph(text)
                files.word_table(document, files.CAPS)
            return files.saved(document)
        case "pptx":
            return files.saved(files.deck(*((title, "\n".join(prose[:2])) for title in titles)))
        case "xlsx":
            return make_workbook(files, size)
        case "rtf":
            body = "\\par ".join([*prose, files.rtf_table(files.CAPS)])
            pages = "".join(rf"\outlinelevel0 {title}\par\pard {body}" for title in titles)
            return rf"{{\rtf1\ansi {pages}}}".encode("cp1252")
        case "odt" | "odp" | "ods":
            return make_opendocument(files, case, titles, prose)
        case "xls":
            return files.saved(files.old_workbook([HEADER, *orders(size)])[0])
        case "adoc":
            table = "\n".join(["|===", *("|" + " |".join(row) for row in files.CAPS), "|==="])
            return "".join("\n\n".join([f"== {t}", *prose, table, ""]) for t in titles).encode()
        case "eml":
            return b"Subject: Travel\nContent-Type: text/html\n\n" + make("html", size)
        case "ipynb":
            cell = {"cell_type": "markdown", "source": make("md", 1).decode()}
            return json.dumps({"cells": [cell] * size}).encode()
        case "yaml":
            return yaml.dump([dict(zip(HEADER, row, strict=True)) for row in orders(size)]).encode()
        case "zip":
            return files.zipped(dict.fromkeys((f"{title}.md" for title in titles), make("md", 1)))
    return "".join(",".join(map(str, row)) + "\n" for row in [HEADER, *orders(size)]).encode()


def make_pdf(files, titles, prose):
    from reportlab.platypus import PageBreak

    story = []
    for title in titles:
        story += [files.paragraph(title, "Heading1"), *map(files.paragraph, prose)]
        story += [files.pdf_table(files.CAPS), PageBreak()]
    return files.pdf(*story)


def make_workbook(files, size):
    book = files.workbook([HEADER, *orders(size)])
    for row in book.active.iter_rows(min_row=2):
        row[5].number_format, row[6].number_format = '"$"#,##0.00', "0%"
    return files.saved(book)


def make_opendocument(files, case, titles, prose):
    if case == "ods":
        rows = files.opendocument_rows([HEADER, *orders(len(titles))])
        return files.opendocument("spreadsheet", f"<table:table>{rows}</table:table>")
    if case == "odp":
        frame, body = files.opendocument_frame, " ".join(prose[:2])
        pages = (f"<draw:page>{frame(t, role='title')}{frame(body)}</draw:page>" for t in titles)
        return files.opendocument("presentation", "".join(pages))
    body = "".join(f"<text:p>{text}</text:p>" for text in prose)
    body += f"<table:table>{files.opendocument_rows(files.CAPS)}</table:table>"
    return files.opendocument("text", "".join(f"<text:h>{t}</text:h>{body}" for t in titles))


def orders(size):
    for n in range(size):
        placed = dt.date(2024, 1, 1) + dt.timedelta(n % 900)
        yield [f"A-{n}", f"Client {n % 977}", "Oslo", placed, n % 40, n / 8, n % 20 / 100, "Sent"]


def usage():
    """This process's CPU seconds, with those of its finished children, and its peak megabytes."""
    own, children = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    seconds = sum(each.ru_utime + each.ru_stime for each in (own, children))
    unit = 2**20 if sys.platform == "darwin" else 2**10
    return seconds, max(own.ru_maxrss, children.ru_maxrss) / unit


def measure(path, warm_up):
    """Runs in a fresh process. Start-up is paid once a sync, so a small file goes first."""
    registry.read(warm_up.read_bytes(), path.suffix)
    probes = [usage] if path.suffix in (".md", ".txt") else [usage, lambda: isolation.run(usage)]
    before = sum(probe()[0] for probe in probes)
    started = time.perf_counter()
    registry.read(path.read_bytes(), path.suffix)
    wall_s = time.perf_counter() - started
    seconds, peaks = zip(*(probe() for probe in probes), strict=True)
    print(json.dumps([wall_s, sum(seconds) - before, max(peaks)]))


def in_fresh_process(*arguments):
    command = [sys.executable, "-m", __spec__.name, *map(str, arguments)]
    return subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout


def main(cases):
    print("| Format | Size | A second | A CPU second | Peak memory |\n|" + " --- |" * 5)
    for case in cases:
        suffix, unit, usual = CASES[case]
        if case == "scan" and not ocr.available():
            continue
        with tempfile.TemporaryDirectory() as folder:
            warm_up, path = Path(folder, f"small{suffix}"), Path(folder, f"timed{suffix}")
            warm_up.write_bytes(in_fresh_process("--make", case, 1))
            for size in (usual, usual * 10):
                path.write_bytes(in_fresh_process("--make", case, size))
                wall_s, cpu_s, peak_mb = json.loads(in_fresh_process("--measure", path, warm_up))
                rates = (f"{size / s:,.{int(size / s < 10)}f}" for s in (wall_s, cpu_s))
                print(f"| {case} | {size:,} {unit} | {' | '.join(rates)} | {peak_mb:.0f} MB |")


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["--make", case, size]:
            sys.stdout.buffer.write(make(case, int(size)))
        case ["--measure", path, warm_up]:
            measure(Path(path), Path(warm_up))
        case chosen:
            main(chosen or CASES)
