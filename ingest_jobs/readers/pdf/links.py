"""Carries links through the layout of a PDF, which knows only plain words.

Each linked word gets a private-use character that stands for its address. It goes inside the word,
since the layout reads meaning from how a line starts and ends.
"""

import re

from ingest_jobs.readers import markup
from ingest_jobs.readers.pdf.boxes import Box, BoxIndex
from ingest_jobs.readers.pdf.geometry import TextSpan

_FIRST, _LAST = 0x100000, 0x10FFFD
_TAGS = f"{chr(_FIRST)}-{chr(_LAST)}"
_LINKED_WORDS = re.compile(rf"(?<!\S)[^\s{_TAGS}]*+([{_TAGS}])\S*(?: [^\s{_TAGS}]*+\1\S*)*")
_LABEL = re.compile(r"(\(*)(.*?)((?<!\\)[.,;:!?)]*)")


def untagged(text: str) -> str:
    return re.sub(f"[{_TAGS}]", "", text)


class Links:
    def __init__(self) -> None:
        self._tags: dict[str, str] = {}  # By address.
        self._addresses: dict[str, str] = {}  # By tag.

    def tag(self, words: list[TextSpan], areas: list[tuple[Box, str]], bounds: Box) -> None:
        index = BoxIndex[str](bounds)
        for box, address in areas:
            tag = self._tags.setdefault(address, chr(min(_FIRST + len(self._tags), _LAST + 1)))
            if ord(tag) <= _LAST:
                self._addresses[tag] = address
                index.add(box, tag)
        for word in words if areas else ():
            for tag in index.at(word.centre)[:1]:
                word.text = re.sub(r"[^\W_]", rf"\g<0>{tag}", word.text, count=1)

    def written(self, markdown: str) -> str:
        """With each run of tagged words as a Markdown link."""
        return _LINKED_WORDS.sub(self._link, markdown) if self._tags else markdown

    def _link(self, words: re.Match[str]) -> str:
        text = untagged(words[0])
        found = _LABEL.fullmatch(text)
        before, label, after = found.groups() if found else ("", text, "")
        return before + markup.link(label, self._addresses.get(words[1], "")) + after
