import json

import pytest

from bot import jsonl
from bot.questions import QuestionRow
from core.errors import InputError

ROWS = [{"id": "a", "question": "Is the Málaga office open?"}, {"id": 2, "question": "Why?"}]
LINES = [json.dumps(row, ensure_ascii=False) for row in ROWS]


@pytest.fixture
def read(tmp_path):
    def read(data):
        (tmp_path / "rows").write_bytes(data)
        return list(jsonl.read_rows(tmp_path / "rows", QuestionRow))

    return read


@pytest.mark.parametrize(
    "data",
    [
        *("\r\n".join(LINES).encode(name) for name in ("utf-8-sig", "utf-16", "cp1252")),
        ("\n \n" + ",\n\n".join(LINES) + "\n\n").encode(),
        "\n".join(LINES).replace('"question"', '"Question "').encode(),
        json.dumps(ROWS, indent=2).encode(),
        json.dumps([row | {"history": None} for row in ROWS]).encode(),
    ],
)
def test_a_file_as_people_save_it_gives_the_same_rows(read, data):
    assert [{"id": row.id, "question": row.value.question} for row in read(data)] == ROWS


@pytest.mark.parametrize(
    ("line", "error"),
    [
        ("Why?", "Line 2 is not JSON"),
        pytest.param("[" * 100_000, "Line 2 is not JSON", id="deep"),
        ("[1]", "Line 2 is not a JSON object"),
        ('{"question": 1}', 'Line 2: "question" should be a valid string'),
        ('{"question": "a", "history": [{"role": "x", "text": ""}]}', '"history.0.role" should be'),
    ],
)
def test_a_bad_line_is_named_and_the_next_is_read(read, line, error):
    first, bad, last = read("\n".join([LINES[0], line, LINES[1]]).encode())
    assert (bad.value, bad.id, first.error, last.value.question) == (None, 2, "", "Why?")
    assert error in bad.error


@pytest.mark.parametrize(("data", "message"), [(b" \n", "is empty"), (b"{}\n" * 40, "Split it")])
def test_an_empty_or_oversized_file_is_refused(read, monkeypatch, data, message):
    monkeypatch.setattr(jsonl, "MAX_FILE_BYTES", 100)
    with pytest.raises(InputError, match=message):
        read(data)
