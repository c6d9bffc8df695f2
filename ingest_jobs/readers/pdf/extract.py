"""Gets the words that are seen on a page, and its ruling lines, from PDFium."""

import math
from typing import Any

from pypdfium2 import raw

from ingest_jobs.readers.pdf import annotations, drawing, marks, unseen
from ingest_jobs.readers.pdf.boxes import Box
from ingest_jobs.readers.pdf.geometry import PageContent
from ingest_jobs.readers.pdf.links import Links
from ingest_jobs.readers.pdf.words import PageText


def extract(page: Any, links: Links) -> PageContent:
    """The page, turned so that most of its text runs from left to right."""
    by_turns = PageText(page).words()
    turns = max(by_turns, key=lambda each: len(by_turns[each]), default=0)
    bounds = Box.turned(*page.get_bbox(), turns=turns)
    drawn, notes = drawing.objects(page, turns), annotations.read(page, turns)
    by_turns = unseen.seen_words(page, by_turns, drawn, notes, bounds, turns)
    words = marks.with_marks(by_turns.pop(turns, []), drawn)
    links.tag(words, notes.links, bounds)
    for word in words:
        word.y -= bounds.top
    sideways = " ".join(word.text for others in by_turns.values() for word in others)
    return PageContent(words, bounds.height, *drawing.rules(drawn, bounds.top), sideways)


def image_share(page: Any) -> float:
    """How much of the page's area its images cover."""
    boxes = (image.get_bounds() for image in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]))
    area = sum((right - left) * (top - bottom) for left, bottom, right, top in boxes)
    return float(area / max(1.0, math.prod(page.get_size())))
