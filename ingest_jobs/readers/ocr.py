"""Reads the words in a picture with Tesseract, where that is installed."""

import csv
import io
import shutil
import statistics
import subprocess
from collections import defaultdict
from functools import cache
from typing import TYPE_CHECKING

from core.errors import UnreadableError
from ingest_jobs.readers import isolation, limits
from ingest_jobs.readers.pdf.geometry import SOFT_HYPHEN, PageContent, TextSpan

if TYPE_CHECKING:
    from PIL.Image import Image

INSTALL = "Install Tesseract to have it read."
_LEAST_CONFIDENCE = 50  # Of 100, for a line. Below it are the "words" seen in photographs.
_MISREAD_BULLETS = ("e", "¢", "°", "«", "»", "©")
_MOST_LANGUAGES = 4
_BODY_SIZE = 10.0  # The layout's lengths are points, so a picture is scaled to this text size.


def available() -> bool:
    return shutil.which("tesseract") is not None


def recognise(image: "Image") -> PageContent:
    """`image` is in grey. Each call has the whole time limit to itself."""
    isolation.restart_clock()
    pixels = io.BytesIO()
    image.save(pixels, "PPM")
    report = _tesseract("stdin", "stdout", "-l", _languages(), "tsv", stdin=pixels.getvalue())
    lines = defaultdict(list)
    for row in csv.DictReader(io.StringIO(report), delimiter="\t", quoting=csv.QUOTE_NONE):
        if (row["text"] or "").strip(" |"):  # A table's rules are read as bars.
            lines[row["block_num"], row["par_num"], row["line_num"]].append(row)
    legible = [
        line
        for line in lines.values()
        if statistics.mean(float(word["conf"]) for word in line) >= _LEAST_CONFIDENCE
    ]
    if not legible:
        return PageContent([], image.height)
    heights = [max(int(word["height"]) for word in line) for line in legible]
    scale = _BODY_SIZE / (1.1 * statistics.median(heights))
    return PageContent(
        [word for line in legible for word in _words(line, scale)], image.height * scale
    )


def _words(line: list[dict[str, str]], scale: float) -> list[TextSpan]:
    """Boxes give sizes too roughly to tell headings by, so all text gets one size."""
    baseline = statistics.median_low(int(word["top"]) + int(word["height"]) for word in line)
    words = []
    for word in line:
        left, width = int(word["left"]) * scale, int(word["width"]) * scale
        words.append(
            TextSpan(word["text"].strip(), left, left + width, baseline * scale, _BODY_SIZE)
        )
    if words[0].text in _MISREAD_BULLETS:
        words[0].text = "•"
    if words[-1].text.endswith("-") and words[-1].text[:-1].isalpha():
        words[-1].text = words[-1].text[:-1] + SOFT_HYPHEN
    return words


@cache
def _languages() -> str:
    """The installed languages; English alone where all were installed, as each one costs time."""
    names = [name for name in _tesseract("--list-langs").splitlines()[1:] if name != "osd"]
    return "+".join(names) if 0 < len(names) <= _MOST_LANGUAGES else "eng"


def _tesseract(*arguments: str, stdin: bytes = b"") -> str:
    try:
        done = subprocess.run(
            ["tesseract", *arguments],
            input=stdin,
            capture_output=True,
            check=True,
            timeout=limits.MAX_SECONDS * 0.9,  # Before the worker's own end, which would orphan it.
        )
    except (subprocess.SubprocessError, OSError) as error:
        raise UnreadableError(
            "Tesseract failed on it. Check that `tesseract --list-langs` lists a language."
        ) from error
    return done.stdout.decode("utf-8", "replace")
