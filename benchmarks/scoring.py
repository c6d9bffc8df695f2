"""Scores replies against a set's gold answers, or claim verdicts against its labelled pairs.

It works on printed replies, so Citewell and a rival are held to the same rules.
"""

import argparse
import json
import re
import sys
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path, PurePosixPath
from statistics import median

from benchmarks.records import (
    BatchReply,
    PairLabel,
    PairVerdict,
    Record,
    SetQuestion,
    read_records,
)
from bot.evaluation.scoring import Verdict
from bot.report import CODE
from core.errors import CitewellError, InputError
from core.types import Strategy

# A reply counts only up to here, so that quoting a whole page gains nothing.
_WORD_LIMIT = 80
_WORD_LIMIT_BY_TYPE = dict.fromkeys(("procedural", "comparative", "comparison"), 160)
_LONGEST_PHRASE = 6  # In words. A longer gold answer is prose, which a reply need only overlap.
_ENOUGH_OF_PROSE = 8
_SHORTEST_DISTINCT_PHRASE = 3  # In letters. "No" or "42" may stand in any text by chance.
_CLOSEST_PAGES = 3
_THRESHOLD = 0.5

# The product's own word lists are not used: a change to them must not move the yardstick.
_ARTICLE = re.compile("an?|the")
_FUNCTION_WORD = re.compile(
    "as|at|by|for|from|in|of|on|to|with|and|if|not|or|that|this|which|it|its|you|your"
    "|are|be|is|was|were|can|has|have|will"
)
_WORD = re.compile(r"[^\W_]+")
_CITATION_MARK = re.compile(r"(?<!\w)\[\d+\]")
_CODE_OR_BOLD = re.compile(rf"{CODE.pattern}|\*\*(?P<bold>[^\n]+?)\*\*", re.DOTALL)


@dataclass(frozen=True)
class RungScore:
    answers: int
    right: int


@dataclass(frozen=True)
class Score:
    """Each share is a percentage, or None when there was nothing to take it of."""

    n: int
    right: float | None  # Of the answerable questions.
    refused: float | None  # Of the unanswerable ones.
    wrong: float | None  # Of all.
    reached: (
        float | None
    )  # Of the answerable: right, or refused with a gold page among the closest.
    median_s: float
    rungs: dict[str, RungScore]
    bold_on_gold: float | None  # Of the answers that have bold words.


@dataclass(frozen=True)
class ClaimScore:
    n: int
    caught: float | None  # The percentage of unsupported answers that were rejected.
    kept: float | None  # The percentage of supported ones that were not.
    balanced: float | None


def outcome(question: Record, reply: Record) -> str:
    """Returns "right", "wrong", "refused" (rightly) or "missed" (refused, though answerable)."""
    groups = _gold_groups(question)
    if reply["refused"]:
        return Verdict.MISSED if groups else Verdict.REFUSED
    limit = _WORD_LIMIT_BY_TYPE.get(question.get("type") or "", _WORD_LIMIT)
    opening = _CITATION_MARK.sub(" ", reply["answer"]).split()[:limit]
    said, asked = _words(" ".join(opening)), _words(question["question"])
    has_gold_source = _names_gold_page(question, reply["citations"])
    is_right = bool(groups) and all(
        any(_is_stated(_words(gold), said, asked, has_gold_source) for gold in group)
        for group in groups
    )
    return Verdict.RIGHT if is_right else Verdict.WRONG


def score(questions: Iterable[Record], replies: Iterable[Record]) -> Score:
    """Scores the questions that have a reply with their id. Raises InputError if none has."""
    judged = [(q, reply, outcome(q, reply)) for q, reply in _joined(questions, replies)]
    answerable = [(q, reply, result) for q, reply, result in judged if _gold_groups(q)]
    answered = [(q, reply, result) for q, reply, result in judged if not reply["refused"]]
    by_rung = Counter((rung_of(reply), result) for _, reply, result in answered)
    return Score(
        n=len(judged),
        right=_percent([result == Verdict.RIGHT for _, _, result in answerable]),
        refused=_percent([reply["refused"] for q, reply, _ in judged if not _gold_groups(q)]),
        wrong=_percent([result == Verdict.WRONG for _, _, result in judged]),
        reached=_percent([_is_reached(*each) for each in answerable]),
        median_s=round(median(reply["seconds"] for _, reply, _ in judged), 3),
        rungs={
            rung.value: RungScore(
                answers=by_rung[rung, Verdict.RIGHT] + by_rung[rung, Verdict.WRONG],
                right=by_rung[rung, Verdict.RIGHT],
            )
            for rung in Strategy
        },
        bold_on_gold=_percent(
            [_overlaps_gold(q, bold) for q, reply, _ in answered if (bold := _bold_words(reply))]
        ),
    )


