"""From Markdown to chunks of plain text."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.documents import Part, Reading
from ingest_jobs.chunker import MAX_CHARACTERS, chunk
from ingest_jobs.readers import registry


def chunks(markdown, fits=lambda text: True):
    return chunk(registry.read(markdown.encode(), ".md"), "file", fits)


@pytest.mark.parametrize(
    ("markdown", "text"),
    [
        ("See [the **guide**](https://x.example/a) ![logo](a.png)<!-- todo -->", "See the guide"),
        ("Wrapped\nline <b>bold</b> {% include a %}", "Wrapped line bold"),
        ("Set <account-id> in List<String>, x < y", "Set <account-id> in List<String>, x < y"),
        ('Use `"{:.2f}".format(x)` or `${#a[@]}`', 'Use `"{:.2f}".format(x)` or `${#a[@]}`'),
        ("The cap is ~~$100~~ $120.", "The cap is $120."),
        ("4. four\n5. five\n   * deep", "4. four\n5. five\n  - deep"),
        ("| City | Cap |\n|-|-|\n| Oslo | 210 |", "City: Oslo | Cap: 210"),
        ("> [!WARNING]\n> Hot.", "Warning: Hot."),
        ("~~~sh\nmake  run\n~~~", "```\nmake  run\n```"),
        ("<table><tr><th>City<th>Cap<tr><td>Oslo<td>210</table>", "City: Oslo | Cap: 210"),
    ],
)
def test_markup_leaves_and_text_stays(markdown, text):
    assert [piece.text for piece in chunks(markdown)] == [text]


def test_a_chunk_carries_its_title_and_heading_path():
    found = chunks("# VPN\n\nIntro.\n\n## Old\n\n### Address\n\nA.\n\n## New\n\nB.\n\n## Port 443")
    assert [(piece.path, piece.text) for piece in found] == [
        ("VPN", "Intro."),
        ("VPN > Old > Address", "A."),
        ("VPN > New", "B."),
        ("VPN", "Port 443"),
    ]


@pytest.mark.parametrize("heading", ["Gym", "Gym and pool", "How do I claim for the gym?"])
@pytest.mark.parametrize("body", ["<!-- £40 -->", "~~£40~~", "<p hidden>£40</p>", "{{ site.cap }}"])
def test_a_heading_whose_body_is_unseen_gives_no_chunk(heading, body):
    found = chunks(f"## Desks\n\nBook one.\n\n## {heading}\n\n{body}\n\n## Lunch\n\nFree.")
    assert [piece.text for piece in found] == ["Book one.", "Free."]


@pytest.mark.parametrize(
    "markdown", ["## The gym closes on Fridays", "## Owner: Ana", "## Ana Ruiz\n\n## Treasurer"]
)
def test_headings_that_are_the_content_stay(markdown):
    assert [piece.text for piece in chunks(markdown)] == [markdown.replace("## ", "")]


def test_headings_carry_over_from_page_to_page():
    reading = Reading((Part("## Fees\n\nA.", "page 1", 1), Part("B.", "page 2", 2)))
    last = chunk(reading, "file", lambda text: True)[-1]
    assert (last.section, last.page) == ("Fees", 2)


def test_each_piece_of_a_long_list_keeps_its_lead_in():
    found = chunks("Never share:\n\n" + "".join(f"- secret number {n}\n" for n in range(200)))
    assert len(found) > 3
    assert all("Never share:" in piece.searchable for piece in found)


def test_dense_text_fits_the_embedder(models):
    text = " ".join(f"db.x{n}z.q{n}" for n in range(400))
    assert all(
        models.embedder.fits(piece.searchable) for piece in chunks(text, models.embedder.fits)
    )


FORMS = [
    "{}.",
    "## {}",
    "- {}",
    "1. {}\n   - {}",
    "```\n{}\n{}\n```",
    "> {}",
    "| {} |\n|-|\n| {} |",
]


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(st.tuples(st.sampled_from(FORMS), st.sampled_from([1, 7, 90, 400])), max_size=8))
def test_no_word_is_lost_and_no_chunk_is_too_long(blocks):
    words = (f"w{n}" for n in range(10**6))
    markdown = "\n\n".join(
        form.format(*(" ".join(next(words) for _ in range(size)) for _ in range(2)))
        for form, size in blocks
    )
    found = chunks(markdown)
    kept = set(re.findall(r"w\d+", " ".join(piece.searchable for piece in found)))
    assert set(re.findall(r"w\d+", markdown)) <= kept
    assert all(len(piece.lead + piece.text) <= MAX_CHARACTERS for piece in found)
    assert all(piece.text.count("```") % 2 == 0 for piece in found)
