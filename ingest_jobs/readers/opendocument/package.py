"""Opens an OpenDocument file, and works out what its styles mean."""

import zipfile
from typing import IO

from lxml import etree
from lxml.etree import _Element as Element

from core.errors import UnreadableError
from ingest_jobs.readers import limits
from ingest_jobs.readers.office import archive, charts

OFFICE, TEXT, TABLE, STYLE, DRAW, FORM, PRESENTATION, SVG = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}"
    for name in (
        *("office", "text", "table", "style", "drawing", "form", "presentation", "svg-compatible"),
    )
)
_MANIFEST = "META-INF/manifest.xml"
_DEEPEST_STYLE = 20  # Styles can be based on each other in a ring.

Look = dict[str, str]  # A style's settings, by their names without a namespace.


class StyleSheet:
    def __init__(self) -> None:
        self._elements: dict[str | None, Element] = {}
        self._looks: dict[str | None, Look] = {None: {}}
        self.lists: dict[str | None, Element] = {}

    def add(self, container: Element | None) -> None:
        """`container` holds a file's named styles, or its automatic ones."""
        for each in (
            () if container is None else container.iter(f"{STYLE}style", f"{TEXT}list-style")
        ):
            known = self._elements if each.tag == f"{STYLE}style" else self.lists
            known[each.get(f"{STYLE}name", "")] = each

    def look(self, name: str | None, depth: int = 0) -> Look:
        if name not in self._looks and name in self._elements and depth < _DEEPEST_STYLE:
            style = self._elements[name]
            own = {
                etree.QName(key).localname: str(setting)
                for properties in style.iterchildren(f"{STYLE}*")
                for key, setting in properties.items()
            }
            if line := own.get("text-line-through-style") or own.get("text-line-through-type"):
                own["line-through"] = line
            inherited = self.look(style.get(f"{STYLE}parent-style-name"), depth + 1)
            self._looks[name] = inherited | own | ({"title": "true"} if name == "Title" else {})
        return self._looks.get(name, {})


def open_content(data: bytes) -> tuple[IO[bytes], StyleSheet]:
    """The document's XML, and its named styles."""
    package = zipfile.ZipFile(archive.checked(data))
    names = package.namelist()
    if _MANIFEST in names and b"encryption-data" in package.read(_MANIFEST):
        raise UnreadableError(limits.LOCKED)
    styles = StyleSheet()
    if "styles.xml" in names:
        styles.add(charts.parse(package.read("styles.xml")).find(f"{OFFICE}styles"))
    return package.open("content.xml"), styles


def body(data: bytes, kind: str) -> tuple[Element, StyleSheet]:
    """The body of a "text" or a "presentation", and all its styles."""
    content, styles = open_content(data)
    root = charts.parse(content.read())
    styles.add(root.find(f"{OFFICE}automatic-styles"))
    [found] = root.findall(f"{OFFICE}body/{OFFICE}{kind}")
    return found, styles


def count(element: Element, attribute: str, most: int) -> int:
    """How often something is repeated, or how far it spans."""
    return max(1, min(int(element.get(attribute, "1")), most))
