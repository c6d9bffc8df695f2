"""Reads OpenDocument presentations: each slide that is shown, with its tables and notes."""

import re
from collections.abc import Iterator

from lxml.etree import _Element as Element

from core.documents import Part, Reading
from ingest_jobs.readers import limits, omissions, slide_layout
from ingest_jobs.readers.opendocument import package
from ingest_jobs.readers.opendocument.content import ContentWalker, is_shown
from ingest_jobs.readers.opendocument.package import DRAW, PRESENTATION, SVG, StyleSheet
from ingest_jobs.readers.paragraphs import Paragraph
from ingest_jobs.readers.slide_layout import Shape

_FURNITURE = ("header", "footer", "date-time", "page-number")
_POINTS = {"cm": 72 / 2.54, "mm": 72 / 25.4, "in": 72, "pc": 12, "pt": 1, "px": 0.75}


def read(data: bytes) -> Reading:
    body, styles = package.body(data, "presentation")
    pages = body.findall(f"{DRAW}page")
    limits.check_count(len(pages), limits.MAX_PAGES, "slides")
    shown = {
        number: page
        for number, page in enumerate(pages, 1)
        if styles.look(page.get(f"{DRAW}style-name")).get("visibility") != "hidden"
    }
    return Reading(
        tuple(part for number, page in shown.items() for part in _slide(page, number, styles)),
        left_out=omissions.counted({"hidden slide": len(pages) - len(shown)}),
    )


def _slide(page: Element, number: int, styles: StyleSheet) -> Iterator[Part]:
    shapes = list(_shapes(page, styles))
    title = [content for role, shape in shapes if role == "title" for content in shape.contents]
    notes = [each for sheet in page.iter(f"{PRESENTATION}notes") for each in _shapes(sheet, styles)]
    return slide_layout.parts(
        number,
        " ".join(content.text for content in title if isinstance(content, Paragraph)),
        (shape for role, shape in shapes if role != "title"),
        [content for _, shape in notes for content in shape.contents],
    )


def _shapes(container: Element, styles: StyleSheet) -> Iterator[tuple[str | None, Shape]]:
    """Each shape that is shown, with its role in the slide's layout."""
    for element in filter(is_shown, container.iterchildren(f"{DRAW}*")):
        role = element.get(f"{PRESENTATION}class")
        if element.tag in (f"{DRAW}g", f"{DRAW}a"):
            yield from _shapes(element, styles)
        elif role not in _FURNITURE:
            style = element.get(f"{PRESENTATION}style-name") or element.get(f"{DRAW}style-name")
            contents = list(ContentWalker(styles).contents(element, styles.look(style)))
            lengths = (element.get(SVG + name, "") for name in ("x", "y", "width", "height"))
            yield role, Shape(contents, *map(_points, lengths))


def _points(length: str) -> float:
    found = re.fullmatch(r"(-?[\d.]+)([a-z]{2})", length)
    return float(found[1]) * _POINTS[found[2]] if found else 0.0
