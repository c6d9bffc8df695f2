"""Confluence's restrictions and markup."""

import re
from pathlib import Path

import pytest

from core.errors import DeniedError, SourceError
from tests.ingest_jobs.sources.server import reply


@pytest.fixture
def tree(confluence):
    """A line of pages and folders that is deeper than one reply of ancestors."""
    line = [confluence.add("Home")]
    for name, kind in (("HR", "folder"), ("Pay", "page"), ("2026", "folder"), ("Bands", "page")):
        line.append(confluence.add(name, line[-1], type=kind))
    confluence.add("Leave", line[0])
    confluence.listing()
    return {item["name"]: item for item in line}


def titles(confluence):
    return {entry.title for entry in confluence.listing().values()}


def test_paths_follow_the_tree_and_links_lead_to_the_site(confluence, tree):
    entry = confluence.known["ENG/Home/HR/Pay/2026/Bands"]
    assert entry.url == f"https://example.atlassian.net/wiki/spaces/ENG/pages/{entry.ref}"
    confluence.options["exclude"] = ["HR"]
    assert titles(confluence) == {"Home", "Leave"}


@pytest.mark.parametrize("who", ["user", "group"])
@pytest.mark.parametrize(
    ("restricted", "left"),
    [
        ("Bands", {"Home", "Leave", "Pay"}),
        ("2026", {"Home", "Leave", "Pay"}),
        ("Pay", {"Home", "Leave"}),
        ("HR", {"Home", "Leave"}),
        ("Home", set()),
    ],
)
def test_a_restriction_withdraws_all_that_is_under_it(confluence, tree, who, restricted, left):
    before = set(confluence.known)
    tree[restricted][who] = [{"type": who}]
    assert titles(confluence) == left
    assert confluence.states() == dict.fromkeys(before - set(confluence.known), "restricted")


@pytest.mark.parametrize("status", ["archived", "trashed", "draft"])
def test_a_page_that_is_not_current_leaves(confluence, tree, status):
    tree["Bands"]["status"] = status
    assert titles(confluence) == {"Home", "Leave", "Pay"}


def test_an_ancestor_that_cannot_be_read_closes_its_pages_and_says_so(confluence, tree):
    tree["Pay"]["status"] = "draft"
    assert titles(confluence) == {"Home", "Leave"}
    [(path, omission)] = confluence.passed_over.items()
    assert path.endswith("/Bands")
    assert "unpublished draft" in omission.reason


def test_the_documented_scopes_suffice_and_a_missing_one_is_reported(confluence, tree):
    for kind in ("whiteboard", "database", "embed"):
        confluence.add(f"Under a {kind}", confluence.add(kind, tree["Home"], type=kind))
    whole = titles(confluence)
    manual = (Path(__file__).parents[3] / "docs/sources.md").read_text()
    confluence.scopes = set(re.findall(r"read:[\w.-]+:confluence", manual))
    assert titles(confluence) == whole
    confluence.scopes.remove("read:whiteboard:confluence")
    assert titles(confluence) == whole - {"Under a whiteboard"}
    assert "scopes" in confluence.passed_over["ENG/Home/…/Under a whiteboard"].reason
    confluence.scopes.remove("read:content-details:confluence")
    with pytest.raises(SourceError, match="scopes"):
        confluence.listing()


@pytest.mark.parametrize("key", ["ENG", "TECH"])
def test_a_renamed_space_answers_to_both_keys(confluence, tree, key):
    confluence.space["currentActiveAlias"] = "TECH"
    confluence.options = {"spaces": key, "exclude": f"{key}/Home/HR"}
    assert set(confluence.listing()) == {f"{key}/Home", f"{key}/Home/Leave"}


def test_an_empty_listing_withdraws_only_pages_that_are_out_of_sight(confluence, tree):
    confluence.server.fault = lambda request: "7/pages" in request.path and reply({"results": []})
    confluence.remove("Bands")
    assert titles(confluence) == set()
    assert confluence.withdrawn == {"ENG/Home/HR/Pay/2026/Bands"}


