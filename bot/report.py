"""An outcome as text and as the JSON that `ask` and `explain` print."""

import math
import re
from dataclasses import asdict
from typing import Any

from core.types import REFUSAL, Answer, Explanation, Outcome, Refusal, SmallTalk, Statement

CODE = re.compile(r"(?P<fence>```.*?```)|`[^`\n]+`", re.DOTALL)


def answer_text(outcome: Outcome) -> str:
    """The reply as Markdown: each statement under its heading, with bold and [n] marks."""
    if isinstance(outcome, Refusal):
        return REFUSAL
    return "\n\n".join(
        (f"{heading}\n" if heading else "") + _with_bold(statement) + marks(statement)
        for heading, statement in headed_statements(outcome)
    )


def plain_text(outcome: Outcome) -> str:
    """The reply's words alone, for a conversation's history and for scoring."""
    if isinstance(outcome, Refusal):
        return REFUSAL
    return "\n".join(statement.text for statement in outcome.statements)


def headed_statements(answer: Answer) -> list[tuple[str, Statement]]:
    """Each statement with its heading, which is blank where it would repeat the one before."""
    before = ["", *(statement.heading for statement in answer.statements)]
    return [
        ("" if statement.heading == previous else statement.heading, statement)
        for previous, statement in zip(before, answer.statements, strict=False)
    ]


def marks(statement: Statement) -> str:
    """What follows a statement: its [n] marks, on a line of their own after a code block."""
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
        "closest": [asdict(p) for p in outcome.closest] if isinstance(outcome, Refusal) else [],
        "explanation": explanation,
        "notices": list(outcome.notices),
        "answer_id": outcome.id,
        "question": outcome.question.text,
        "standalone": outcome.standalone,
        "asked_at": outcome.asked_at.isoformat(),
    }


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
        "closest": [],
        "explanation": {**dict.fromkeys(unmeasured), "tokens": 0, "cost_usd": 0.0},
    }


def _with_bold(statement: Statement) -> str:
    """Bold can't start inside code or cross a line, so it takes in whole spans, line by line."""
    text = statement.text
    if statement.emphasis is None:
        return text
    start, end = statement.emphasis
    for code in CODE.finditer(text):
        if code.start() < end and start < code.end():
            if code["fence"]:
                return text
            start, end = min(start, code.start()), max(end, code.end())
    return text[:start] + re.sub(r"\S(?:.*\S)?", r"**\g<0>**", text[start:end]) + text[end:]
