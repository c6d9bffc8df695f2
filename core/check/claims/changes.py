"""Find a link, number, unit, name or piece of code that a claim has and its evidence has not."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from core.check.claims.evidence import Excerpt, Excerpts
from core.text import facts
from core.text.english.drafts import CLAUSE_JOINT
from core.text.layout import CELL_BREAK
from core.text.terms import fold, roots, terms
from core.text.words import is_function_word, stem, stems

_CLAUSE_BREAK = re.compile(f"{re.escape(CELL_BREAK)}|{CLAUSE_JOINT.pattern}")
_ALPHANUMERIC = re.compile(r"[^\W_]+")
_NEAREST = 6  # Excerpts in which a number's rivals are looked for.
_NEAR_COPY = 0.75
_NEIGHBOURS = re.compile(r"\b([^\W\d]+) (?=([^\W\d]+)\b)")


@dataclass(frozen=True)
class Known:
    """The exact things in the passages that a claim cites."""

    text: str

    @cached_property
    def folded(self) -> str:
        return fold(self.text)

    @cached_property
    def roots(self) -> set[str]:
        return roots(stems(self.text))

    @cached_property
    def links(self) -> set[str]:
        return facts.links(self.text)

    @cached_property
    def units(self) -> dict[str, set[str]]:
        """Each number's units."""
        found: dict[str, set[str]] = {}
        for quantity in facts.quantities(self.text):
            found.setdefault(quantity.value, set()).add(quantity.unit)
        return found

    @cached_property
    def words(self) -> set[str]:
        return {word.removesuffix("s") for word in _ALPHANUMERIC.findall(self.folded)}


def new_links(claim: str, known: Known) -> list[str]:
    def is_known(link: str) -> bool:  # A site's bare name is backed by any address on that site.
        return link in known.links or any(other.startswith(f"{link}/") for other in known.links)

    return sorted(link for link in facts.links(claim) if not is_known(link))


def new_numbers(claim: str, known: Known) -> list[facts.Quantity]:
    return [quantity for quantity in _counted(claim) if quantity.value not in known.units]


def changed_units(claim: str, known: Known, premise: str) -> list[str]:
    changed = [
        f"{quantity.value} {quantity.unit}"
        for quantity in _counted(claim)
        if quantity.unit and not known.units.get(quantity.value, {""}) & {quantity.unit, ""}
    ]
    if theirs := facts.rates(premise):
        ours = sorted(facts.rates(claim) - theirs)
        changed += [f"per {period}" for period in ours if stem(period) not in stems(premise)]
    return changed


def new_names(claim: str, known: Known) -> list[str]:
    def is_known(name: str) -> bool:
        parts = _ALPHANUMERIC.findall(fold(name))
        if facts.is_coined(name):
            spelling = "[-_ ]?".join(parts).removesuffix("s")
            return bool(re.search(rf"(?<![^\W\d]){spelling}s?(?![^\W_])", known.folded))
        return all(part.removesuffix("s") in known.words for part in parts)

    return [name for name in facts.names(claim) if not is_known(name)]


def new_code(claim: str, known: Known) -> list[str]:
    def is_known(word: str) -> bool:
        return bool(re.search(rf"(?<!\w){re.escape(fold(word))}(?!\w)", known.folded))

    words = (word.strip("\"'\\,;()[]{}") for word in facts.code_words(claim))
    return [word for word in words if word and not is_known(word)]


def admissible(claim: str, ranked: Sequence[Excerpt]) -> Sequence[Excerpt]:
    """A figure is judged in its own passage, and by others only where a name leads to them.

    Shown "Our target is 95% tagged" beside any sentence on savings, the entailment model agrees
    that the savings target is 95%.
    """
    values = {quantity.value for quantity in _counted(claim)}
    if not values or _CLAUSE_BREAK.search(claim):
        return ranked
    holders = [e for e in ranked[:_NEAREST] if values & {q.value for q in facts.quantities(e.text)}]
    if not holders:
        return ranked
    homes, bridges = {holder.context for holder in holders}, holders[0].stems - terms(claim)
    return [
        excerpt
        for excerpt in ranked
        if excerpt.context in homes or bridges & terms(" ".join(facts.names(excerpt.text)))
    ]


def misplaced_numbers(
    claim: str, asked: frozenset[str], ranked: Sequence[Excerpt], excerpts: Excerpts
) -> list[str]:
    """Numbers that the evidence has, but a rival of which fits the claim's words better."""
    places = [
        (quantity, _subject(clause), excerpts.reach(excerpt))
        for excerpt in ranked[:_NEAREST]
        for clause in _CLAUSE_BREAK.split(excerpt.text)
        for quantity in facts.quantities(clause)
    ]
    misplaced = []
    for clause in _CLAUSE_BREAK.split(claim):
        about = _subject(clause) or _subject(claim) or asked
        for quantity in _counted(clause):
            if facts.years(quantity.written) and not quantity.unit:
                continue  # A table's rows often share their year.
            own, rivals = [], []
            for found, beside, around in places:
                # A word in the number's own clause counts for more than one in its sentence.
                fit = {(term, 1) for term in about & around} | {
                    (term, 2) for term in about & beside
                }
                if found.value == quantity.value:
                    own.append(fit)
                elif found.unit == quantity.unit:
                    rivals.append(fit)
            if all(any(fit < rival for rival in rivals) for fit in own or [set()]):
                misplaced.append(quantity.written)
    return misplaced


def swapped_qualifiers(claim: str, ranked: Sequence[Excerpt], excerpts: Excerpts) -> list[str]:
    """A claim repeats what is said of "spot instances", of the evidence's "reserved instances"."""
    said, closest = terms(claim), excerpts.reach(ranked[0])
    if len(said & closest) < _NEAR_COPY * len(said):
        return []
    elsewhere = {pair for excerpt in ranked[1:_NEAREST] for pair in _qualified(excerpt.text)}
    taken = {head for word, head in _qualified(ranked[0].text) if word not in said}
    return [
        written
        for (word, head), written in _qualified(claim).items()
        if word not in closest and head in taken and (word, head) in elsewhere
    ]


def _qualified(text: str) -> dict[tuple[str, str], str]:
    """The stems of each two content words that stand side by side."""
    return {
        (stem(first), stem(second)): f"{first} {second}"
        for first, second in _NEIGHBOURS.findall(text)
        if not is_function_word(first) and not is_function_word(second)
    }


def _counted(claim: str) -> list[facts.Quantity]:
    """Without "one", which is mostly a pronoun."""
    return [found for found in facts.quantities(claim) if found.unit or found.written != "one"]


def _subject(clause: str) -> frozenset[str]:
    counted = " ".join(f"{found.written} {found.unit}" for found in facts.quantities(clause))
    return terms(clause) - terms(counted)
