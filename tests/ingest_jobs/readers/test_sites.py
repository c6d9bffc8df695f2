"""Markdown as documentation sites write it gives the text that their readers see."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ingest_jobs.readers import registry
from tests.ingest_jobs.readers.passages import chunks, links, passages, text

UNSEEN = [
    "{% comment %}@{% endcomment %}",
    "{%- comment -%}{% comment %}a{% endcomment %}@{%- endcomment -%}",
    "{# @ #}",
    "{{/* @ */}}",
    "{/* @ */}",
    "{{< comment >}}@{{< /comment >}}",
    "{::comment}@{:/comment}",
    "%% @ %%",
    "<!-- @ -->",
    "{% if false %}@{% endif %}",
    "{% capture later %}@{% endcapture %}",
    "<div hidden>@</div>",
    '<div style="display: none"><div>a</div>@</div>',
    '<style>.old { display: none }</style><div class="old">@</div>',
    "<del>@</del>",
    "<div style='text-decoration: line-through'>@</div>",
]


@pytest.mark.parametrize("form", UNSEEN)
@pytest.mark.parametrize(
    "secret", ["Leeds shuts", "\n\n## Plan {#plan}\n\nLeeds\n\n```\nshuts\n```\n\n"]
)
def test_what_readers_do_not_see_is_left_out(form, secret):
    assert passages(f"Before.\n\n{form.replace('@', secret)}\n\nAfter.") == [
        ("", "Before.\n\nAfter.")
    ]


@pytest.mark.parametrize("form", UNSEEN)
def test_code_is_as_it_was_written(form):
    assert text(f"Use `{form}`.\n\n~~~\n{form}\n~~~\n\nOr:\n\n    a {form}").count(form) == 3


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("It is <s>20</s> ~~21~~ ~22~ {--23--}<span hidden>24</span> 25.", "It is 25."),
        ("About ~5 to ~10 in ~/a, 100%% of H~2~O.", "About ~5 to ~10 in ~/a, 100%% of H~2~O."),
        ("Use <code>{{ a }}</code>.<div hidden>\n[b]: c d\n</div>", "Use `{{ a }}`."),
        ("Set <name> in <table> or <s>, then go.", "Set <name> in <table> or <s>, then go."),
        ('Ask in {% slack_channel "help" %}.', "Ask in #help."),
        ('Ask {% slack_channel\n  "ux" "the guild" %}.', "Ask the guild."),
        ('It is {{< badge text="beta" >}} now.', "It is beta now."),
        ('See {% image "a/b.png" "A cat" %} it.', "See it."),
        ('{% include note.html content="Bring ID." %}', "Note: Bring ID."),
        ('{{< alert color="warning" >}}\nHot.\n{{< /alert >}}', "Warning: Hot."),
        ('{% hint style="danger" %}\n    Hot.\n{% endhint %}', "Danger: Hot."),
        ('{% alert "Mind", "warning" %}\n  Hot.\n{% endalert %}', "Warning: Mind\n\nHot."),
        (
            '!!! warning "Restart"\n\n    On **Sunday**.\n\nEnd.',
            "Warning: Restart\n\nOn Sunday.\n\nEnd.",
        ),
        ("1. Go.\n\n    !!! tip\n        Slowly.\n\n1. Stop.", "1. Go.\n  Tip: Slowly.\n2. Stop."),
        (
            ":::tip[Speed]\nCache it.\n:::\n\n:::note\n\nHot.\n\n:::",
            "Tip: Speed\n\nCache it.\n\nNote: Hot.",
        ),
        ('{{% notice tip "Mind" %}}\nHot.\n{{% /notice %}}', "Tip: Mind\n\nHot."),
        ("{% note %}\n**Note:** Hot.\n{% endnote %}", "Note: Hot."),
        ("> [!warning] Oven\n> Hot.", "Warning: Oven\nHot."),
        ('> [!div class="next"]\n> [Go](a.md)\n\n:::image source="a.png":::', "Go"),
        ("{% highlight sh %}\na *b*\n{% endhighlight %}", "```\na *b*\n```"),
        (
            "{% raw %}Write {{ a }}.{% endraw %} `{% raw %}{{ site.b }}{% endraw %}`",
            "Write {{ a }}. `{{ site.b }}`",
        ),
        ("import A from './a.mdx';\n\nimport duty is due.\n\n<A/>", "import duty is due."),
        (
            "Ask [[Teams/Ops|Desks]], [[Pay#Dates]] ![[a.png]] ==now==. ^a1b2c3",
            "Ask Desks, Pay > Dates now.",
        ),
        ('* TOC\n{:toc}\n\n[Go](a.md){:target="_blank"}{ .b }\n{: .note}', "Go"),
        ("£500<sup>1</sup>, 25<sup>a</sup>, 30² and 2<sup>nd</sup>", "£500^1, 25^a, 30^2 and 2nd"),
        (
            '- [x] Keys\n- [ ] Card\n\n<input type="checkbox" checked> Desk',
            "- ☒ Keys\n- ☐ Card\n\n☒ Desk",
        ),
        ("|A|B|\n|-|-|\n|1|2|\n<!-- |3|4| -->\n|5|:material-check:|", "A: 1 | B: 2\nA: 5 | B: ✓"),
        ("|||\n|-|-|\n|Host|a<br>b|\n|Port|1|", "Host | a b\nPort | 1"),
    ],
)
def test_a_sites_syntax_reads_as_its_text(source, expected):
    assert text(source) == expected


@pytest.mark.parametrize(
    "variable",
    [
        "{{ site.email }}",
        "`{{ site.email }}`",
        '{{< param "email" >}}',
        "{{< email >}}",
        "{% data variables.email %}",
        "{{ page.days | times: 2 }}",
        "<Email />",
        "{% if site.uk %}a@b.test{% else %}c@d.test{% endif %}",
        '<code class="expression">space.vars.email</code>',
    ],
)
def test_a_sentence_or_cell_with_an_unfilled_variable_is_left_out(variable):
    cell = variable.replace("|", "")
    page = f"[One](a.md). Mail [us](b.md) at {variable}. [Two](c.md).\n\n|A|B|\n|-|-|\n|1|{cell}|"
    assert text(page) == "One. Two.\n\nA: 1"
    assert links(page) == [("One", "a.md"), ("Two", "c.md")]


def test_a_variable_that_the_page_defines_is_filled_in():
    page = """---\ndays: 25\nuk: true\n---\n{% assign who = "Staff" %}
{{ who }} get {{ page.days }}, {{< param days >}}
{% if page.uk %}here{% else %}there{% endif %}."""
    assert text(page) == "Staff get 25, 25 here."


@pytest.mark.parametrize(
    ("around", "tab"),
    [
        ("{% tabs %}\n@\n{% endtabs %}", '{% tab title="#" %}\n@\n{% endtab %}'),
        ("{{< tabpane >}}\n@\n{{< /tabpane >}}", '{{% tab header="#" %}}@{{% /tab %}}'),
        ('{{< tabs "id" >}}\n@\n{{< /tabs >}}', '{{< tab "#" >}} @ {{< /tab >}}'),
        ("<Tabs>\n@\n</Tabs>", '  <TabItem value="v" label="#">\n    @\n  </TabItem>'),
        ("@", '=== "#"\n\n    @\n'),
        ("@", '??? note "#"\n    @\n'),
        ("@", "> [!faq]- #\n> @\n"),
        ("@", "<details>\n<summary>#</summary>\n\n@\n\n</details>\n"),
    ],
)
def test_a_tabs_title_is_the_heading_of_its_content_alone(around, tab):
    plans = [("Free", "Kept 7 days."), ("Team", "Kept 90 days.")]
    tabs = "\n".join(tab.replace("#", title).replace("@", body) for title, body in plans)
    assert passages(f"## Logs\n\nA.\n\n{around.replace('@', tabs)}\n\nB.") == [
        ("Logs", "A."),
        *((f"Logs > {title}", body) for title, body in plans),
        ("Logs", "B."),
    ]


def test_mdx_keeps_what_components_wrap():
    source = """\