def test_an_archived_space_is_withdrawn(confluence, tree):
    confluence.space["status"] = "archived"
    assert titles(confluence) == set()
    assert confluence.states() == {"ENG/": "skipped"}


def test_a_token_that_may_not_read_restrictions_is_an_error(confluence, tree):
    confluence.server.fault = lambda request: "restriction" in request.path and reply(status=403)
    with pytest.raises(SourceError, match="read content restrictions"):
        confluence.listing()


def test_a_space_key_may_be_in_lower_case_but_not_unknown(confluence, tree):
    confluence.options["spaces"] = "eng"
    assert "ENG/Home" in confluence.listing()
    confluence.options["spaces"] = ["ENG", "NGE"]
    with pytest.raises(DeniedError, match="no space with the key NGE"):
        confluence.listing()


STORAGE = """
<h2>Deploy&nbsp;steps</h2><ac:structured-macro ac:name="toc"/>
<p>Owner: <ac:link><ri:user ri:account-id="42"/></ac:link>, due <time datetime="2026-05-01"/>.
See <ac:link><ri:page ri:content-title="Rollback"/></ac:link> and <ac:link><ri:page
ri:content-title="X"/><ac:plain-text-link-body><![CDATA[Q&A]]></ac:plain-text-link-body></ac:link>.
<ac:placeholder>Type here</ac:placeholder></p>
<ac:structured-macro ac:name="code"><ac:parameter ac:name="language">bash</ac:parameter>
<ac:plain-text-body><![CDATA[deploy <env> && wait
  --fast]]></ac:plain-text-body></ac:structured-macro>
<ac:structured-macro ac:name="warning"><ac:parameter ac:name="title">Deprecated</ac:parameter>
<ac:rich-text-body><p>Never on Fridays. 🚫<span style="text-decoration: line-through;">
Or Mondays.</span></p></ac:rich-text-body></ac:structured-macro>
<table><tbody><tr><th>Region</th><th>State</th><th>Live</th></tr><tr><td><p>Oslo</p></td><td>
<ac:structured-macro ac:name="status"><ac:parameter ac:name="colour">Green</ac:parameter>
<ac:parameter ac:name="title">READY</ac:parameter></ac:structured-macro></td>
<td><ac:emoticon ac:name="tick"/></td></tr></tbody></table>
<ac:task-list><ac:task><ac:task-id>991</ac:task-id><ac:task-status>complete</ac:task-status>
<ac:task-body>Tag it</ac:task-body></ac:task></ac:task-list>
<ac:adf-extension><ac:adf-node type="panel"><ac:adf-attribute key="panel-type">note
</ac:adf-attribute><ac:adf-content><p>Said once.</p></ac:adf-content></ac:adf-node>
<ac:adf-fallback><p>Said once.</p></ac:adf-fallback></ac:adf-extension>
<ac:structured-macro ac:name="include"><ac:parameter ac:name=""><ac:link>
<ri:page ri:content-title="Secret plan"/></ac:link></ac:parameter></ac:structured-macro>
"""


def test_storage_markup_reads_as_the_page_shows_it(confluence):
    confluence.add("Deploys", storage=STORAGE)
    confluence.add("Blank", storage="")
    text = confluence.texts()["ENG/Deploys"]
    assert "deploy <env> && wait\n  --fast" in text
    text = text.replace("\\", "")
    assert "Owner: @Account 42, due 2026-05-01. See [Rollback](/wiki/" in text
    assert "spaceKey=ENG&title=Rollback) and [Q&A](" in text
    assert "Deprecated\n\nNever on Fridays. 🚫\n" in text
    assert "| Oslo | READY | ✓ |" in text
    assert "☒ Tag it" in text
    assert text.count("Said once.") == 1
    assert not any(word in text for word in ("Type here", "Green", "991", "note", "Secret"))
