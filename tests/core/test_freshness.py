"""A quote stands through any change of layout, and through no change of meaning."""

import datetime as dt
from dataclasses import replace
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.documents import Part, Reading
from core.insight.freshness import Freshness, Stretch
from ingest_jobs import chunker
from ingest_jobs.chunker import chunk
from ingest_jobs.readers import registry
from tests.bot.slack.outcomes import PAGE, answer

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


def test_a_quote_stands_when_an_unchanged_page_is_read_better(local_site, monkeypatch):
    page = """Give a shout in {% slack_channel "help" %}. Leave is 25<sup>2</sup> days.
{% comment %}The Leeds office closes in September.{% endcomment %}"""
    quotes = ["Give a shout in .", "Leave is 252 days.", "The Leeds office closes in September."]
    with monkeypatch.context() as earlier:
        earlier.setattr(chunker, "VERSION", 0)
        earlier.setattr(registry, "_parse", lambda *_: Reading((Part(" ".join(quotes)),)))
        local_site.sync({PAGE.document: page})
    now, place = dt.datetime.now(dt.UTC), replace(PAGE, section="")
    answers = [replace(answer(quote, page=place), asked_at=now) for quote in quotes]

    def standing():
        freshness = Freshness(local_site.library, SimpleNamespace(embedder=local_site.embedder))
        return [freshness.stands(each) for each in answers]

    assert standing() == [True, True, True]
    local_site.sync()
    assert standing() == [True, False, False]
    local_site.sync({PAGE.document: page.replace("Give", "Never give")})
    assert standing() == [False, False, False]
