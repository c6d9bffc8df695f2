"""A link goes from a document to the quote that holds its label, and leads where it should."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.report import as_json
from core.addresses import file_address, resolve, section_address
from core.documents import Chunk, Passage
from core.links import links_in
from core.settings.sources import FolderConfig
from core.types import Question
from tests.ingest_jobs.readers.passages import chunks

REPOSITORY = "https://git.test/team/docs/blob/main"
SITE = "https://site.test/docs"


def passage(chunk=None, base=SITE, path="hr/leave.md"):
    url = base and file_address(base, path, is_published=base == SITE)
    return Passage("1", "docs", path, 0, chunk or Chunk("Leave", (), "Text."), url=url)


def found(text, markdown):
    links = links_in(text, [passage(chunk) for chunk in chunks(markdown)])
    return [(text[link.start : link.end], link.address) for link in links]


@pytest.mark.parametrize(
    ("base", "address", "expected"),
    [
        (REPOSITORY, "pay.md#dates", f"{REPOSITORY}/hr/pay.md#dates"),
        (REPOSITORY, "/it/vpn.md", f"{REPOSITORY}/it/vpn.md"),
        (SITE, "../it/vpn.md#mac", f"{SITE}/it/vpn#mac"),
        (SITE, "index.md", f"{SITE}/hr/"),
        (SITE, "../pay/", f"{SITE}/hr/pay/"),
        (SITE, "/it/", f"{SITE}/it/"),
        (SITE, "/docs/it/", f"{SITE}/it/"),
        (SITE, "form.pdf", f"{SITE}/hr/form.pdf"),
        (SITE, "#sick", f"{SITE}/hr/leave#sick"),
        (SITE, "https://git.test/a.md", "https://git.test/a.md"),
        (None, "mailto:hr@site.test", "mailto:hr@site.test"),
        (None, "pay.md", None),
        *((SITE, bad, None) for bad in ("javascript:a()", "file:///a", "http://", "http://[")),
    ],
)
def test_an_address_is_resolved_against_its_document(base, address, expected):
    assert resolve(address, passage(base=base)) == expected


def test_a_citation_opens_its_section_or_page():
    page = "# Leave\n\nA.\n\n## Sick & `ill`?\n\nB.\n\n## Pay {#cash}\n\nC.\n\n## Sick & ill\n\nD."
    assert [section_address(passage(chunk)) for chunk in chunks(page)] == [
        f"{SITE}/hr/leave{anchor}" for anchor in ("", "#sick--ill", "#cash", "#sick--ill-1")
    ]
    scanned = passage(Chunk("Leave", (), "Text.", page=3), path="leave.pdf")
    assert section_address(scanned) == f"{SITE}/leave.pdf#page=3"


def test_like_labels_are_told_apart_by_their_surroundings():
    page = "Claim [here](https://a.test). Book [here](https://b.test). We work here."
    assert found("Book here. We work here.", page) == [("here", "https://b.test")]


def test_a_models_sentence_gets_a_link_only_by_repeating_a_label():
    page = "Send the [Expense form](https://a.test) or ask [here](https://b.test) today."
    assert found("Staff here use the expense form, at https://c.test.", page) == [
        ("expense form", "https://a.test")
    ]


@settings(derandomize=True, deadline=None, max_examples=25)
@given(st.lists(st.sampled_from(["- ", "", "\n", "> ", "\n1. "]), min_size=1, max_size=80))
def test_each_link_keeps_its_address_wherever_chunks_are_cut(markers):
    lines = (f"{m}For case {n} apply [here](https://a.test/{n})." for n, m in enumerate(markers))
    page = "\n".join(lines)
    pieces = chunks(page)
    assert not any("a.test" in piece.searchable for piece in pieces)
    assert found("\n\n".join(piece.text for piece in pieces), page) == [
        ("here", f"https://a.test/{n}") for n in range(len(markers))
    ]


def test_links_are_stored_and_follow_the_sources_address_with_no_new_embedding(site):
    site.sync({"hr/claims.md": "## Expenses\n\nSubmit a claim on [the form](form.md)."})
    site.sources = [FolderConfig(name="docs", path=site.docs, base_url=SITE, published=True)]
    site.sync()
    [stored] = site.nearest("claim")
    assert site.embedder.texts == []
    assert section_address(stored) == f"{SITE}/hr/claims#expenses"
    assert [link.address for link in links_in(stored.chunk.text, [stored])] == [f"{SITE}/hr/form"]


def test_an_answer_shows_its_link_and_is_stored_with_it(make_citewell):
    app = make_citewell({"a.md": "# Expenses\n\nSubmit an expense claim [here](https://a.test/c)."})
    answer = app.engine.ask(Question("Where do I submit an expense claim?", app.source_names))
    assert "[here](https://a.test/c)" in as_json(answer)["answer"]
    assert app.answers.get(answer.id) == answer
