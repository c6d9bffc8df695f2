"""Prints each format's reading speed and peak memory, at a usual size and at ten times that.

    python -m benchmarks.formats [CASE ...]

Each file is made in one fresh process and read in another, so that a peak is the reader's own.
"""

import json
import resource
import sys
import tempfile
import time
from collections.abc import Iterable
from pathlib import Path

from benchmarks.processes import run_program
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


def usage() -> tuple[float, float]:
    """Returns the CPU seconds and the peak megabytes of this process and its finished children."""
    own, children = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    seconds = sum(each.ru_utime + each.ru_stime for each in (own, children))
    unit = 2**20 if sys.platform == "darwin" else 2**10
    return seconds, max(own.ru_maxrss, children.ru_maxrss) / unit


def measure(path: Path, warm_up: Path) -> tuple[float, float, float]:
    """Returns seconds, CPU seconds and peak megabytes. A small file pays the start-up first."""

    def usages() -> list[tuple[float, float]]:
        return [usage(), isolation.run(usage)]

    registry.read(warm_up.read_bytes(), path.suffix)
    isolation.run(registry.read_here, warm_up.read_bytes(), path.suffix)  # Long text goes there.
    before = sum(cpu_s for cpu_s, _ in usages())
    started = time.perf_counter()
    registry.read(path.read_bytes(), path.suffix)
    wall_s = time.perf_counter() - started
    seconds, peaks = zip(*usages(), strict=True)
    return wall_s, sum(seconds) - before, max(peaks)


def _run_module(name: str, *arguments: object) -> str:
    return run_program(sys.executable, "-m", f"benchmarks.{name}", *map(str, arguments))


def main(cases: Iterable[str]) -> None:
    print("| Format | Size | A second | A CPU second | Peak memory |\n|" + " --- |" * 5)
    for case in cases:
        suffix, unit, usual = CASES[case]
        if case == "scan" and not ocr.available():
            continue
        with tempfile.TemporaryDirectory() as folder:
            warm_up, path = Path(folder, f"small{suffix}"), Path(folder, f"timed{suffix}")
            _run_module("format_files", case, 1, warm_up)
            for size in (usual, usual * 10):
                _run_module("format_files", case, size, path)
                *times, peak_mb = json.loads(_run_module("formats", "--measure", path, warm_up))
                rates = (f"{size / s:,.{int(size / s < 10)}f}" for s in times)
                print(f"| {case} | {size:,} {unit} | {' | '.join(rates)} | {peak_mb:.0f} MB |")


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["--measure", path, warm_up]:
            print(json.dumps(measure(Path(path), Path(warm_up))))
        case chosen if set(chosen) <= CASES.keys():
            main(chosen or CASES)
        case _:
            sys.exit(f"The cases are {', '.join(CASES)}.")