export const a = 1;

<Steps items={[{a: "<b>"}]}>
    Press <Kbd>Enter</Kbd>{' '}in `<Shell>`. It costs {props.price}.

    ```js
    import x from "y"
    ```
</Steps>
"""
    assert text(source, ".mdx") == 'Press Enter in `<Shell>`.\n\n```\nimport x from "y"\n```'


def test_a_footnote_is_read_in_the_section_that_refers_to_it():
    page = (
        "## Leave\n\nIt is 25[^a] days.\n\n## Pay\n\nMonthly.\n\n[^a]:\n    Pro rata.\n[^b]: Old."
    )
    assert passages(page) == [("Leave", "It is 25^1 days.\n\n^1 Pro rata."), ("Pay", "Monthly.")]


def test_html_inside_markdown_keeps_its_structure_and_its_references():
    page = """<h2>Office</h2>
<table>
  <tr><td><b>Floor</b></td><td>35</td></tr>

      <tr><td><b>Chat</b></td><td>{% slack_channel "chi" %}</td></tr>
</table>

See [the map][m]<br>today.

[m]: https://maps.test/a
"""
    assert passages(page) == [("Office", "Floor | 35\nChat | #chi\n\nSee the map\ntoday.")]
    assert links(page) == [("the map", "https://maps.test/a")]


@pytest.mark.parametrize("marker", ["- ", "> "])
@pytest.mark.parametrize("depth", [60, 400])
def test_no_text_is_lost_to_deep_nesting(marker, depth):
    lead = "  " if marker == "- " else marker
    page = "".join(f"{lead * n}{marker}w{n}\n" for n in range(depth)) + f"\nw{depth}"
    assert len(set(re.findall(r"w\d+", text(page)))) == depth + 1


FRAGMENTS = [
    *("{% a %}", "{% enda %}", '{{< tab "t" >}}', "{{< /tab >}}", "{{ x }}", "<B>", "</B>", "<b>"),
    *("</b>", "<div>", "<td>", "!!! a", ":::a", ":::", "[[a/b]]", "[^a]", "[^a]:", "[", "](u)"),
    *("`", "```", "\n", "\n\n", "    ", "> ", "- ", "# ", "|", "|-|-|\n", "word ", "A. ", "~~"),
]


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.lists(st.sampled_from(FRAGMENTS), max_size=25).map("".join))
def test_any_mix_of_syntax_gives_clean_chunks(source):
    for chunk in chunks(source):
        assert not re.search(r"[\x00-\x08]", chunk.searchable)
        assert all(chunk.text[link.start : link.end].strip() for link in chunk.links)


@pytest.mark.parametrize(
    "page", ["It costs ~$5 a month (~$60 a year).", "Allow ~£40-~£50.", "Wait ~1 hour (~ 60 min)."]
)
def test_a_tilde_that_means_about_strikes_nothing_out(page):
    assert text(page) == page


def test_a_comment_inside_braces_ends_where_it_is_closed():
    assert text("Write { /* a */ b } there.\n\nThe cap is 40.").endswith("The cap is 40.")
    assert text("{/* a */ /* b */}The cap is 40.") == "The cap is 40."


def test_an_unfilled_variable_is_accounted_for():
    reading = registry.read(b"The cap is {{ site.cap }}.", ".md")
    assert reading.left_out == ("1 unfilled or blacked-out value",)
