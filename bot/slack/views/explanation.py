"""An outcome's explanation: the collapsed block under a reply, and the trace of `/explain`.

Neither shows a rejected draft, one of its claims, or a query made from one.
"""

from bot.report import checks, score
from bot.slack.views import blocks
from bot.slack.views.blocks import Block, Message, Reply, context, cut, section
from core.settings.slack import Commands
from core.types import (
    NO_SUPPORT,
    Answer,
    Attempt,
    Explanation,
    Outcome,
    Page,
    RankedPage,
    Refusal,
    Strategy,
)

_NOT_AN_ANSWER = "The closest text that I found. It is not an answer."
_RUNGS = {
    Strategy.SELF_RAG: "A quick search",
    Strategy.ADAPTIVE_RAG: "A wider search",
    Strategy.CORRECTIVE_RAG: "A search for what was missing",
}


def why_block(outcome: Outcome, commands: Commands, scale: float) -> Block:
    """Opens in plain words. The figures follow in small print, under a line."""
    why, room = outcome.explanation, int(900 * scale)
    is_answer = isinstance(outcome, Answer)
    story = _story(outcome, with_reason=is_answer)  # A refusal has just given its reason.
    tried = "" if is_answer and len(why.attempts) == 1 else _attempts(why)
    children = [section(cut(text, room)) for text in (story, tried) if text]
    children += [*_closest_text(outcome, room // 2), {"type": "divider"}, _figures(outcome)]
    if why.passages:
        lines = "\n".join(_passage_line(passage) for passage in why.passages[:5])
        children.append(context(cut(f"Passages read, with how well each matches:\n{lines}", room)))
    children.append(context(f"{_facts(outcome)}\nFull trace: {commands.explain} {outcome.id}"))
    return blocks.container(_title(outcome), children)


def trace(outcome: Outcome) -> Reply:
    return tuple(_trace(outcome, scale) for scale in (1, 0.25))


def _trace(outcome: Outcome, scale: float) -> Message:
    why, room = outcome.explanation, int(1100 * scale)
    heading = f"{_title(outcome)}\nQuestion: {cut(outcome.question.text, 300)}"
    story = cut(_story(outcome, with_reason=True), room)
    parts = [section(heading), section(story), _figures(outcome)]
    parts.append(section(cut(_attempts(why, with_queries=True), room)))
    claims = [f"{score(c.support)}  {c.text}" for c in why.claims if c.supported]
    if claims and isinstance(outcome, Answer):
        parts.append(section(cut("\n".join(["Claims, with their support:", *claims]), room)))
    stages = " · ".join(f"{name} {s * 1000:,.0f} ms" for name, s in why.stage_seconds.items())
    foot = context(f"{_facts(outcome)}\n{stages}\nId: {outcome.id}")
    left = int(blocks.BLOCKS_CHARS * scale) - blocks.length([*parts, foot])
    text = blocks.fallback_text(f"{heading}\n{story}")
    return Message(text, (*parts, *_passages(why.passages[:12], left), foot))


def _passages(passages: tuple[RankedPage, ...], room: int) -> list[Block]:
    paragraphs = [blocks.paragraph([blocks.run("Passages read", bold=True)])]
    for passage in passages:
        line = _passage_line(passage)
        excerpt = cut(passage.excerpt, min(600, room // len(passages) - len(line) - 5))
        paragraphs.append(blocks.paragraph([blocks.run(line)]))
        paragraphs.append(blocks.paragraph([blocks.run(excerpt)], "quote"))
    return [blocks.rich_text(paragraphs)] if passages else []


def _title(outcome: Outcome) -> str:
    return "Why this answer" if isinstance(outcome, Answer) else "Why no answer"


def _closest_text(outcome: Outcome, room: int) -> list[Block]:
    """Shows the text of a refusal's closest sections, `room` characters of each."""
    pages = outcome.closest if isinstance(outcome, Refusal) else ()
    texts = [f"{_place(page)}\n“{cut(page.excerpt, room)}”" for page in pages if page.excerpt]
    return [section("\n\n".join([_NOT_AN_ANSWER, *texts]))] if texts else []


def _story(outcome: Outcome, with_reason: bool) -> str:
    why = outcome.explanation
    lines = [why.reason] if with_reason else []
    if outcome.question.history and outcome.standalone not in outcome.question.text:
        lines.append(f"I read the question as: {outcome.standalone}")
    return "\n".join([*lines, *why.notes])


def _attempts(why: Explanation, with_queries: bool = False) -> str:
    if not why.attempts:
        return "I searched nothing."
    lines, before = ["What I tried:"], ""
    for number, attempt in enumerate(why.attempts, 1):
        result = "Same result." if attempt.result == before else attempt.result
        before = attempt.result
        lines.append(f"{number}. {_RUNGS[attempt.strategy]}. {result}")
        if with_queries:
            lines += [f"      searched “{cut(query, 150)}”" for query in _queries(why, attempt)]
    return "\n".join(lines)


def _queries(why: Explanation, attempt: Attempt) -> tuple[str, ...]:
    """The last rung may search for a claim that a model wrote and the check rejected."""
    has_generated = why.writer != "extractive" or any(call.output_tokens for call in why.calls)
    return () if has_generated and attempt.strategy is Strategy.CORRECTIVE_RAG else attempt.queries


def _figures(outcome: Outcome) -> Block:
    why, support = outcome.explanation, outcome.explanation.support
    needed = f"An answer needs {why.threshold:.2f}."
    if support == NO_SUPPORT:
        return context(f"Support 0.00: I found nothing to check. {needed}")
    subject = "Support" if isinstance(outcome, Answer) else "Support of my best try"
    lines = [f"{subject}: {score(support.value)}, the lowest of these checks. {needed}"]
    lines += [f"• {score(value)} {name}: {meaning}" for name, value, meaning in checks(why)]
    lines.append(
        f"For information, the text holds {support.grounding:.0%} of the answer's words "
        f"(grounding) and {support.coverage:.0%} of the question's (coverage)."
    )
    return context("\n".join(lines))


def _passage_line(passage: RankedPage) -> str:
    return f"{score(passage.score)}  {_place(passage)}"


def _place(page: Page) -> str:
    return cut(" › ".join(filter(None, [page.title, *page.section.split(" > ")[-1:]])), 120)


def _facts(outcome: Outcome) -> str:
    why = outcome.explanation
    cost = "cost unknown" if why.cost_usd is None else f"${why.cost_usd:.4f}"
    facts = (
        why.strategy,
        f"{why.type} question, {why.complexity}",
        "nothing drafted" if why.writer == "none" else f"{why.writer} writer",
        f"{why.tokens:,} tokens",
        "no cost" if why.cost_usd == 0 else cost,
        f"{outcome.seconds:.1f} s",
    )
    return " · ".join(facts)
