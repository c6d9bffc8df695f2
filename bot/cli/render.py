"""A reply and its explanation, laid out for the terminal."""

import re
from collections.abc import Iterable, Iterator

from rich import box
from rich.console import Group, RenderableType
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from bot.links import with_addresses
from bot.printable import printable
from bot.report import CODE, checks, headed_statements, marks, score
from core.types import (
    REFUSAL,
    Answer,
    ClosePage,
    Explanation,
    Outcome,
    Page,
    RankedPage,
    Refusal,
    SmallTalk,
    Statement,
)

_LIST_MARKER = re.compile(r"\s*(\d+[.)]|[-*•]) ")


def text(content: str, style: str = "") -> Text:
    return Text(printable(content), style=style, overflow="fold")


def table(*headers: str, numeric: Iterable[str] = ()) -> Table:
    made = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for header in headers:
        made.add_column(header, justify="right" if header in numeric else "left", overflow="fold")
    return made


def section(title: str, body: RenderableType) -> Group:
    return Group("", text(title, "bold"), Padding.indent(body, 2))


def pairs(rows: Iterable[tuple[str, str | Text]]) -> Table:
    """Lays out labels on the left and, beside each, its value wrapped in its own column."""
    grid = Table.grid(padding=(0, 1))
    grid.add_column(style="dim", no_wrap=True)
    grid.add_column(overflow="fold")
    for label, value in rows:
        grid.add_row(text(label), text(value) if isinstance(value, str) else value)
    return grid


def reply(outcome: Outcome | SmallTalk) -> Group:
    """Lays out the answer and its sources, or the refusal, its reason and the closest pages."""
    if isinstance(outcome, SmallTalk):
        return Group(text(outcome.text))
    parts: list[RenderableType] = []
    if isinstance(outcome, Answer):
        parts += _statements(outcome)
        numbered = ((f"[{n}]", _place(page)) for n, page in enumerate(outcome.citations, 1))
        parts.append(section("Sources", pairs(numbered)))
    else:
        parts += [text(REFUSAL, "bold yellow"), text(outcome.explanation.reason)]
        if outcome.closest:
            pages = pairs(("-", _place(page)) for page in outcome.closest)
            parts.append(section("Closest pages (not an answer)", pages))
    if outcome.notices:
        parts += ["", *(text(notice, "yellow") for notice in outcome.notices)]
    return Group(*parts)


def footer(outcome: Outcome, how_to_explain: str) -> Group:
    support = score(outcome.explanation.support.value)
    return Group("", text(f"Support {support} · {outcome.seconds:.2f} s · {how_to_explain}", "dim"))


def trace(outcome: Outcome) -> Group:
    """Lays out all that was stored about how the outcome came to be, rejected drafts included."""
    why = outcome.explanation
    verdict = "Why this answer" if isinstance(outcome, Answer) else "Why no answer"
    parts = [
        section(verdict, Group(*(text(line) for line in (why.reason, *why.notes)))),
    ]
    if isinstance(outcome, Refusal) and (close := [p for p in outcome.closest if p.excerpt]):
        excerpts = pairs(("-", _excerpt(page)) for page in close)
        parts.append(section("Closest text (not an answer)", excerpts))
    parts.append(section("Support", _support(why)))
    if why.claims:
        parts.append(section("Claims", pairs(_claims(why))))
    if isinstance(outcome, Answer) and why.writer != "extractive":
        quotes = ((f"[{n}]", c.quote) for n, c in enumerate(outcome.citations, 1))
        parts.append(section("Quotes", pairs(quotes)))
    if why.attempts:
        parts.append(section("Attempts", pairs(_attempts(why, isinstance(outcome, Answer)))))
    if why.passages:
        parts.append(section("Passages, by the reranker's score", pairs(_passages(why))))
    return Group(*parts, section("Details", pairs(_details(outcome))))


def _statements(answer: Answer) -> Iterator[RenderableType]:
    for position, (heading, statement) in enumerate(headed_statements(answer)):
        if position:
            yield ""
        if heading:
            yield text(heading, "dim italic")
        for line in _styled(statement).split("\n", allow_blank=True):
            marker = _LIST_MARKER.match(line.plain)
            yield pairs([(marker[0].rstrip(), line[marker.end() :])]) if marker else line


