"""Follow a name in the best evidence to a second passage, for a question that takes two steps."""

import re
from collections.abc import Iterator, Sequence

from core.documents import Passage
from core.draft import Bridge, Evidence, Hit
from core.question.query import Query, mentions
from core.search.retrieve import Retriever
from core.text.layout import units
from core.text.words import content_words

# Such a question describes its subject and doesn't name it: "the team that runs the detector".
_DESCRIBES = re.compile(
    r"\b(?:the|an?|this) (?:[\w'’-]+ ){1,6}?"
    r"(?:that|who|whose|whom|which|(?:of|behind|for) [\"“A-Z]|of the)"
    r"|\w{3,} (?:\S+ ){3,}(?:what|which|who|whom)\b",
)
_NAME = re.compile(r"[A-Z][\w'’&-]*(?: (?:(?:of|the|de|van|von) )?[A-Z][\w'’&-]*)*")
_FIRST_HOPS = 2
_NAMES = 5
_TRIED = 6
_KEPT = 2
_OPENING = 60  # A name this early in a passage is its subject.


def second_hops(query: Query, hits: Sequence[Hit], retriever: Retriever) -> list[Hit]:
    """Passages that, read after their bridge, fit the question better than the bridge's alone."""
    if not _DESCRIBES.search(query.focus[:1].lower() + query.focus[1:]):
        return []
    found: list[tuple[Passage, Bridge, float]] = []
    for hit in hits[:_FIRST_HOPS]:
        lacking = query.missing(hit.passage.chunk.searchable)
        for bridge in _bridges(query, hit.passage):
            wanted = " ".join([bridge.name, *lacking])
            for passage in retriever.library.search(wanted, None, retriever.sources, 4):
                if passage != hit.passage and _is_about(passage, bridge.name):
                    found.append(
                        (passage, bridge, query.coverage(passage.chunk.searchable, lacking))
                    )
    best = sorted(found, key=lambda hop: -hop[2])[:_TRIED]
    hops = retriever.rank(query.text, [hop[0] for hop in best], [hop[1] for hop in best])
    return [hop for hop in hops if hop.score > hits[0].score - 2][:_KEPT]


def _bridges(query: Query, passage: Passage) -> Iterator[Bridge]:
    """The names that the question lacks, from the sentences that match it best."""
    chunk = passage.chunk
    seen: set[str] = set()
    for unit in sorted(units(chunk.text), key=lambda unit: -query.coverage(unit.text))[:3]:
        for found in _NAME.findall(unit.text):
            name = re.sub(r"^(?:The|An?|In) |['’]s$", "", found)
            known = mentions(f"{query.own} {chunk.title}", name) or name in seen
            if content_words(name) and not known and len(seen) < _NAMES:
                seen.add(name)
                yield Bridge(Evidence(passage, unit.text), name)


def _is_about(passage: Passage, name: str) -> bool:
    """By its title, a heading or its opening words, or as a table with a row for it."""
    chunk = passage.chunk
    titles = [re.sub(r" \(.*\)$", "", title).lower() for title in (chunk.title, *chunk.headings)]
    if " " in name and mentions(chunk.text[:_OPENING], name):
        return True
    cell = re.search(rf"(?:^|: ){re.escape(name)}(?: \||$)", chunk.text, re.MULTILINE)
    return name.lower() in titles or bool(cell)
