"""Reads the fields of a Word paragraph: links, check boxes and drop-down lists."""

from lxml.etree import _Element as Element

from ingest_jobs.readers import markup, runs
from ingest_jobs.readers.office.word_styles import W, is_on, value

TAGS = (f"{W}fldChar", f"{W}instrText")


class Fields:
    """Follows the marks that open and close fields. They stand in runs of their own."""

    def __init__(self) -> None:
        self._instructions: list[str] = []  # Of each field that is open.

    @property
    def address(self) -> str:
        """Where the text at this point links to."""
        return next(filter(None, map(runs.field_address, self._instructions)), "")

    def follow(self, mark: Element) -> None:
        kind = mark.get(f"{W}fldCharType")
        if kind == "begin":
            self._instructions.append("")
        elif kind == "end":
            del self._instructions[-1:]
        elif self._instructions:
            self._instructions[-1] += mark.text or ""


def form_value(mark: Element) -> str:
    """What a check box or a drop-down list shows. Word stores it as a setting, not as text."""
    if (box := mark.find(f"{W}ffData/{W}checkBox")) is not None:
        ticked = is_on(value(box, "checked") or value(box, "default"))
        return markup.TICKED if ticked else markup.UNTICKED
    if (menu := mark.find(f"{W}ffData/{W}ddList")) is not None:
        chosen = int(value(menu, "result") or value(menu, "default") or 0)
        entries = menu.findall(f"{W}listEntry")[chosen : chosen + 1]
        return "".join(entry.get(f"{W}val", "") for entry in entries)
    return ""
