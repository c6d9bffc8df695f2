import datetime as dt

import pytest

from ingest_jobs.readers import registry
from tests.ingest_jobs.readers.files import markdown
from tests.ingest_jobs.readers.passages import chunks, links, passages, text


def test_a_page_loses_its_navigation_and_hidden_parts():
    page = """<title>Leave | Acme</title>
    <meta property="article:modified_time" content="2024-05-03">
    <header><a href="/">Acme</a></header><nav>Home</nav><script>track()</script>
    <div class="left-sidebar"><a href="/pay">Pay</a></div><div id="cookie-banner">Accept?</div>
    <h1>Leave<a href="#leave">#</a></h1><p>It is <del>20</del> 25 days.<!-- or 30 --></p>
    <p hidden>Secret</p><p style="DISPLAY: none">Secret</p><button>Copy</button>
    <div class="menu">Soup on Fridays.</div><div role="tabpanel" hidden>On Linux too.</div>
    <footer>© Acme</footer>"""
    reading = registry.read(page.encode(), ".html")
    assert (reading.title, reading.date) == ("Leave | Acme", dt.date(2024, 5, 3))
    expected = "# Leave\n\nIt is 25 days.\n\nSoup on Fridays.\n\nOn Linux too."
    assert reading.parts[0].markdown == expected


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("<p>Ad</p><main><p>Text</p><aside>Note</aside></main>", "Text\n\nNote"),
        ("<ol start=4><li>A<ul><li>B</ul><li>C</ol>", "4. A\n\n   - B\n5. C"),
        ("<ul><li>A</li><ul><li>B</li></ul></ul>", "- A\n  - B"),
        ('<pre><code class="language-sh">a *\n  <b>b</b></code></pre>', "```sh\na *\n  b\n```"),
        ("<p>Set <code>a_b*c</code> to &lt;<i>b</i>&gt;<br># 1", "Set `a_b*c` to \\<b>  \n\\# 1"),
        ("<p>10<sup>3</sup> on the 1<sup>st</sup>", "10^3 on the 1st"),
        ("<table><tr><td><h2>Left</h2><td>Right</table>", "## Left\n\nRight"),
        (
            "<table><tr><th>Owner<td>Ann<tr><th>State<td>Live</table>",
            "|  |  |\n| --- | --- |\n| Owner | Ann |\n| State | Live |",
        ),
    ],
)
def test_structure_is_kept(source, expected):
    assert markdown(source, ".html") == expected


def test_merged_cells_give_each_value_its_own_header():
    table = """<table><caption>Caps</caption>
    <tr><th rowspan=2>City<th colspan=2>Hotel<tr><th>Winter<th>Summer
    <tr><td>Oslo<td rowspan=2>150<td><p>210</p><p>a|b</p><tr><td>Bergen<td>190</table>"""
    assert markdown(table, ".html").splitlines() == [
        "Caps",
        "",
        "| City | Hotel Winter | Hotel Summer |",
        "| --- | --- | --- |",
        "| Oslo | 150 | 210 a\\|b |",
        "| Bergen | 150 | 190 |",
    ]


def test_restructured_text_keeps_sphinx_content_and_reads_no_other_file(tmp_path):
    secret = tmp_path / "secret.txt"
    secret.write_text("hunter2")
    source = f"""\
VPN
===

See :ref:`the guide <vpn-guide>` and ``a_b``.

.. a comment

.. deprecated:: 2.0

   Use the new host.

.. code-block:: sh
   :caption: Connect

   vpn up

.. include:: {secret}

.. csv-table::
   :file: {secret}

==== ====
Host Port
==== ====
vpn  443
==== ====
"""
    assert markdown(source, ".rst").split("\n\n") == [
        "# VPN {#vpn}",
        "See the guide and `a_b`.",
        "Deprecated: 2.0",
        "Use the new host.",
        "```\nvpn up\n```",
        "| Host | Port |\n| --- | --- |\n| vpn | 443 |",
    ]


