import json

PAIR = {"id": "a", "question": "How much leave?", "context": "Staff get 25 days of leave."}


def test_prints_each_answers_support_and_claims(run):
    rows = [
        PAIR | {"answer": "Staff get 25 days."},
        PAIR | {"id": 2, "answer": "Staff get 28 days."},
    ]
    finished = run("check", "-", stdin="\n".join(map(json.dumps, rows)))
    right, wrong = finished.rows
    assert (finished.code, right["id"], wrong["id"]) == (0, "a", 2)
    assert right["support"] >= 0.5 > wrong["support"]
    assert wrong["claims"] == [
        {
            "text": "Staff get 28 days.",
            "support": 0,
            "supported": False,
            "quote": PAIR["context"],
            "fault": "The evidence does not have “28”.",
        }
    ]


def test_a_bad_row_is_named_and_costs_no_other(run):
    good = PAIR | {"context": ["Hotels cost €90.", PAIR["context"]], "answer": "25 days [2]"}
    rows = [PAIR, PAIR | {"answer": " "}, PAIR | {"answer": "word " * 5000}, good]
    finished = run("check", "-", stdin="\n".join(map(json.dumps, rows)))
    assert finished.code == 1
    assert all('"answer"' in row["error"] for row in finished.rows[:3])
    assert finished.rows[3]["support"] >= 0.5
