"""Reads a PDF page by page, by OCR where a page is a scan."""

import math
from collections.abc import Iterator
from typing import Any

from pypdfium2 import PdfDocument, PdfiumError, raw

from core.documents import Part, Reading
from core.errors import UnreadableError
from ingest_jobs.readers import limits, ocr
from ingest_jobs.readers.partial import PartialReading
from ingest_jobs.readers.pdf import layout
from ingest_jobs.readers.pdf.extract import extract, image_share
from ingest_jobs.readers.pdf.geometry import PageContent
from ingest_jobs.readers.pdf.links import Links

_OCR_DPI = 250
_MOST_OCR_PIXELS = 25_000_000
_MOST_STAMPED_WORDS = 12  # A scanner or a signing service adds a line of real text to a scan.
_FEWEST_OUTLINES = 100  # Letters that were turned into drawings.


def read(data: bytes) -> Reading:
    scans: list[int] = []
    links = Links()
    with _open(data) as document:
        document.init_forms()
        limits.check_count(len(document), limits.MAX_PAGES, "pages")
        texts = layout.to_markdown(_pages(document, links, scans))
        count = len(document)
    parts = tuple(
        Part(links.written(text), f"page {n}", n) for n, text in enumerate(texts, 1) if text
    )
    if scans and not ocr.available():
        if len(scans) == count or not parts:
            raise UnreadableError(f"It is a scan, with no text but in images. {ocr.INSTALL}")
        listed = ", ".join(map(str, scans[:10])) + (" and more" if scans[10:] else "")
        return PartialReading(
            parts, warning=f"Scanned pages were not read: {listed}. {ocr.INSTALL}"
        )
    if scans and not parts:
        raise UnreadableError("It is a scan in which OCR found no text. Add a sharper copy.")
    return Reading(parts)


def _open(data: bytes) -> Any:
    try:
        return PdfDocument(data)
    except PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise UnreadableError(limits.LOCKED) from error
        raise


def _pages(document: Any, links: Links, scans: list[int]) -> Iterator[PageContent]:
    """Also adds the numbers of the scanned pages to `scans`."""
    for number, source in enumerate(document, 1):
        page = extract(source, links)
        if _is_scan(source, page):
            scans.append(number)
            if ocr.available():
                limits.check_count(len(scans), limits.MAX_SCANNED_PAGES, "scanned pages")
                area = max(1.0, math.prod(source.get_size()))
                scale = min(_OCR_DPI / 72, math.sqrt(_MOST_OCR_PIXELS / area))
                seen = ocr.recognise(source.render(scale, grayscale=True).to_pil())
                page = seen if len(seen.words) > len(page.words) or _is_garbled(page) else page
            elif _is_garbled(page):
                page = PageContent([], page.height)
        source.close()
        yield page


def _is_garbled(page: PageContent) -> bool:
    """The font doesn't say which letters its shapes are."""
    return sum("\ufffd" in word.text for word in page.words) * 3 > len(page.words)


def _is_scan(source: Any, page: PageContent) -> bool:
    if len(page.words) > _MOST_STAMPED_WORDS:
        return _is_garbled(page)
    if page.words:
        return _is_garbled(page) or image_share(source) > 0.5
    return image_share(source) > 0.02 or raw.FPDFPage_CountObjects(source) > _FEWEST_OUTLINES
