"""Quote a candidate from its whole section, so that a list cut across chunks is whole again."""

from collections.abc import Sequence
from dataclasses import dataclass

from core.documents import Passage
from core.question.query import Form
from core.search.library import Library
from core.text.layout import MARKER, is_row
from core.write.extractive.candidates import Candidate
from core.write.extractive.quote import Section

_REACH = {Form.STEPS: 8}  # Chunks on each side; one for any other form.


@dataclass(frozen=True)
class Excerpt:
    candidate: Candidate
    text: str
    lead_in: str
    start: int  # Of the text, counted in the candidate's passage; negative in the one before.
    chance: float  # That of all the units inside it.

    @property
    def heading(self) -> str:
        return " > ".join(filter(None, (self.candidate.hit.passage.chunk.path, self.lead_in)))

    def holds(self, other: Candidate) -> bool:
        same = other.hit == self.candidate.hit
        return same and self.start <= other.unit.start < self.start + len(self.text)


def excerpts(found: Sequence[Candidate], form: Form, library: Library, most: int) -> list[Excerpt]:
    """Quotes around the likeliest candidates, none inside an earlier one."""
    taken: list[Excerpt] = []
    for candidate in found:
        if len(taken) < most and not any(excerpt.holds(candidate) for excerpt in taken):
            taken.append(excerpt_of(candidate, found, form, library))
    return taken


def excerpt_of(
    chosen: Candidate, found: Sequence[Candidate], form: Form, library: Library
) -> Excerpt:
    passage, reach = chosen.hit.passage, _REACH.get(form, 1)
    text, offset = _joined(library.around(passage, reach, reach), passage)
    section = Section(text)
    chances = {c.unit.start + offset: c.chance for c in found if c.hit == chosen.hit}
    promise = {
        at: chances[unit.start] for at, unit in enumerate(section.units) if unit.start in chances
    }
    at = next(at for at, unit in enumerate(section.units) if unit.end > chosen.unit.start + offset)
    quote = section.quote(at, promise, form)
    chance = sum(chance for start, chance in chances.items() if quote.start <= start < quote.end)
    lead_in, carried = quote.lead_in, passage.chunk.lead
    if chosen.unit.kind in ("row", "item") and carried not in text:  # It is beyond reach.
        lead_in = " > ".join(filter(None, (carried, lead_in)))
    return Excerpt(chosen, text[quote.start : quote.end], lead_in, quote.start - offset, chance)


def _joined(near: Sequence[Passage], passage: Passage) -> tuple[str, int]:
    """The text of the passage's section, and where the passage starts in it."""
    text, offset = "", -1
    for other in near:
        if other.chunk.headings != passage.chunk.headings:
            if offset >= 0:
                break
            text = ""
            continue
        text += _gap(text.rpartition("\n")[2], other.chunk.text) if text else ""
        offset = len(text) if other.id == passage.id else offset
        text += other.chunk.text
    return text, offset


def _gap(last_line: str, text: str) -> str:
    """A list or a table goes on in the next line; anything else is a new block."""
    first_line = text.partition("\n")[0]
    listed = all(MARKER.match(line) or line.startswith("  ") for line in (last_line, first_line))
    tabled = is_row(last_line) and is_row(first_line)
    return "\n" if (listed and not first_line.startswith("1. ")) or tabled else "\n\n"
