"""Cut a document into chunks: at headings, then blocks, lines, sentences and words."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import groupby

from core.documents import Chunk, Reading
from core.text.layout import FENCE, MARKER, is_row, units
from ingest_jobs.markdown import Heading, blocks

VERSION = 1  # Raise it when the same file would give other chunks.
MAX_CHARACTERS = 1000
_MAX_LEAD = 300
_MAX_HEADING = 150
_SMALLEST = 60  # Stops the search for a fit when the headings alone fill the model's window.


def chunk(reading: Reading, fallback_title: str, fits: Callable[[str], bool]) -> list[Chunk]:
    """`fits` says whether the embedder would see the whole of a text."""
    found = [(part, block) for part in reading.parts for block in blocks(part.markdown)]
    title = reading.title or fallback_title
    opening = found[0][1] if found else None
    if isinstance(opening, Heading) and opening.level == 1 and not reading.title:
        title = opening.text
    title = title[:_MAX_HEADING]

    placed: list[tuple[Chunk, str]] = []
    path: list[Heading] = []
    for at, (part, block) in enumerate(found):
        text = block.text if isinstance(block, Heading) else block
        if isinstance(block, Heading):
            path = [heading for heading in path if heading.level < block.level]
            after = found[at + 1][1] if at + 1 < len(found) else block
            has_body = not isinstance(after, Heading) or after.level > block.level
            if has_body:
                path.append(block)
                if len(text) <= _MAX_HEADING:
                    continue
        headings = tuple(h.text[:_MAX_HEADING] for h in path if h.text[:_MAX_HEADING] != title)
        placed.append((Chunk(title, headings, "", "", part.location, part.page), text))
    return [
        piece
        for place, group in groupby(placed, key=lambda pair: pair[0])
        for piece in _section(place, [text for _, text in group], fits)
    ]


def _section(place: Chunk, texts: list[str], fits: Callable[[str], bool]) -> Iterator[Chunk]:
    """Pack whole blocks. One too big for a chunk is cut, and each piece keeps its lead-in."""

    def holds(candidate: Chunk) -> bool:
        size = len(candidate.lead) + len(candidate.text)
        return size <= MAX_CHARACTERS and fits(candidate.searchable)

    current, previous = place, ""
    for text in texts:
        joined = replace(current, text=f"{current.text}\n\n{text}".lstrip("\n"))
        if holds(joined):
            current = joined
        else:
            if current.text:
                yield current
            *full, current = _cut(replace(place, text=text, lead=_lead_in(previous, text)), holds)
            yield from full
        previous = text
    yield current


def _lead_in(previous: str, block: str) -> str:
    """The sentence that introduces a list, a table or code."""
    before = [unit.text for unit in units(previous)[-1:] if unit.kind == "sentence"]
    first = block.partition("\n")[0]
    structured = first == FENCE or is_row(first) or MARKER.match(first)
    return before[0] if before and structured and len(before[0]) <= _MAX_LEAD else ""


def _cut(whole: Chunk, holds: Callable[[Chunk], bool]) -> list[Chunk]:
    if len(whole.text) <= _SMALLEST or holds(whole):
        return [whole]
    size = min(MAX_CHARACTERS - len(whole.lead), len(whole.text) * 2 // 3)
    pieces = _refenced(_pack(whole.text, max(size, _SMALLEST // 2)))
    return [part for text in pieces for part in _cut(replace(whole, text=text), holds)]


def _pack(text: str, size: int) -> Iterator[str]:
    """Slices of at most `size`, each ending at the strongest break in reach."""
    start = 0
    while len(text) - start > size:
        window = text[start : start + size + 1]
        items = [found.start() for found in re.finditer(r"\n(?=\S)", window)]
        sentences = [unit.end for unit in units(window)[:-1]]
        breaks = (items, [window.rfind("\n")], sentences, [window.rfind(" ")])
        end = next((at[-1] for at in breaks if at and at[-1] > size // 8), size)
        yield text[start : start + end]
        start += end + (window[end] in " \n")
    yield text[start:]


def _refenced(pieces: Iterable[str]) -> Iterator[str]:
    """Close a code block that a cut fell in, and open it again in the next piece."""
    inside = False
    for piece in pieces:
        piece = f"{FENCE}\n{piece}" if inside else piece
        inside = sum(line.strip() == FENCE for line in piece.split("\n")) % 2 == 1
        piece = f"{piece}\n{FENCE}" if inside else piece
        if piece.replace(FENCE, "").strip():
            yield piece