def _styled(statement: Statement) -> Text:
    """Bold for the emphasis, each link with its address, and colour in place of backticks."""
    statement = with_addresses(statement, can_link=False)
    whole = text(statement.text)
    for link in statement.links:
        whole.stylize("blue", link.start, link.end)
    if statement.emphasis:
        whole.stylize("bold", *statement.emphasis)
    styled, position = text(""), 0
    for code in CODE.finditer(whole.plain):
        opening = re.match(r"`+(\w*\n)?" if code["fence"] else "`", code[0])
        start = code.start() + (opening.end() if opening else 0)
        inside = whole[start : code.start() + len(code[0].rstrip("`").rstrip("\n"))]
        inside.stylize("cyan")
        styled.append(whole[position : code.start()]).append(inside)
        position = code.end()
    return styled.append(whole[position:]).append(marks(statement), "dim")


def _place(page: Page) -> Text:
    title = " > ".join(part for part in (page.title, page.section) if part)
    facts = (f"{page.source}: {page.document}", page.location, page.date)
    place = text(title).append("\n" if title else "")
    place.append(text(" · ".join(str(fact) for fact in facts if fact), "dim"))
    return place.append(text(f"\n{page.url}", "blue")) if page.url else place


def _support(why: Explanation) -> Table:
    support = why.support
    rows = table("Measure", "Score", "Meaning", numeric=["Score"])
    for gate, value, meaning in checks(why):
        lowest = gate == support.weakest
        remark = " (the lowest, so it decides)" if lowest else ""
        rows.add_row(gate, score(value), text(meaning + remark), style="bold" if lowest else "")
    rows.add_row("threshold", f"{why.threshold:.2f}", "what each of those must reach")
    for name, value, whose in (
        ("grounding", support.grounding, "answer"),
        ("coverage", support.coverage, "question"),
    ):
        meaning = f"the {whose}'s words found in the evidence (shown only)"
        rows.add_row(name, score(value), meaning, style="dim")
    return rows


def _claims(why: Explanation) -> Iterator[tuple[str, Text]]:
    for claim in why.claims:
        verdict = "supported" if claim.supported else "unsupported"
        body = text(claim.text).append(text(f"\nEvidence: {claim.quote}", "dim"))
        yield f"{score(claim.support)} {verdict}", body


def _attempts(why: Explanation, answered: bool) -> Iterator[tuple[str, Text]]:
    for attempt in why.attempts:
        support = "" if attempt.support is None else f"Support {score(attempt.support)}. "
        details = [f"Searched for: {query}" for query in attempt.queries]
        if attempt.draft and not (answered and attempt is why.attempts[-1]):
            details.append(f"Rejected draft: {attempt.draft}")
        below = text("".join(f"\n{line}" for line in details), "dim")
        yield attempt.strategy, text(support + attempt.result).append(below)


def _passages(why: Explanation) -> Iterator[tuple[str, Text]]:
    for passage in why.passages:
        yield score(passage.score), _excerpt(passage)


def _excerpt(page: ClosePage | RankedPage) -> Text:
    excerpt = " ".join(page.excerpt.split())
    return _place(page).append(text(f"\n{excerpt}", "dim italic"))


def _details(outcome: Outcome) -> Iterator[tuple[str, str]]:
    why = outcome.explanation
    yield "Asked", f"{outcome.asked_at.astimezone():%Y-%m-%d %H:%M %Z}, id {outcome.id}"
    if outcome.standalone != outcome.question.text:
        yield "Read as", outcome.standalone
    yield "Route", f"{why.type}, {why.complexity}, {why.strategy}"
    yield "Rewrites", "\n".join(why.rewrites) or "none"
    yield "Writer", why.writer
    cost = "price unknown" if why.cost_usd is None else f"${why.cost_usd:.4f}"
    yield "Cost", f"{why.tokens:,} tokens, {cost}"
    stages = ", ".join(f"{name} {took * 1000:.0f} ms" for name, took in why.stage_seconds.items())
    yield "Time", f"{outcome.seconds:.2f} s" + (f" ({stages})" if stages else "")