def test_the_pages_own_style_sheet_hides_and_strikes_out():
    page = """<style>.old { text-decoration: line-through } #plan p, .x { display: none }
    .x.open { display: block } @media print { .y { display: none } }</style>
    <p>It is <span class="old">four</span> two days.<div id="plan"><p>Secret</div>
    <p class="x">Secret<p class="x open">Open.<p class="y">On screen.<p class="hidden">Secret
    <button aria-controls="a">Why?</button><div class="x" id="a">Because.</div>"""
    assert text(page, ".html") == "It is two days.\n\nOpen.\n\nOn screen.\n\nBecause."


@pytest.mark.parametrize(
    "tabs",
    [
        "<ul><li role=tab>Free<li role=tab>Team</ul>"
        "<div role=tabpanel>7</div><div role=tabpanel hidden>90</div>",
        "<button role=tab id=b>Team</button><button role=tab aria-controls=p>Free</button>"
        "<div role=tabpanel id=p>7</div><div role=tabpanel aria-labelledby=b>90</div>",
        "<div class=tabbed-set><input type=radio checked><input type=radio>"
        "<div class=tabbed-labels><label>Free</label><label>Team</label></div>"
        "<div class=tabbed-block>7</div><div class=tabbed-block>90</div></div>",
        "<details><summary>Free</summary>7</details><details><summary>Team</summary>90</details>",
    ],
)
def test_a_tabs_title_is_the_heading_of_its_panel(tabs):
    assert passages(f"{tabs}<p>End.", ".html") == [("Free", "7"), ("Team", "90"), ("", "End.")]


def test_links_boxes_and_anchors_are_kept():
    page = """<base href="https://a.test/hr/"><h2 id="go">Claims</h2>
    <p>Go!<a href="form (1)"> the <b>[new]</b> form </a>or <a href="javascript:a()">this</a>.
    <p><input type=checkbox checked> Keys <input type=checkbox> Card <input type=hidden value=x>"""
    [chunk] = chunks(page, ".html")
    assert (chunk.anchor, chunk.text) == ("go", "Go! the [new] form or this.\n\n☒ Keys ☐ Card")
    assert links(page, ".html") == [("the [new] form", "https://a.test/hr/form%20%281%29")]


def test_a_page_with_front_matter_is_a_template():
    page = "<p>Hi.{% comment %}Secret{% endcomment %} Mail {{ site.mail }}.</p>"
    assert passages(f"---\narchived: true\n---\n{page}", ".html") == [("Archived", "Hi.")]
    assert registry.read(f"---\ndraft: true\n---\n{page}".encode(), ".html").is_draft


def test_restructured_text_reads_as_its_site_shows_it():
    source = """\
.. role:: strike

It is :strike:`20` 25 days. The version is |release|. We are |firm|.
See `the form <https://a.test/f>`_ and :doc:`pay <../pay>`.

.. |firm| replace:: Acme

.. todo:: Secret

.. only:: internal

   Secret

.. tab-set::

   .. tab-item:: Free

      Seven.

End.
"""
    assert passages(source, ".rst") == [
        ("", "It is 25 days. We are Acme. See the form and pay."),
        ("Free", "Seven."),
        ("", "End."),
    ]
    assert links(source, ".rst") == [("the form", "https://a.test/f"), ("pay", "../pay.rst")]


@pytest.mark.parametrize(
    ("css", "is_seen"),
    [
        ("@media screen { .a { display: none } }", False),
        ("@media print { .a { display: none } }", True),
        ("@media screen and (max-width: 600px) { .a { display: none } }", True),
        (".a { display: none } @media (min-width: 600px) { .a { display: block } }", True),
    ],
)
def test_a_page_is_read_as_a_wide_screen_shows_it(css, is_seen):
    assert ("£40" in markdown(f"<style>{css}</style><p>Cap<p class=a>£40", ".html")) == is_seen
