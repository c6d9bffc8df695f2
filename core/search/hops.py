"""Follow a name in the best evidence to a second passage, for a question that takes two steps."""

import re
from collections.abc import Iterator, Sequence

from core.documents import Passage
from core.question.query import Query
from core.search.hits import Bridge, Evidence, Hit
from core.search.retrieve import Retriever
from core.text.english.questions import DESCRIBES_ITS_SUBJECT
from core.text.english.words import AROUND_A_NAME, PROPER_NAME
from core.text.facts import mentions
from core.text.layout import units
from core.text.words import content_words

_FIRST_HOPS = 2
_NAMES = 5
_TRIED = 4
_KEPT = 2
_OPENING = 60  # A name this early in a passage is its subject.


def second_hops(query: Query, hits: Sequence[Hit], retriever: Retriever) -> list[Hit]:
    """The best passages about a name in the first hits, each ranked as read after its bridge."""
    if not DESCRIBES_ITS_SUBJECT.search(query.asking_clause):
        return []
    found: list[tuple[Passage, Bridge, float]] = []
    for hit in hits[:_FIRST_HOPS]:
        lacking = query.missing(hit.passage.chunk.searchable)
        for bridge in _bridges(query, hit.passage):
            wanted = " ".join([bridge.name, *lacking])
            for passage in retriever.by_keyword(wanted, 4):
                if passage != hit.passage and _is_about(passage, bridge.name):
                    found.append(
                        (passage, bridge, query.coverage(passage.chunk.searchable, lacking))
                    )
    best = sorted(found, key=lambda hop: -hop[2])[:_TRIED]
    hops = retriever.rank(query, [hop[0] for hop in best], [hop[1] for hop in best])
    return hops[:_KEPT]


def _bridges(query: Query, passage: Passage) -> Iterator[Bridge]:
    """The names that the question lacks, from the sentences that match it best."""
    chunk = passage.chunk
    seen: set[str] = set()
    for unit in sorted(units(chunk.text), key=lambda unit: -query.coverage(unit.text))[:3]:
        for found in PROPER_NAME.findall(unit.text):
            name = AROUND_A_NAME.sub("", found)
            known = mentions(f"{query.without_context} {chunk.title}", name) or name in seen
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
