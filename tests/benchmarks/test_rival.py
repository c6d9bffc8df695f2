"""The parts of the rival that need no Haystack."""

import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.processes import BenchmarkError
from benchmarks.rival import prepare_environment
from benchmarks.rival_pipeline import sentence_around, split_into_chunks


@settings(derandomize=True, max_examples=50)
@given(st.integers(1, 4000) | st.sampled_from([1000, 1001, 1700, 1701]))
def test_chunks_cover_the_text_and_overlap_by_300(length):
    text = "".join(map(chr, range(256, 256 + length)))
    first, *later = split_into_chunks(text)
    assert first + "".join(chunk[300:] for chunk in later) == text
    assert len(first) <= 1000
    assert all(300 < len(chunk) <= 1000 for chunk in later)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Go by train. The cap is $200.50 a night! Ask first.", "The cap is $200.50 a night!"),
        ("# Caps\n200 a night\nMore", "200 a night"),
        ("It is 200. Ask first.", "It is 200."),
        ("word " * 50 + "200", "word " * 40 + "200"),
    ],
)
def test_an_answer_is_widened_to_its_sentence(text, expected):
    assert sentence_around(text, text.index("200"), text.index("200") + 3) == expected


def test_an_environment_that_exists_is_used_as_it_is(tmp_path):
    assert prepare_environment(tmp_path) == tmp_path / "bin/python"
    assert list(tmp_path.iterdir()) == []


def test_a_failed_install_leaves_no_environment(tmp_path, monkeypatch):
    failing = tmp_path / "python"
    failing.write_text('#!/bin/sh\nmkdir "$3"; echo "No space left." >&2; exit 1\n')
    failing.chmod(0o755)
    monkeypatch.setattr(sys, "executable", str(failing))
    with pytest.raises(BenchmarkError, match="No space left"):
        prepare_environment(tmp_path / "env")
    assert not (tmp_path / "env").exists()
