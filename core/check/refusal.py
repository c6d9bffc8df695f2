"""Say truly why a question was refused, and choose the sections that came closest."""

from collections.abc import Sequence

from core.check.checked import Checked
from core.documents import Passage
from core.question.query import Query
from core.search.brief import Brief
from core.search.candidates import is_superseded
from core.search.hits import context_prefix
from core.search.retrieve import Retriever
from core.search.sections import joined, section_around
from core.text.facts import identifiers, mentions, years
from core.text.terms import fold

NOTHING_NEAR = "No synced document that this reply may draw on comes near the question."

_UNCLEAR = "The closest sections are related, but don't clearly answer the question."
_CLOSEST = 3
_ANY_SECTION = 200  # Chunks on each side.
_RARE = 0.55
_WORDS_NAMED = 2


def closest_passages(brief: Brief, retriever: Retriever) -> list[Passage]:
    """The best passage of each of the best documents."""
    near = retriever.models.calibration.cutoffs.near
    best: dict[tuple[str, str], Passage] = {}
    for hit in brief.hits:
        if hit.similarity >= near:
            best.setdefault(hit.passage.origin, hit.passage)
    return list(best.values())[:_CLOSEST]


def refusal_reason(
    brief: Brief, checked: Checked, closest: Sequence[Passage], retriever: Retriever
) -> str:
    if not closest:
        return NOTHING_NEAR
    if checked.lacking and not checked.lines:
        return f"The closest sections don't cover this: {checked.lacking}."
    if checked.claims and not (checked.lines and checked.support.weakest == "relevance"):
        return checked.problem
    if is_superseded(brief.query, brief.hits[0]):
        return "The closest page is marked as superseded, and nothing current clearly answers."
    if brief.reading and (words := _unmentioned(brief.query, closest, retriever)):
        quoted = " or ".join(f"“{word}”" for word in words[:_WORDS_NAMED])
        return f"The closest sections don't mention {quoted}."
    return _UNCLEAR


def _unmentioned(query: Query, closest: Sequence[Passage], retriever: Retriever) -> list[str]:
    """Exact things, or else rare words, that are asked for and that no linked section holds."""
    runs = [(section_around(retriever.library, each, _ANY_SECTION), each) for each in closest]
    text = "\n".join(context_prefix(each) + joined(run, each)[0] for run, each in runs)
    missing, folded = query.missing(text), fold(text)
    exact = [*identifiers(query.text), *sorted(years(query.text))]
    rare = [word for word in missing if missing[word] >= _RARE and word in query.asking_clause]
    rare.sort(key=lambda word: -missing[word])
    absent = [name for name in exact if not mentions(text, name)] or rare
    return [word for word in absent if fold(word) not in folded]  # "FY2024" does mention 2024.
