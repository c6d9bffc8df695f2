"""Confluence's and Notion's own markup reads as their pages show it."""

import pytest

from ingest_jobs.sources.confluence_markup import to_html
from ingest_jobs.sources.notion_markup import NotionBlock, blocks_html, properties_html
from tests.ingest_jobs.readers.passages import chunks, links, passages, text


def macro(name, body, **parameters):
    given = (f'<ac:parameter ac:name="{k}">{v}</ac:parameter>' for k, v in parameters.items())
    inner = f"{''.join(given)}<ac:rich-text-body><p>{body}</p></ac:rich-text-body>"
    return f'<ac:structured-macro ac:name="{name}">{inner}</ac:structured-macro>'


def confluence(storage):
    return to_html("Page", storage, str, "ENG")


def test_confluence_keeps_titles_and_warnings_and_drops_what_is_hidden():
    storage = (
        macro("excerpt", "Secret", hidden="true")
        + macro("show-if", "Secret", group="hr")
        + macro("expand", "Seven.", title="Free")
        + macro("warning", 'It is <span style="text-decoration: line-through;">cold</span> hot.')
    )
    assert passages(confluence(storage), ".html") == [
        ("Free", "Seven."),
        ("", "Warning: It is hot."),
    ]


def test_confluence_links_lead_to_pages_and_headings():
    page = confluence(
        '<h2>Roll back</h2><p><ac:link><ri:page ri:content-title="Q&amp;A page" /></ac:link>, '
        '<ac:link ac:anchor="Pay day"><ri:page ri:space-key="HR" ri:content-title="Pay" />'
        "<ac:plain-text-link-body><![CDATA[dates]]></ac:plain-text-link-body></ac:link></p>"
    )
    assert chunks(page, ".html")[0].anchor == "Roll-back"
    assert links(page, ".html") == [
        ("Q&A page", "/wiki/pages/viewpage.action?spaceKey=ENG&title=Q%26A+page"),
        ("dates", "/wiki/pages/viewpage.action?spaceKey=HR&title=Pay#Pay-day"),
    ]


@pytest.mark.parametrize(
    ("number", "number_format", "shown"),
    [
        (0.07, "percent", "7%"),
        (1, "percent", "100%"),
        (-1200.5, "pound", "-£1,200.50"),
        (0.004, "dollar", "$0.004"),
        (500, "yen", "¥500"),
        (90, "danish_krone", "90.00 danish krone"),
        (12000, "number_with_commas", "12,000"),
        (2026, "number", "2026"),
    ],
)
def test_notion_numbers_follow_their_columns_format(number, number_format, shown):
    page = properties_html({"Cap": {"type": "number", "number": number}}, {"Cap": number_format})
    assert text(page, ".html") == f"Cap: {shown}"


def test_notion_keeps_links_anchors_and_the_titles_of_toggles():
    def block(kind, *pieces, children=(), **body):
        rich_text = [{"plain_text": words, "href": href} for words, href in pieces]
        fields = {kind: {"rich_text": rich_text, **body}}
        return NotionBlock(id="ab-12", type=kind, children=list(children), **fields)

    step = block("to_do", ("Use ", None), ("the ", "/f0"), ("form", "/f0"), checked=True)
    mark = block("bookmark", url="https://a.test/")
    toggle = block("toggle", ("Claims", None), children=[step, mark])
    page = blocks_html([block("heading_1", ("Money", None)), toggle])
    [chunk] = chunks(page, ".html")
    assert (chunk.section, chunk.anchor) == ("Money > Claims", "ab12")
    assert chunk.text == "- ☒ Use the form\n\nhttps://a.test/"
    assert links(page, ".html") == [("the form", "/f0"), ("https://a.test/", "https://a.test/")]
