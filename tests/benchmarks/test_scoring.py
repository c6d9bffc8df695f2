"""The scorer's verdicts, shares and command line."""

import json

import pytest

from benchmarks.records import write_records
from benchmarks.scoring import ClaimScore, RungScore, Score, main, outcome, score, score_claims

PROSE = "Receipts go to finance within thirty days after each trip ends"


def question(*answers, id=1, **more):
    asked = {"id": id, "question": "What is the hotel cap?", "gold_docs": ["travel.md"]}
    return asked | {"answers": list(answers)} | more


def answer(text, document="policies/travel.md", id=1, rung="SELF_RAG", seconds=1):
    reply = {"id": id, "refused": False, "answer": text, "seconds": seconds}
    return reply | {"citations": [{"document": document}], "explanation": {"strategy": rung}}


def refusal(*closest, id=1):
    pages = [{"document": name} for name in closest]
    return answer("Unable", id=id, seconds=3) | {"refused": True, "closest": pages}


@pytest.mark.parametrize(
    ("asked", "reply", "expected"),
    [
        (question("200 euros"), answer("It is **200** Euros. [1]", "other.md"), "right"),
        (question("200 euros"), answer("It is 1200 euros."), "wrong"),
        (question("200 euros"), answer("In euros, 200."), "right"),
        (question("200 euros"), answer("In euros, 200.", "other.md"), "wrong"),
        (question("cap of 200"), answer("It is 200."), "right"),
        (question("42"), answer("Room 42."), "right"),
        (question("42"), answer("Room 42.", "other.md"), "wrong"),
        (question("1"), answer("It is unknown. [1]"), "wrong"),
        (question("1"), answer("Read caps[1]."), "right"),
        (question(PROSE), answer("Send finance receipts within thirty days."), "right"),
        (question(PROSE), answer("Send finance receipts."), "wrong"),
        (question(PROSE), answer(PROSE, "other.md"), "wrong"),
        (question("Oslo"), answer("word " * 80 + "Oslo"), "wrong"),
        (question("Oslo", type="procedural"), answer("word " * 80 + "Oslo"), "right"),
        (question(all_of=[["Oslo"], ["Rome", "Roma"]]), answer("Roma and Oslo."), "right"),
        (question(all_of=[["Oslo"], ["Rome", "Roma"]]), answer("Rome, or Roma."), "wrong"),
        (question(), answer("It is 200 euros."), "wrong"),
        (question(), refusal(), "refused"),
        (question("200 euros"), refusal(), "missed"),
    ],
)
def test_judges_one_reply(asked, reply, expected):
    assert outcome(asked, reply) == expected


def test_takes_each_share_of_its_own_questions():
    questions = [question("up to 200", id=id) for id in range(5)]
    questions += [question(id=5), question(id=6), question("never asked", id=7)]
    replies = [
        answer("It is up to **`200` euros**.", id=0),
        answer("Go **to Oslo** for up to 200.", id=1, rung="ADAPTIVE_RAG"),
        answer("Pass `**200**` to it.", "other.md", id=2, rung="ADAPTIVE_RAG"),
        refusal("a.md", "b.md", "travel.md", id=3),
        refusal("a.md", "b.md", "c.md", "travel.md", id=4),
        refusal(id=5),
        answer("It is **200**.", id=6, seconds=2),
    ]
    rungs = {
        "SELF_RAG": RungScore(answers=2, right=1),
        "ADAPTIVE_RAG": RungScore(answers=2, right=1),
        "CORRECTIVE_RAG": RungScore(answers=0, right=0),
    }
    assert score(questions, replies) == Score(
        n=7,
        right=40,
        refused=50,
        wrong=28.6,
        reached=60,
        median_s=2,
        rungs=rungs,
        bold_on_gold=33.3,
    )


def test_a_claim_is_kept_from_a_support_of_one_half():
    pairs = [{"id": id, "supported": id < 2} for id in range(3)]
    verdicts = [{"id": id, "support": support} for id, support in enumerate([0.5, 0.49, 0.1])]
    assert score_claims(pairs, verdicts) == ClaimScore(3, caught=100, kept=50, balanced=75)
    assert score_claims(pairs, verdicts[:1]) == ClaimScore(1, None, 100, None)


def test_the_command_prints_the_score_and_lists_misses(tmp_path, capsys):
    write_records(tmp_path / "questions.jsonl", [question("200"), question("Oslo", id=2)])
    write_records(tmp_path / "out.jsonl", [answer("It is 200."), answer("Rome.", id=2)])
    main([str(tmp_path), str(tmp_path / "out.jsonl"), "--misses"])
    printed = capsys.readouterr()
    assert json.loads(printed.out)["right"] == 50
    assert printed.err.startswith("2 wrong: What is the hotel cap?")


@pytest.mark.parametrize(
    ("replies", "message"),
    [
        ([answer("200"), {"id": 2, "error": "Down."}], 'Line 2: "refused" is missing'),
        ([answer("200"), answer("300")], "Line 2 repeats the id 1"),
        ([answer("200", id="other")], "None of these ids is in the set"),
    ],
)
def test_the_command_refuses_output_that_would_skew_a_figure(tmp_path, replies, message):
    write_records(tmp_path / "questions.jsonl", [question("200")])
    write_records(tmp_path / "out.jsonl", replies)
    with pytest.raises(SystemExit, match=message):
        main([str(tmp_path), str(tmp_path / "out.jsonl")])
