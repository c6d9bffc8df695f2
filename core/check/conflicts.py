"""Notice when another document gives a different value for what an answer states."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from core.draft import Line
from core.models.local import Models
from core.question.query import Form, Query
from core.search.candidates import eligible_units
from core.search.hits import Evidence, Hit, context_prefix
from core.text.facts import links, quantities
from core.text.layout import units
from core.text.words import stems

_HITS_COMPARED = 6

Values = dict[str, set[str]]


@dataclass(frozen=True)
class Conflict:
    hit: Hit
    quote: str
    is_newer: bool

    def shown_with(self, lines: Sequence[Line]) -> tuple[Line, ...]:
        """Both values, dated, the newest first."""
        added = Line(
            self.quote, (Evidence(self.hit.passage, self.quote),), self.hit.passage.chunk.lead
        )
        return tuple(map(_dated, (added, *lines) if self.is_newer else (*lines, added)))


def find_conflict(
    query: Query, lines: Sequence[Line], hits: Sequence[Hit], models: Models
) -> Conflict | None:
    """A newer page often amends a rule in other words, so it need not be as alike."""
    if query.form is Form.STEPS:
        return None
    line = next((line for line in lines if line.emphasis), lines[0])
    cited = {evidence.passage.origin for each in lines for evidence in each.evidence}
    stated, source = _key_sentence(query, line), line.evidence[0].passage
    ours, cutoffs = _values(stated, query), models.calibration.cutoffs
    least_coverage = query.coverage(context_prefix(source) + stated) - 0.1
    rivals = []
    for hit in hits[:_HITS_COMPARED]:
        if hit.passage.origin in cited or hit.via or hit.similarity < cutoffs.near:
            continue
        is_newer = bool(hit.passage.date and hit.passage.date > (source.date or hit.passage.date))
        rivals += [
            (hit, unit.text, is_newer)
            for unit in eligible_units(query, hit)
            if _differ(ours, _values(unit.text, query), is_newer)
            and (is_newer or query.coverage(hit.prefix + unit.text) >= least_coverage)
        ]
    if not rivals:
        return None
    vectors = models.sentence_embedder.embed([stated, *(quote for _, quote, _ in rivals)])
    cosines = (vectors[1:] @ vectors[0]).tolist()
    for cosine, (hit, quote, is_newer) in sorted(
        zip(cosines, rivals, strict=True), key=lambda p: -p[0]
    ):
        if cosine >= (cutoffs.same_subject if is_newer else cutoffs.same_statement):
            return Conflict(hit, quote, is_newer)
    return None


def _key_sentence(query: Query, line: Line) -> str:
    found = units(line.text)
    if line.emphasis:
        return next(unit.text for unit in found if unit.end > line.emphasis[0])
    return max((unit.text for unit in found), key=query.coverage)


def _values(text: str, query: Query) -> Values:
    """What a sentence states and the question doesn't, by unit."""
    given = {quantity.value for quantity in quantities(query.text)}
    found = {"link": {link for link in links(text) if not stems(link) <= stems(query.text)}}
    for quantity in quantities(text):
        if quantity.value not in given and (quantity.unit or query.form is Form.AMOUNT):
            found.setdefault(quantity.unit, set()).add(quantity.value)
    return {unit: values for unit, values in found.items() if values}


def _differ(ours: Values, theirs: Values, is_newer: bool) -> bool:
    """An amendment may repeat the old value: "from 45 days to 14 days"."""
    shared = ours.keys() & theirs.keys()
    shared = shared - {""} or shared  # A bare number counts only where there is nothing else.
    if is_newer:
        return any(theirs[unit] - ours[unit] for unit in shared)
    return any(ours[unit].isdisjoint(theirs[unit]) for unit in shared)


def _dated(line: Line) -> Line:
    """Under its whole path and its date, and with no bold that would favour one value."""
    passage = line.evidence[0].passage
    path = passage.chunk.path
    leads = [part for part in line.heading.split(" > ") if part not in path]
    heading = " > ".join([path + (f" ({passage.date})" if passage.date else ""), *leads])
    return replace(line, heading=heading, emphasis=None)
