"""Measure a draft's support: the lowest of relevance, claim support and semantic support."""

from dataclasses import dataclass, replace

from core.check.embeddings import Embed
from core.check.relevance import Grounds, Relevance, judge
from core.check.weights import Weights
from core.draft import Brief, Draft, Evidence, Hit
from core.search.retrieve import head
from core.search.rungs import Inquiry
from core.text.layout import units
from core.text.words import share_found
from core.types import NO_SUPPORT, Support


@dataclass(frozen=True)
class Judge:
    embed: Embed
    weights: Weights

    def measure(self, inquiry: Inquiry, brief: Brief, draft: Draft) -> tuple[Support, Draft]:
        """Also returns the draft, with the calls and notes that measuring added."""
        if not draft.lines:
            return NO_SUPPORT, draft
        cited = list(dict.fromkeys(evidence for line in draft.lines for evidence in line.evidence))
        answer = "\n".join(f"{line.heading}\n{line.text}".strip() for line in draft.lines)
        evidence = "\n".join(map(_in_context, cited))
        embedded = self.embed([answer, evidence, "\n".join(one.quote for one in cited)])
        likeness = float((embedded.rows[1:] @ embedded.rows[0]).max())  # Neighbours can dilute it.
        relevance = draft.relevance
        if relevance is None:
            judged = self._relevance(inquiry, brief, cited, answer)
            relevance, draft = judged.value, replace(draft, problem=judged.problem)
        support = Support(
            semantic_support=min(max(likeness, 0.0), 1.0),
            claim_support=draft.claim_support,
            relevance=relevance,
            grounding=share_found(answer, evidence),
            coverage=share_found(inquiry.query.own, evidence),
        )
        calls, notes = (*draft.calls, *embedded.calls), (*draft.notes, *embedded.notes)
        return support, replace(draft, calls=calls, notes=notes)

    def _relevance(
        self, inquiry: Inquiry, brief: Brief, cited: list[Evidence], answer: str
    ) -> Relevance:
        """Of a generated answer, whose claims may all be true and still miss the question."""
        query, retriever = inquiry.query, inquiry.retriever
        used = [hit for hit in brief.hits if any(hit.passage == one.passage for one in cited)]
        hits = used or brief.hits
        (holds,) = retriever.models.answerability.scores(query.spoken, [answer])
        read = Grounds(
            quote="\n".join(map(_in_context, cited)),
            passage="\n".join(head(hit) + hit.passage.chunk.text for hit in hits),
            unit="\n".join(one.quote for one in cited),
            score=max(hit.score for hit in hits),
            holds=holds,
            doubted=holds < 0,
            decisive=query.plain and not brief.sides,
        )
        return judge(query, read, retriever, self.weights.evidence, {})


def _in_context(evidence: Evidence) -> str:
    """A quote with its heading and the sentence on each side."""
    text, quote = evidence.passage.chunk.text, evidence.quote
    before, found, after = text.partition(quote)
    near = (units(before)[-1:], units(after)[:1]) if found else ([], [])
    left, right = ([unit.text for unit in side if unit.kind == "sentence"] for side in near)
    return head(Hit(evidence.passage, 0.0)) + " ".join([*left, quote, *right])
