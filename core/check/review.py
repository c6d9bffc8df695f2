"""Turn what a model wrote into a draft that holds only the claims which the evidence backs."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from core.check.claims.checker import ClaimChecker, Finding
from core.check.claims.evidence import LEANS_BACK, Context
from core.check.claims.split import Piece, is_short, split
from core.check.screening import broken_rule
from core.documents import Passage
from core.draft import OFF_TOPIC, Brief, Draft, Evidence, Line
from core.text.layout import units
from core.text.terms import substance
from core.write.extractive.quote import EXCEPTION

NOTHING_RELEVANT = "No passage is about this question."

_NUMBERED = re.compile(r" *\d")


def off_topic(writer: str, brief: Brief) -> Draft | None:
    """The draft to hand back, without calling any model, when nothing relevant was found."""
    if any(hit.score > OFF_TOPIC for hit in brief.hits):
        return None
    return Draft(writer, problem=NOTHING_RELEVANT)


class Reviewer:
    def __init__(self, checker: ClaimChecker) -> None:
        self._checker = checker

    def review(self, writer: str, raw: str, brief: Brief, passages: Sequence[Passage]) -> Draft:
        """`passages` are numbered as the model saw them."""
        draft = Draft(writer, raw=raw)
        pieces = split(raw, [passage.chunk.searchable for passage in passages])
        if any(piece.role == "no answer" for piece in pieces):
            return replace(draft, problem="The model found no answer in the passages.")
        said = " ".join(piece.text for piece in pieces if piece.role in ("claim", "verdict"))
        if problem := broken_rule(said, brief, passages):
            return replace(draft, problem=problem)

        findings = self._check(brief.standalone, _without_scraps(pieces), passages)
        least = min((finding.claim.support for finding in findings), default=0.0)
        draft = replace(draft, claims=tuple(each.claim for each in findings), claim_support=least)
        kept = list(_standing(findings))
        if problem := _loss(findings, kept):
            return replace(draft, problem=problem)
        lines = _lines(kept, passages)
        if len(kept) == 1 and kept[0].piece.is_fragment:
            lines = [_in_its_sentence(lines[0])]
        dropped = len(findings) - len(kept)
        note = f"Left out for lack of support: {dropped} of {len(findings)} claims."
        return replace(
            draft,
            lines=_with_headings([*lines, *_exceptions(lines)]),
            claim_support=min(finding.claim.support for finding in kept),
            notes=(note,) if dropped else (),
        )

    def _check(
        self, question: str, pieces: Sequence[Piece], passages: Sequence[Passage]
    ) -> list[Finding]:
        """What is left once claims are dropped may be a short answer, which is judged harder."""
        contexts = list(map(_context, passages))
        findings = list(self._checker.check(question, pieces, contexts).findings)
        rest = [finding.piece for finding in findings if finding.claim.supported]
        if len(rest) == len(findings) or not is_short(rest) or is_short(pieces):
            return findings
        again = {f.piece: f for f in self._checker.check(question, rest, contexts).findings}
        return [again.get(finding.piece, finding) for finding in findings]


def _without_scraps(pieces: Sequence[Piece]) -> list[Piece]:
    """Beside whole sentences, a stray "CC-2470" or a copied heading says nothing to check."""
    whole = [
        piece
        for piece in pieces
        if piece.listed or piece.text[-1:] in ".!" or not (piece.is_fragment or " > " in piece.text)
    ]
    return whole if any(piece.role == "claim" for piece in whole) else list(pieces)


def _context(passage: Passage) -> Context:
    chunk = passage.chunk
    dated = f"Dated {passage.date:%Y-%m-%d (%B)}" if passage.date else ""
    return Context(chunk.text, chunk.searchable.removesuffix(chunk.text).strip(), dated)


def _standing(findings: Sequence[Finding]) -> Iterator[Finding]:
    """Supported claims, but for one whose "it" or "this" names something that was dropped."""
    stands = True
    for finding in findings:
        orphaned = not stands and LEANS_BACK.match(finding.piece.text)
        if stands := finding.claim.supported and not orphaned:
            yield finding


def _loss(findings: Sequence[Finding], kept: Sequence[Finding]) -> str:
    """Why what remains cannot be delivered, if it can't."""
    dropped = [finding.piece for finding in findings if finding not in kept]
    if not kept:
        return "The evidence backs none of the draft's claims."
    if any(_NUMBERED.match(piece.marker) for piece in dropped):
        return "The evidence does not back one of the draft's steps, and the rest need it."
    return ""


def _lines(kept: Sequence[Finding], passages: Sequence[Passage]) -> list[Line]:
    lines: list[Line] = []
    for at, finding in enumerate(kept):
        piece, before = finding.piece, kept[at - 1].piece if at else None
        evidence = tuple(Evidence(passages[index], quote) for index, quote in finding.quotes)
        text = piece.marker + piece.text
        if before and before.line == piece.line and (piece.listed or before.role == "verdict"):
            start = lines.pop()
            text, evidence = f"{start.text} {piece.text}", start.evidence + evidence
        elif piece.lead and not (before and before.lead == piece.lead):
            text = f"{piece.lead}\n{text}"
        lines.append(Line(text, tuple(dict.fromkeys(evidence))))
    return lines


def _in_its_sentence(line: Line) -> Line:
    """A bare "25 days" is shown in bold in the sentence that it was taken from."""
    wording = re.compile(rf"(?<!\w){re.escape(line.text.rstrip('.'))}(?!\w)", re.IGNORECASE)
    places = [
        (unit.text, evidence.passage, found.span())
        for evidence in line.evidence
        for unit in units(evidence.quote)
        if (found := wording.search(unit.text))
    ]
    if len(places) != 1 or LEANS_BACK.match(places[0][0]):
        return line
    [(sentence, passage, span)] = places
    return Line(sentence, (Evidence(passage, sentence),), emphasis=span)


def _exceptions(lines: Sequence[Line]) -> list[Line]:
    """Quote what the documents take back just after the cited text, if the draft left it out."""
    said = substance(" ".join(line.text for line in lines))
    found: dict[str, Line] = {}
    for evidence in (evidence for line in lines for evidence in line.evidence):
        text = evidence.passage.chunk.text
        start = text.find(evidence.quote)
        for rule, unit in pairwise(units(text)):
            words = substance(unit.text)
            is_new = EXCEPTION.search(unit.text) and len(words - said) > len(words) // 2
            if is_new and start <= rule.start < start + len(evidence.quote):
                # After any other sentence, "This does not apply" would take back the wrong thing.
                first = unit if lines[-1].text == rule.text and not found else rule
                quote = text[first.start : unit.end]
                found.setdefault(unit.text, Line(quote, (Evidence(evidence.passage, quote),)))
    return list(found.values())


def _with_headings(lines: Sequence[Line]) -> tuple[Line, ...]:
    """A heading such as "Deprecated" changes what a true claim means, so each is shown once."""
    headed, shown = [], set()
    for line in lines:
        section = line.evidence[0].passage.chunk.section
        headed.append(line if section in shown else replace(line, heading=section))
        shown.add(section)
    return tuple(headed)
