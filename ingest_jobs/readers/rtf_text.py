"""Gets the text of an RTF file from striprtf, piece by piece with how each piece looks.

striprtf gives the characters alone, deleted and hidden ones too. So each change of look is first
written into the file as a numbered mark, which comes through with the text.
"""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from striprtf import striprtf

from ingest_jobs.readers import markup, runs, symbols
from ingest_jobs.readers.text import decode

_TOKEN = re.compile(r"\\([a-zA-Z]+)(-?\d{1,10})? ?|[{}]|\\'..|\\.|[^\\{}]+", re.DOTALL)
_FONT = re.compile(r"\\f(\d+)(?:\\[a-z]+\d* ?|\{[^{}]*\}|\s)*+([^;{}\\]*)")
_SYMBOL_FIELD = re.compile(r'\s*SYMBOL (\d{1,5}) .*?"(.*?)"')
_MARK = re.compile(r"\x01(\d+)\x02")
_HIDING = frozenset({"v", "strike", "striked", "deleted"})
_UNTOUCHED = 25  # The result of a check box that still shows its default.


class CharacterFormat(NamedTuple):
    font: str = ""
    bold: bool = False
    raised: bool = False
    unseen: frozenset[str] = frozenset()  # The control words that hide it.
    address: str = ""
    is_label: bool = False  # The number or bullet of a list item.
    is_data: bool = False  # A picture, or a field's instruction.
    outline_level: int = 9
    depth: int = 0
    in_table: bool = False
    ends: str = ""  # "par", "cell" or "row", on a piece that only marks such an end.
    edges: tuple[int, ...] = ()  # At a row's end, where each of its cells stops.


def pieces(data: bytes) -> Iterator[tuple[str, CharacterFormat]]:
    # A picture may be stored as raw bytes, which are no text in any encoding.
    source = data.decode("latin-1") if rb"\bin" in data else decode(data)
    source = re.sub("[\0-\2]", " ", source[source.index(r"{\rtf", 0, 100) :])
    library: Any = striprtf  # It has no types.
    marker = _Marker(dict(_FONT.findall(library.font_table_group(source))))
    text = library.rtf_to_text("".join(marker.marked(source)), errors="replace")
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    looks = list(marker.numbers)
    found = ["0", *_MARK.split(text)]
    return ((piece, looks[int(n)]) for n, piece in zip(found[::2], found[1::2], strict=True))


class _Marker:
    def __init__(self, fonts: dict[str, str]) -> None:
        self.numbers = {CharacterFormat(): 0}
        self._fonts = fonts
        self._instruction = ""  # Of the latest field.
        self._values: dict[str, int] = {}  # The latest settings of a check box.
        self._edges: list[int] = []

    def marked(self, source: str) -> Iterator[str]:
        groups, at = [CharacterFormat()], 0
        while token := _TOKEN.match(source, at):
            at, before = token.end(), groups[-1]
            word = "par" if token[0] in ("\\\n", "\\\r") else token[1]
            if word == "bin":
                at += max(0, int(token[2] or 0))
            elif word in ("par", "sect", "page", "nestcell", "cell", "row"):
                end = word if word in ("cell", "row") else "par"
                edges = tuple(self._edges) if word == "row" else ()
                yield self._mark(before._replace(ends=end, edges=edges)) + self._mark(before)
            elif word:
                groups[-1] = self._changed(before, word, int(token[2] or 1))
                yield "" if word == "pntext" else token[0]  # striprtf would skip the label.
                yield self._shown_for_field() if word == "fldrslt" else ""
            elif token[0] in "{}":
                if token[0] == "{":
                    groups.append(before)
                elif len(groups) > 1:
                    groups.pop()
                yield token[0]
            elif not before.is_data or token[0] == "\\*":
                yield token[0]
            elif len(self._instruction) < 10_000:
                self._instruction += token[0].replace("\\\\", "\\").strip("\r\n")
            if groups[-1] != before:
                yield self._mark(groups[-1])
        if len(groups) > 1:
            raise ValueError("The file ends inside a group.")

    def _mark(self, look: CharacterFormat) -> str:
        return f"{{}}\x01{self.numbers.setdefault(look, len(self.numbers))}\x02"

    def _changed(self, look: CharacterFormat, word: str, number: int) -> CharacterFormat:
        match word:
            case "plain":
                return look._replace(font="", bold=False, raised=False, unseen=frozenset())
            case "pard":
                return look._replace(outline_level=9, depth=0, in_table=False)
            case "f":
                return look._replace(font=self._fonts.get(str(number), ""))
            case "b":
                return look._replace(bold=number != 0)
            case "super" | "sub" | "nosupersub":
                return look._replace(raised=word == "super" and number != 0)
            case "listtext" | "pntext":
                return look._replace(is_label=True)
            case "pict" | "objdata" | "fldinst":
                return look._replace(is_data=True)
            case "fldrslt":
                return look._replace(address=runs.field_address(self._instruction))
            case "outlinelevel":
                return look._replace(outline_level=number)
            case "ilvl":
                return look._replace(depth=number)
            case "intbl":
                return look._replace(in_table=True)
            case "field":
                self._instruction, self._values = "", {}
            case "ffres" | "ffdefres":
                self._values[word] = number
            case "trowd":
                self._edges = []
            case "cellx":
                self._edges.append(number)
            case _ if word in _HIDING:
                return look._replace(
                    unseen=look.unseen | {word} if number else look.unseen - {word}
                )
        return look

    def _shown_for_field(self) -> str:
        """Check boxes and symbols are fields whose result holds no text."""
        if symbol := _SYMBOL_FIELD.match(self._instruction):
            return symbols.inserted(int(symbol[1]), symbol[2])
        if "FORMCHECKBOX" not in self._instruction:
            return ""
        result = self._values.get("ffres", _UNTOUCHED)
        ticked = self._values.get("ffdefres") if result == _UNTOUCHED else result
        return markup.TICKED if ticked else markup.UNTICKED
