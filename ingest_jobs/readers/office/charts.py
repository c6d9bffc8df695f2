"""Reads a chart from any Office file as its title and a table of the values that it plots."""

import re

from lxml import etree

from ingest_jobs.readers import markup, tables
from ingest_jobs.readers.office.number_formats import show

RELATION = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}"
_PARSER = etree.XMLParser(resolve_entities=False)


def parse(xml: bytes) -> etree._Element:
    return etree.fromstring(xml, _PARSER)


def chart(xml: bytes) -> str:
    root = parse(xml)
    plots = (etree.QName(plot).localname for plot in root.iterfind(".//{*}plotArea/{*}*"))
    kind = next((re.sub(r"(3D)?Chart$", "", name) for name in plots if name.endswith("Chart")), "")
    title = "".join(text.text or "" for text in root.iterfind("{*}chart/{*}title//{*}t"))
    caption = f"{kind} chart".strip().capitalize() + (f": {title}" if title else "")
    header, columns = [""], []
    categories: dict[int, str] = {}
    for series in root.iter("{*}ser"):
        header.append(tables.cell(" ".join(v.text or "" for v in series.iterfind("{*}tx//{*}v"))))
        categories |= _points(series, "cat") or _points(series, "xVal")
        columns.append(_points(series, "val") or _points(series, "yVal"))
    indexes = sorted({index for column in columns for index in column})
    rows = [[points.get(index, "") for points in (categories, *columns)] for index in indexes]
    return markup.join([markup.paragraph(caption), markup.table([header, *rows]) if rows else ""])


def diagram(xml: bytes) -> str:
    """The labels of a SmartArt diagram, as a list."""
    labels = ("".join(t.text or "" for t in p.iter("{*}t")) for p in parse(xml).iter("{*}p"))
    return "\n".join(f"- {markup.paragraph(label)}" for label in labels if label.strip())


def _points(series: etree._Element, axis: str) -> dict[int, str]:
    code = series.findtext(f"{{*}}{axis}//{{*}}formatCode")
    points: dict[int, str] = {}
    for point in series.iterfind(f"{{*}}{axis}//{{*}}pt"):
        text = point.findtext("{*}v") or ""
        if code and re.fullmatch(r"-?\d+\.?\d*(?:[eE][-+]?\d+)?", text):
            text = show(float(text), code)
        points.setdefault(int(point.get("idx", "0")), tables.cell(text))
    return points
