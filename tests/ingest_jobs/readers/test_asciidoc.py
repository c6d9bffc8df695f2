import datetime as dt

import pytest

from ingest_jobs.readers import registry
from tests.ingest_jobs.readers.files import CAPS, CAPS_TABLE, markdown


def blocks(text):
    return markdown(text, ".adoc").split("\n\n")


def test_headings_lists_code_and_attributes_are_read():
    text = """\
= Deploys
:revdate: 2024-05-03
:hour: noon

== Steps
They run at *{hour}*,
each day.

. Build
** [x] tests
. Ship

[source,sh]
----
make *all*
// kept
----
Owner:: Ann
"""
    assert blocks(text) == [
        *("# Deploys", "## Steps", "They run at noon, each day."),
        *("1. Build", "   - ☒ tests", "2. Ship", "```\nmake *all*\n// kept\n```", "Owner: Ann"),
    ]
    assert registry.read(text.encode(), ".adoc").date == dt.date(2024, 5, 3)


@pytest.mark.parametrize(("style", "between"), [("", " "), ('[cols="1,2*"]\n', "\n")])
def test_a_table_reads_the_same_by_rows_or_by_cells(style, between):
    rows = "\n\n".join(between.join(f"|{cell}" for cell in row) for row in CAPS)
    assert blocks(f"{style}|===\n{rows}\n|===") == [CAPS_TABLE]


@pytest.mark.parametrize(
    "unseen",
    [
        "// secret",
        "////\nsecret\n\nsecret\n////",
        "[comment]\nsecret",
        "[comment]\n--\nsecret\n\nsecret\n--",
        "ifdef::internal[]\nsecret\nendif::[]",
        "[.line-through]#secret#",
        "include::secret.adoc[]",
    ],
)
def test_what_a_reader_does_not_see_is_left_out(unseen):
    assert blocks(f"Before.\n\n{unseen}\n\nAfter.") == ["Before.", "After."]


@pytest.mark.parametrize(
    ("source", "shown"),
    [
        ("Claim https://hr.test/a_b_c[here^].", "Claim [here](https://hr.test/a_b_c)."),
        ("See xref:leave.adoc[Leave] and <<pay,Pay>>.", "See [Leave](leave.adoc) and Pay."),
        ("It is 25^2^ days.footnote:[Not for interns.]", "It is 25^2 days. (Not for interns.)"),
        ("Run `a_b *c*` on snake_case_name.", "Run `a_b *c*` on snake_case_name."),
        ("The cap is [line-through]#£40# £65.", "The cap is £65."),
        ("The cap is {cap}.", "The cap is ⟦unfilled⟧."),
        ("Use std::vector here.", "Use std::vector here."),
    ],
)
def test_markup_inside_a_line(source, shown):
    assert blocks(source) == [shown]


@pytest.mark.parametrize("style", ["comment", ".line-through"])
@pytest.mark.parametrize("delimiter", ["--", "====", "----"])
def test_a_whole_block_can_be_a_comment_or_struck_out(style, delimiter):
    assert blocks(f"[{style}]\n{delimiter}\nOld.\n\nOlder.\n{delimiter}\n\nNew.") == ["New."]


def test_an_address_keeps_its_underscores():
    assert blocks("https://x.test/_a_/b__c__d[Docs]") == ["[Docs](https://x.test/_a_/b__c__d)"]
