"""An outcome as text and as the JSON that `ask` and `explain` print."""

import math
import re
from dataclasses import asdict
from typing import Any
from urllib.parse import quote

from bot.links import with_addresses
from core.types import REFUSAL, Answer, Explanation, Outcome, Refusal, SmallTalk, Statement

CODE = re.compile(r"(?P<fence>```.*?```)|`[^`\n]+`", re.DOTALL)
_WORDS_OF_LINE = re.compile(r"\S(?:.*\S)?")


def answer_text(outcome: Outcome) -> str:
    """Returns the reply as Markdown, with headings, bold, links and [n] marks."""
    if isinstance(outcome, Refusal):
        return REFUSAL
    return "\n\n".join(
        (f"{heading}\n" if heading else "") + _markdown(statement) + marks(statement)
        for heading, statement in headed_statements(outcome)
    )


def plain_text(outcome: Outcome) -> str:
    """Returns the reply's words alone, for a conversation's history and for scoring."""
    if isinstance(outcome, Refusal):
        return REFUSAL
    return "\n".join(statement.text for statement in outcome.statements)


def headed_statements(answer: Answer) -> list[tuple[str, Statement]]:
    """Pairs each statement with its heading, blank where it would repeat the one before."""
    before = ["", *(statement.heading for statement in answer.statements)]
    return [
        ("" if statement.heading == previous else statement.heading, statement)
        for previous, statement in zip(before, answer.statements, strict=False)
    ]


def marks(statement: Statement) -> str:
    """Returns a statement's [n] marks, on a line of their own after a code block."""
    numbers = "".join(f"[{number}]" for number in statement.citations)
    gap = "\n" if statement.text.rstrip().endswith("```") else " "
    return gap + numbers if numbers else ""


def score(value: float) -> str:
    """Rounds down, so that a refused 0.499 never reads as a passing 0.50."""
    return f"{math.floor(max(value, 0) * 100 + 1e-6) / 100:.2f}"


def checks(why: Explanation) -> list[tuple[str, float, str]]:
    """Returns each gate's name, score and meaning. A quote makes no claims to check."""
    judged = f", judged by {why.judge}" if why.judge else ""
    meanings = {
        "relevance": f"whether the text answers this question{judged}",
        "claim support": "whether the text backs every claim",
        "semantic support": "whether the answer is close to the text in meaning",
    }
    gates = why.support.gates
    if why.writer == "extractive" and why.support.weakest != "claim support":
        del gates["claim support"]
    return [(name, value, meanings[name]) for name, value in gates.items()]


def as_json(outcome: Outcome | SmallTalk, *, with_drafts: bool = False) -> dict[str, Any]:
    """Rejected drafts are left out unless asked for, since this often feeds other programs."""
    if isinstance(outcome, SmallTalk):
        return _small_talk(outcome)
    refused = isinstance(outcome, Refusal)
    explanation = _explanation(outcome.explanation)
    if not with_drafts:
        for attempt in explanation["attempts"]:
            del attempt["draft"]
        if refused:
            explanation["claims"] = []
    return {
        "id": outcome.id,
        "refused": refused,
        "answer": answer_text(outcome),
        "support": outcome.explanation.support.value,
        "seconds": round(outcome.seconds, 3),
        "citations": [asdict(c) for c in outcome.citations] if isinstance(outcome, Answer) else [],
        "links": _links(outcome) if isinstance(outcome, Answer) else [],
        "closest": [asdict(p) for p in outcome.closest] if isinstance(outcome, Refusal) else [],
        "explanation": explanation,
        "notices": list(outcome.notices),
        "answer_id": outcome.id,
        "question": outcome.question.text,
        "standalone": outcome.standalone,
        "asked_at": outcome.asked_at.isoformat(),
    }


def _links(answer: Answer) -> list[dict[str, str]]:
    return [
        {"label": statement.text[link.start : link.end], "url": link.address}
        for statement in answer.statements
        for link in statement.links
    ]


def _explanation(explanation: Explanation) -> dict[str, Any]:
    fields = asdict(explanation)
    return {
        **fields.pop("support"),
        "weakest_gate": explanation.support.weakest,
        "tokens": explanation.tokens,
        "cost_usd": explanation.cost_usd,
        **fields,
    }


def _small_talk(reply: SmallTalk) -> dict[str, Any]:
    unmeasured = ("strategy", "complexity", "semantic_support", "grounding", "coverage")
    return {
        "id": None,
        "refused": False,
        "answer": reply.text,
        "support": None,
        "seconds": 0.0,
        "citations": [],
        "links": [],
        "closest": [],
        "explanation": {**dict.fromkeys(unmeasured), "tokens": 0, "cost_usd": 0.0},
    }


def _markdown(statement: Statement) -> str:
    """Only a statement's links become Markdown's. Text that looks like one is escaped."""
    statement = with_addresses(statement, can_link=True)
    text = statement.text
    inserts: list[tuple[int, int, str]] = []  # Each has an offset, a rank there, and its text.
    for start, end in _bold_spans(statement):
        inserts += [(start, 2, "**"), (end, 1, "**")]
    prose = CODE.sub(lambda code: " " * len(code[0]), text)
    escaped = {found.start() for found in re.finditer(r"(?<=\])\(", prose)}
    for link in statement.links:
        address = quote(link.address, safe="%/:?#@!$&'*+,;=~")
        inserts += [(link.start, 3, "["), (link.end, 0, f"]({address})")]
        escaped |= {at for at in range(link.start, link.end) if prose[at] in "[]\\"}
        escaped |= {link.start - 1} if prose.endswith(("!", "\\"), 0, link.start) else set()
    inserts += [(at, 4, "\\") for at in escaped]
    for at, _, insert in sorted(inserts, reverse=True):
        text = text[:at] + insert + text[at:]
    return text


def _bold_spans(statement: Statement) -> list[tuple[int, int]]:
    """Bold can't start inside code or a link, or cross a line, so it takes in whole ones."""
    if statement.emphasis is None:
        return []
    start, end = statement.emphasis
    code = list(CODE.finditer(statement.text))
    if any(each["fence"] and each.start() < end and start < each.end() for each in code):
        return []
    links = ((link.start, link.end) for link in statement.links)
    for left, right in (*(each.span() for each in code), *links):
        if left < end and start < right:
            start, end = min(start, left), max(end, right)
    return [line.span() for line in _WORDS_OF_LINE.finditer(statement.text, start, end)]
