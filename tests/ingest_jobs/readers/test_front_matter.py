import datetime as dt

import pytest

from ingest_jobs.readers import registry
from tests.ingest_jobs.readers.files import markdown
from tests.ingest_jobs.readers.passages import passages


@pytest.mark.parametrize(
    ("front", "date"),
    [
        ("---\ntitle: VPN: setup\ndate: 2024-02-01\n---", dt.date(2024, 2, 1)),
        ('+++\ntitle = "VPN: setup"\ndate = 2024-02-01T09:00:00Z\n+++', dt.date(2024, 2, 1)),
        (
            "---\nTitle: 'VPN: setup'\ndate: 2020-01-01\nupdated: 3 May 2024\n---",
            dt.date(2024, 5, 3),
        ),
        ("---\ntitle: >\n  VPN:\n  setup\nms.date: 01/02/2024\n---", dt.date(2024, 1, 2)),
        ("---\ntitle: VPN: setup\ndate: 31/01/2024\n---", dt.date(2024, 1, 31)),
        ("---\ntitle: VPN: setup\ndate: 01/02/2024\n---", None),
        ("---\ntitle: VPN: setup\ndate: soon\n---", None),
    ],
)
def test_front_matter_gives_the_title_and_an_unambiguous_date(front, date):
    reading = registry.read(f"{front}\nConnect first.\n".encode(), ".md")
    assert (reading.title, reading.date) == ("VPN: setup", date)
    assert [part.markdown for part in reading.parts] == ["Connect first."]


def test_text_between_two_rules_is_not_front_matter():
    text = "---\nRead this first.\n\n---\nThen this."
    assert markdown(text, ".md") == text


@pytest.mark.parametrize("text", ["", " \n", "---\ndraft: true\n---\nPay rises by 9%."])
def test_a_blank_page_or_a_draft_has_no_parts(text):
    assert registry.read(text.encode(), ".md").parts == ()


@pytest.mark.parametrize(
    "front",
    [
        "---\nlast reviewed: May\ndraft: true\n---",
        "---\n  title: Pay\n  draft: true\n---",
        "---\ndraft: yes # for now\n---",
        '---\n"draft": "True"\n---',
        "---\npublished: no\n---",
        "---\n{title: Pay, draft: true}\n---",
        '---json\n{\n  "draft": true\n}\n---',
        '{\n  "title": "Pay",\n  "draft": true\n}',
        "+++\ndraft = true\n[params]\ndraft = false\n+++",
        "\ufeff---\r\ndraft: true\r\n---\r",
    ],
)
def test_a_draft_is_known_however_its_front_matter_is_written(front):
    reading = registry.read(f"{front}\nPay rises by 9%.".encode(), ".md")
    assert (reading.parts, reading.is_draft) == ((), True)


@pytest.mark.parametrize("fields", ["draft: false", "editor:\n  draft: true", "deprecated: no"])
def test_other_pages_are_read(fields):
    assert passages(f"---\n{fields}\n---\nPay rises.") == [("", "Pay rises.")]


def test_the_owner_and_status_are_text_below_the_title():
    page = "---\nowner:\n- Ledger team\n- Ann\nstatus: accepted\ntier: 1\n---\n# Bills\n\nMonthly."
    assert passages(page) == [("", "Owner: Ledger team, Ann\n\nStatus: accepted\n\nMonthly.")]


@pytest.mark.parametrize(
    ("fields", "word"),
    [
        ("status: superseded by ADR-11", "Superseded"),
        ("Status: [Deprecated]", "Deprecated"),
        ("archived: true", "Archived"),
        ("superseded_by: new.md", "Superseded"),
    ],
)
def test_a_page_that_is_not_in_force_says_so_above_each_passage(fields, word):
    found = passages(f"---\n{fields}\n---\nA.\n\n## Queue\n\nB.")
    assert [section for section, _ in found] == [word, f"{word} > Queue"]


@pytest.mark.parametrize("suffix", [".adoc", ".rst"])
def test_a_site_puts_front_matter_on_its_other_kinds_of_page_too(suffix):
    assert registry.read(b"---\ndraft: true\n---\nPay rises.", suffix).is_draft
    reading = registry.read(b"---\ntitle: Pay\n---\nPay rises.", suffix)
    assert (reading.title, reading.parts[0].markdown) == ("Pay", "Pay rises.")
