"""Notice when another document gives a different value, and show both."""

from dataclasses import replace

from core.draft import Brief, Draft, Evidence, Hit, Line
from core.models.local import Embedder
from core.question.query import Form, Query
from core.search.retrieve import head
from core.text.facts import links, quantities
from core.text.layout import units
from core.text.words import stems

_ALIKE = 0.6  # The cosine from which two sentences are taken to state the same thing.
_RELEVANT = -2.0  # The reranker's logit.
_NOTICE = "These documents give different values. Check which one applies to you."


def with_conflicts(query: Query, brief: Brief, draft: Draft, embedder: Embedder) -> Draft:
    if not draft.lines or brief.sides or query.form is Form.STEPS:
        return draft
    cited = {evidence.passage.origin for line in draft.lines for evidence in line.evidence}
    others = [
        h for h in brief.hits if h.passage.origin not in cited and h.score > _RELEVANT and not h.via
    ]
    line = next((line for line in draft.lines if line.emphasis), draft.lines[0])
    if not others or not line.evidence:
        return draft
    stated, first = _key_sentence(query, line), line.evidence[0].passage
    ours = _values(stated, query)
    floor = query.coverage(head(Hit(first, 0.0)) + stated) - 0.1
    rivals = [
        Evidence(hit.passage, unit.text)
        for hit in others
        for unit in units(hit.passage.chunk.text)
        if _differ(ours, _values(unit.text, query))
        and query.coverage(head(hit) + unit.text) >= floor
    ]
    if not rivals:
        return draft
    vectors = embedder.embed([stated, *(rival.quote for rival in rivals)])
    likeness = vectors[1:] @ vectors[0]
    if likeness.max() < _ALIKE:
        return draft
    rival = rivals[int(likeness.argmax())]
    added = Line(rival.quote, (rival,), rival.passage.chunk.path)
    newer = bool(first.date and rival.passage.date and rival.passage.date > first.date)
    lines = (added, *draft.lines) if newer else (*draft.lines, added)
    return replace(draft, lines=tuple(map(_even, lines)), notices=(*draft.notices, _NOTICE))


def _key_sentence(query: Query, line: Line) -> str:
    found = units(line.text)
    if line.emphasis:
        return next(unit.text for unit in found if unit.end > line.emphasis[0])
    return max((unit.text for unit in found), key=query.coverage)


def _values(text: str, query: Query) -> dict[str, set[str]]:
    """What a sentence states and the question doesn't, by unit."""
    given = {quantity.value for quantity in quantities(query.own)}
    found = {"link": {link for link in links(text) if not stems(link) <= stems(query.own)}}
    for quantity in quantities(text):
        if quantity.value not in given and (quantity.unit or query.form is Form.AMOUNT):
            found.setdefault(quantity.unit, set()).add(quantity.value)
    return {unit: values for unit, values in found.items() if values}


def _differ(ours: dict[str, set[str]], theirs: dict[str, set[str]]) -> bool:
    shared = ours.keys() & theirs.keys()
    shared = shared - {""} or shared  # A bare number counts only where there is nothing else.
    return any(ours[unit].isdisjoint(theirs[unit]) for unit in shared)


def _even(line: Line) -> Line:
    """Dated, and with no bold that would favour one value."""
    date = line.evidence[0].passage.date if line.evidence else None
    heading = f"{line.heading} ({date})" if date and line.heading else line.heading
    return replace(line, heading=heading, emphasis=None)
