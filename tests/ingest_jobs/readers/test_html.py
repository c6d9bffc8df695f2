import datetime as dt

import pytest

from ingest_jobs.readers import registry
from tests.ingest_jobs.readers.files import markdown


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