def score_claims(pairs: Iterable[Record], verdicts: Iterable[Record]) -> ClaimScore:
    """Scores the pairs that have a verdict with their id. Raises InputError if none has."""
    joined = _joined(pairs, verdicts)
    caught = _percent([v["support"] < _THRESHOLD for pair, v in joined if not pair["supported"]])
    kept = _percent([v["support"] >= _THRESHOLD for pair, v in joined if pair["supported"]])
    if caught is None or kept is None:
        return ClaimScore(len(joined), caught, kept, None)
    return ClaimScore(len(joined), caught, kept, round((caught + kept) / 2, 1))


def rung_of(reply: Record) -> str | None:
    """Returns the last rung that was tried. A rival's reply and small talk have none."""
    explanation: dict[str, str] = reply.get("explanation", {})
    return explanation.get("strategy")


def _joined(labelled: Iterable[Record], output: Iterable[Record]) -> list[tuple[Record, Record]]:
    by_id = {record["id"]: record for record in output}
    joined = [(record, by_id[record["id"]]) for record in labelled if record["id"] in by_id]
    if not joined:
        raise InputError("None of these ids is in the set. Is it the set that was asked?")
    return joined


def _gold_groups(question: Record) -> list[list[str]]:
    """A right reply states one gold answer of each group. An unanswerable question has none."""
    return [group for group in question.get("all_of") or [question["answers"]] if group]


def _words(text: str) -> list[str]:
    return [word for word in _WORD.findall(text.lower()) if not _ARTICLE.fullmatch(word)]


def _content_words(words: Iterable[str]) -> set[str]:
    return {word for word in words if not _FUNCTION_WORD.fullmatch(word)}


def _is_stated(gold: list[str], said: list[str], asked: list[str], has_gold_source: bool) -> bool:
    """A phrase counts word for word from any page. A looser match needs a gold page cited."""
    is_phrase = len(gold) <= _LONGEST_PHRASE
    if not has_gold_source:
        is_verbatim = any(said[at : at + len(gold)] == gold for at in range(len(said)))
        return is_phrase and is_verbatim and sum(map(len, gold)) >= _SHORTEST_DISTINCT_PHRASE
    telling = _content_words(gold).difference(asked) or set(gold)
    found = telling.intersection(said)
    if is_phrase:
        return found == telling
    return len(found) >= _ENOUGH_OF_PROSE or 2 * len(found) >= len(telling)


def _names_gold_page(question: Record, pages: Iterable[Record]) -> bool:
    gold = {PurePosixPath(path).name for path in question["gold_docs"]}
    return any(PurePosixPath(page["document"]).name in gold for page in pages)


def _is_reached(question: Record, reply: Record, result: str) -> bool:
    if result == Verdict.MISSED:
        return _names_gold_page(question, reply.get("closest", [])[:_CLOSEST_PAGES])
    return result == Verdict.RIGHT


def _bold_words(reply: Record) -> list[str]:
    spans = (found["bold"] or "" for found in _CODE_OR_BOLD.finditer(reply["answer"]))
    return _words(" ".join(spans))


def _overlaps_gold(question: Record, bold: list[str]) -> bool:
    golds = [_words(gold) for group in _gold_groups(question) for gold in group]
    return any((_content_words(gold) or set(gold)).intersection(bold) for gold in golds)


def _percent(flags: Sequence[bool]) -> float | None:
    return round(100 * sum(flags) / len(flags), 1) if flags else None


def _score_files(folder: Path, output: Path, list_misses: bool) -> Score | ClaimScore:
    if (pairs := folder / "pairs.jsonl").exists():
        return score_claims(read_records(pairs, PairLabel), read_records(output, PairVerdict))
    questions = read_records(folder / "questions.jsonl", SetQuestion)
    replies = read_records(output, BatchReply)
    if list_misses:
        for question, reply in _joined(questions, replies):
            if (result := outcome(question, reply)) in (Verdict.WRONG, Verdict.MISSED):
                heading = f"{question['id']} {result}: {question['question']}"
                details = f"  expected {_gold_groups(question)}\n  got {reply['answer']!r}"
                print(heading, details, sep="\n", file=sys.stderr)
    return score(questions, replies)


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.scoring", description=__doc__)
    add = parser.add_argument
    add("folder", type=Path, metavar="SET_FOLDER", help="holds questions.jsonl or pairs.jsonl")
    add("output", type=Path, metavar="OUTPUT", help="from `citewell ask --batch` or `check`")
    add("--misses", action="store_true", help="list the wrong and missed questions on stderr")
    options = parser.parse_args(arguments)
    try:
        print(json.dumps(asdict(_score_files(options.folder, options.output, options.misses))))
    except CitewellError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
