"""Reads a Jupyter notebook: its prose, code and saved output, without the cells that it hides."""

import json
from collections.abc import Iterator
from typing import Any

from core.documents import Reading
from ingest_jobs.readers import html, markdown, markup
from ingest_jobs.readers.text import decode, without_controls


def read(data: bytes) -> Reading:
    cells = json.loads(decode(data))["cells"]
    return markdown.read(
        markup.join(block for c in cells for block in _cell(c)).encode("utf-8-sig")
    )


def _cell(cell: dict[str, Any]) -> Iterator[str]:
    source = "".join(cell["source"])
    if not _hides(cell, "source_hidden", "input"):
        yield _code(source) if cell["cell_type"] == "code" else source.strip()
    if not _hides(cell, "outputs_hidden", "output"):
        yield from map(_output, cell.get("outputs", ()))


def _hides(cell: dict[str, Any], setting: str, side: str) -> bool:
    """Jupyter collapses a cell by a setting, and the tools that publish notebooks go by tags."""
    metadata = cell.get("metadata", {})
    tags = {tag.replace("_", "-") for tag in metadata.get("tags", ())}
    removed = tags & {"remove-cell", f"remove-{side}"}
    return bool(removed or metadata.get("jupyter", {}).get(setting))


def _output(output: dict[str, Any]) -> str:
    """The richest form that is text. Errors, warnings and pictures give nothing."""
    forms = output.get("data", {})
    if "text/markdown" in forms:
        return "".join(forms["text/markdown"])
    if "text/html" in forms:
        return html.read_fragment("".join(forms["text/html"]))
    if output.get("name") == "stderr" or any(kind.startswith("image/") for kind in forms):
        return ""
    return _code("".join(forms.get("text/plain") or output.get("text", "")))


def _code(text: str) -> str:
    return markup.fence(without_controls(text).strip("\n")) if text.strip() else ""
