"""Notion's tree, its coarse edit times and its blocks."""

import datetime as dt

import pytest

from core.errors import DeniedError, SourceError, UnreadableError
from tests.ingest_jobs.sources.server import reply
from tests.ingest_jobs.sources.vendors import rich


def test_finds_pages_inside_blocks_and_rows_inside_databases(notion):
    notion.add("Tucked away", notion.block(notion.root, "toggle", "More"))
    columns = {"Rent": {"type": "number", "number": {"format": "euro"}}}
    offices = notion.add("Offices", kind="child_database", properties=columns)
    properties = {
        "Rent": {"type": "number", "number": 1200},
        "Desks": {"type": "number", "number": 0},
        "Open": {"type": "checkbox", "checkbox": False},
        "Teams": {"type": "multi_select", "multi_select": [{"name": "Ops"}, {"name": "Legal"}]},
        "Lease": {"type": "date", "date": {"start": "2026-01-01", "end": "2027-01-01"}},
        "Code": {"type": "formula", "formula": {"type": "string", "string": "OSL"}},
        "Note": {"type": "rich_text", "rich_text": rich("Top ") + rich("floor")},
        "Blank": {"type": "select", "select": None},
    }
    notion.add("Oslo", offices, properties=properties)
    texts = notion.texts()
    assert set(texts) == {"Wiki", "Wiki/Tucked away", "Wiki/Offices/Oslo"}
    assert texts["Wiki/Offices/Oslo"].split("\n\n")[-7:] == [
        *("Code: OSL", "Desks: 0", "Lease: 2026-01-01 to 2027-01-01"),
        *("Note: Top floor", "Open: no", "Rent: €1,200.00", "Teams: Ops, Legal"),
    ]
    notion.options["pages"] = offices["id"]
    assert set(notion.listing()) == {"Offices/Oslo"}


@pytest.mark.parametrize("change", [{"in_trash": True}, {"shared": False}])
def test_a_trashed_or_unshared_page_leaves_with_its_subpages(notion, change):
    parent = notion.add("Pay")
    notion.add("Bands", parent)
    notion.listing()
    parent.update(change)
    assert notion.texts().keys() == {"Wiki"}


def test_an_unshared_root_is_an_error(notion):
    notion.root["shared"] = False
    with pytest.raises(DeniedError, match="add the integration"):
        notion.listing()


def test_an_incomplete_query_is_an_error(notion):
    notion.add("Tickets", kind="child_database")
    cut = {"results": [], "has_more": False, "request_status": {"type": "incomplete"}}
    notion.server.fault = lambda request: request.method == "POST" and reply(cut)
    with pytest.raises(SourceError, match="10,000 rows"):
        notion.listing()


def test_reads_past_the_limit_of_one_query(notion):
    notion.query_limit = 3
    tickets = notion.add("Tickets", kind="child_database")
    rows = {f"Wiki/Tickets/{notion.add(str(number), tickets)['name']}" for number in range(8)}
    assert set(notion.listing()) == {"Wiki", *rows}


@pytest.fixture
def wiki(notion):
    home = notion.add("Home", kind="child_database", is_wiki=True)
    hr = notion.add("HR", home)
    notion.add("Salaries", hr)
    notion.add("Bonuses", notion.block(hr, "toggle"))
    notion.add("Ana", notion.add("Reviews", hr, kind="child_database"))
    notion.add("Oslo", notion.add("Offices", home, kind="child_database"))
    notion.options["pages"] = home["id"]
    return notion


def test_a_wikis_pages_and_databases_keep_their_places(wiki):
    below_hr = {f"Home/HR/{name}" for name in ("Salaries", "Bonuses", "Reviews/Ana")}
    assert set(wiki.listing()) == {"Home/HR", *below_hr, "Home/Offices/Oslo"}
    wiki.options["exclude"] = "HR"
    assert set(wiki.listing()) == {"Home/Offices/Oslo"}


def test_a_page_that_is_excluded_by_its_link_stays_out_under_a_new_title(wiki):
    hr = wiki.named("HR")
    wiki.options["exclude"] = f"https://www.notion.so/team/HR-{hr['id'].replace('-', '')}?pvs=4"
    hr["name"] = "People"
    assert set(wiki.listing()) == {"Home/Offices/Oslo"}


@pytest.mark.parametrize("name", ["HR", "Salaries"])
def test_an_object_that_is_given_as_an_id_alone_costs_only_itself(wiki, name):
    wiki.named(name)["is_partial"] = True
    wiki.block(wiki.named("Oslo"), "paragraph")["is_partial"] = True
    listed = wiki.texts()
    assert "Home/Offices/Oslo" in listed
    assert not any(name in path for path in listed)


def test_a_page_that_the_api_cannot_give_costs_that_page_alone(notion):
    page = notion.add("Notes")
    notion.add("Subpage", page)
    before = set(notion.listing())
    notion.block(page, "ai_block")
    notion.server.fault = lambda request: (
        f"blocks/{page['id']}" in request.path and reply(status=400)
    )
    assert set(notion.listing()) == before
    with pytest.raises(UnreadableError, match="does not give"):
        notion.texts()


def test_reads_the_blocks_of_a_settled_page_once(notion):
    notion.put("leave", "20 days.")
    notion.texts()
    notion.listing()
    assert len(notion.server.asked(f"/blocks/{notion.named('leave')['id']}")) == 1


def test_sees_a_second_edit_within_the_same_minute(notion):
    minute = dt.datetime.now(dt.UTC).strftime("%Y-%m-%dT%H:%M:00.000Z")
    notion.now = lambda: minute
    notion.put("leave", "20 days.")
    before = notion.listing()["Wiki/leave"].version
    notion.put("leave", "25 days.")
    assert notion.listing()["Wiki/leave"].version != before


def test_blocks_keep_their_structure_and_their_text_stays_text(notion):
    page = notion.add("Deploys")
    heading = notion.block(page, "heading_1", "Steps")
    notion.block(notion.block(page, "numbered_list_item", "Build"), "bulleted_list_item", "Fast")
    notion.block(page, "numbered_list_item", "Ship <b>")
    notion.block(page, "code", "deploy <env>\n  --now")
    table = notion.block(page, "table", has_column_header=True)
    for row in (("City", "Cap"), ("Oslo", "210")):
        notion.block(table, "table_row", cells=[rich(cell) for cell in row])
    copy = notion.block(page, "synced_block", synced_from={"block_id": "another-page"})
    notion.block(copy, "paragraph", "For other readers.")
    text = notion.texts()["Wiki/Deploys"].replace("\\", "")
    lines = [line for line in text.splitlines() if line.strip()]
    start = lines.index(f"## Steps {{#{heading['id'].replace('-', '')}}}")
    assert lines[start + 1 : start + 4] == ["1. Build", "   - Fast", "2. Ship <b>"]
    assert "deploy <env>\n  --now" in text
    assert {"| City | Cap |", "| Oslo | 210 |"} <= set(lines)
    assert "other readers" not in text
