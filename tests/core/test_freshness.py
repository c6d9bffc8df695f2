"""A quote stands through any change of layout, and through no change of meaning."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.documents import Part, Reading
from core.insight.freshness import Stretch
from ingest_jobs.chunker import chunk

QUOTE = "The cap is 1.5% of $200. Keep it < -4 degrees."


def stored(markdown):
    chunks = chunk(Reading((Part(markdown),)), "Title", lambda text: len(text) < 150)
    return Stretch("\n\n".join(each.text for each in chunks))


@settings(derandomize=True, max_examples=60, deadline=None)
@given(
    st.sampled_from(["", "- ", "3. ", "> "]),
    st.sampled_from(["", "**", "_"]),
    st.sampled_from([" ", "\n", "  "]),
    st.integers(0, 12),
)
def test_layout_and_neighbours_make_no_difference(marker, style, space, before):
    first, second = (f"{style}{each}{style}" for each in QUOTE.replace(". K", ".|K").split("|"))
    lines = f"{marker}{first.replace(' is ', f' is{space}')}\n{marker}{second}"
    assert stored(f"{'Other words. ' * before}\n\n{lines}\n\nMore words.").holds(QUOTE)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("1.5", "15"),
        ("1.5", "1,5"),
        ("%", ""),
        ("$", "€"),
        ("<", ">"),
        ("-4", "4"),
        ("is", "is not"),
        ("degrees.", "degrees, except in winter."),
        ("The", "Until 2020 the"),
        ("200.", "200. Contractors get none."),
    ],
)
def test_a_change_of_meaning_does(old, new):
    assert not stored(QUOTE.replace(old, new)).holds(QUOTE)
