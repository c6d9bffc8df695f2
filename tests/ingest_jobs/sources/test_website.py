"""The website source. A second loopback server plays the other site."""

import datetime as dt
import gzip

import pytest

from core.errors import DeniedError, SourceError, UnreadableError
from ingest_jobs.sources.base import documents_in
from tests.ingest_jobs.sources.places import links
from tests.ingest_jobs.sources.server import redirect, reply

FRONT = "docs/index.html"


@pytest.fixture
def site(website):
    for name in "abc":
        website.put(name, f"Page {name}.")
    return website


def sitemap(kind, *items):
    tag = "url" if kind == "urlset" else "sitemap"
    body = "".join(f"<{tag}><loc>{u}</loc><lastmod>2025-02-03</lastmod></{tag}>" for u in items)
    return f'<{kind} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{body}</{kind}>'.encode()


def test_stays_on_the_site_and_under_the_start(website, elsewhere):
    away = ("/blog/", "/docs-old/a", "../a", "%2e%2e/a", elsewhere.url, "mailto:a@b", "http://[")
    website.pages = {
        "/robots.txt": reply(status=404),
        "/docs/": links(*away, "out", "up", "meta", "moved", "new#part", "logo.png"),
        "/docs/out": redirect(f"{elsewhere.url}/docs/a"),
        "/docs/up": redirect("/blog/"),
        "/docs/meta": f'<meta http-equiv="refresh" content="0; url={elsewhere.url}/docs/a">',
        "/docs/moved": redirect("new", 301),
        "/docs/new": "<p>New.</p>",
    }
    assert set(website.listing()) == {FRONT, "docs/new"}
    assert not elsewhere.requests
    assert {request.path for request in website.server.requests} == set(website.pages)


def test_a_start_that_redirects_away_names_the_target(website, elsewhere):
    website.pages["/docs/"] = redirect(f"{elsewhere.url}/login?ticket=abc")
    with pytest.raises(SourceError, match=f"redirects to {elsewhere.url}/login,"):
        website.listing()
    assert not elsewhere.requests


def test_a_start_without_its_slash_finds_the_pages(site):
    site.options["url"] = f"{site.server.url}/docs"
    site.pages["/docs"] = redirect("/docs/", 301)
    assert len(site.listing()) == 4


def test_finds_links_in_a_sloppy_page(site):
    front = "<font>" * 400 + links("Málaga office", " a\n", "app", "empty")
    site.pages["/docs/"] = reply(front, content_type="text/html")
    site.pages["/docs/Málaga office"] = "<p>Open.</p>"
    site.pages.update({"/docs/app": redirect("app:open"), "/docs/empty": ""})
    assert {"docs/Málaga office", "docs/a"} <= set(site.listing())


def test_honours_robots_with_patterns_and_the_longest_match(site):
    site.put("private/x", "Private.")
    site.put("private/ok", "Allowed.")
    rules = "User-agent: *\nDisallow: /docs/private\nAllow: /docs/private/ok\nDisallow: /*b$\n"
    site.pages["/robots.txt"] = reply(rules)
    assert set(site.listing()) == {FRONT, "docs/a", "docs/c", "docs/private/ok"}
    assert not site.server.asked("private/x")
    site.pages["/robots.txt"] = reply("User-agent: citewell\nDisallow: /\n")
    with pytest.raises(SourceError, match=r"robots\.txt forbids"):
        site.listing()


def test_follows_robots_to_another_host(site, elsewhere):
    site.pages["/robots.txt"] = redirect(f"{elsewhere.url}/robots.txt")
    elsewhere.answer = lambda _: reply("User-agent: *\nDisallow: /docs/b\n")
    assert set(site.listing()) == {FRONT, "docs/a", "docs/c"}
    assert site.states() == {"docs/b": "excluded"}


@pytest.mark.parametrize(
    ("header", "is_read"),
    [
        ("googlebot: noindex", True),
        ("googlebot: nofollow, noindex", True),
        ("max-image-preview: none", True),
        ("unavailable_after: 25 Jun 2040 15:00:00 PST, noarchive", True),
        ("max-snippet:0, noindex", False),
        ("noindex, googlebot: all", False),
        ("googlebot: all, Citewell: none", False),
    ],
)
def test_obeys_only_the_robots_rules_that_are_meant_for_it(site, header, is_read):
    site.pages["/docs/a"] = reply("Text.", content_type="text/plain", x_robots_tag=header)
    assert ("docs/a" in site.listing()) is is_read


def test_a_refresh_for_browsers_without_scripts_is_no_move(site):
    refresh = '<noscript><meta http-equiv="refresh" content="0; url=/no-scripts"></noscript>'
    site.pages["/docs/a"] = f"<head>{refresh}</head><p>Page a.</p>"
    assert "docs/a" in site.listing()


def test_a_far_retry_after_date_is_left_to_the_next_sync(site):
    site.pages["/docs/"] = reply(status=429, retry_after="Fri, 31 Dec 2100 23:59:59 GMT")
    with pytest.raises(SourceError, match="429"):
        site.listing()
    assert len(site.server.asked("/docs/")) == 1


@pytest.mark.parametrize("status", [401, 403, 404, 503])
def test_tells_a_site_that_has_closed_from_one_that_is_down(site, status):
    site.pages["/docs/"] = reply(status=status)
    with pytest.raises(SourceError) as raised:
        site.listing()
    assert (raised.type is DeniedError) == (status != 503)


def test_honours_noindex_and_nofollow(site):
    site.pages["/docs/a"] = '<meta name="ROBOTS" content="NOINDEX">' + links("found")
    site.pages["/docs/b"] = '<meta name="robots" content="index, nofollow">' + links("unfound")
    site.pages["/docs/c"] = reply("Text.", content_type="text/plain", x_robots_tag="noindex")
    site.pages.update({"/docs/found": "Found.", "/docs/unfound": "Unfound."})
    assert set(site.listing()) == {FRONT, "docs/b", "docs/found"}


def test_downloads_a_page_once_and_then_asks_only_whether_it_changed(site):
    site.pages.update({"/docs/a": links("deep"), "/docs/deep": "<p>Deep.</p>"})
    site.texts()
    assert len(site.server.asked("/docs/deep")) == 1
    site.server.requests.clear()
    assert "docs/deep" in site.listing()
    assert all(request.headers["if-none-match"] for request in site.server.asked("/docs/"))


def test_returns_last_modified_and_takes_the_date_from_it(site):
    stamp = "Mon, 03 Feb 2025 10:00:00 GMT"
    site.pages["/docs/a"] = reply("Text.", content_type="text/plain", last_modified=stamp)
    site.listing()
    assert site.listing()["docs/a"].date == dt.date(2025, 2, 3)
    assert site.server.asked("/docs/a")[-1].headers["if-modified-since"] == stamp


def test_reads_a_gzipped_sitemap_index_and_follows_no_links(site, elsewhere):
    here = site.server.url
    pages = sitemap("urlset", f"{here}/docs/", f" {here}/docs/a ", f"{elsewhere.url}/docs/b")
    index = sitemap("sitemapindex", f"{here}/1.xml.gz", f"{here}/maps/all.xml", elsewhere.url)
    site.pages.update({"/maps/all.xml": reply(index), "/1.xml.gz": reply(gzip.compress(pages))})
    site.options["url"] = f"{here}/maps/all.xml"
    dates = {path: entry.date for path, entry in site.listing().items()}
    assert dates == dict.fromkeys([FRONT, "docs/a"], dt.date(2025, 2, 3))
    assert not elsewhere.requests
    for broken in (reply(pages[:-20]), reply(status=404), reply(gzip.compress(b" " * 2**26, 1))):
        site.pages["/1.xml.gz"] = broken
        with pytest.raises(SourceError, match=r"whole sitemap|404|limit of 50 MB"):
            site.listing()


def test_an_endless_site_is_refused_by_the_limit(website):
    website.options["max_pages"] = 20
    website.server.answer = lambda request: reply(
        links(f"?day={len(website.server.requests)}"), content_type="text/html"
    )
    with pytest.raises(SourceError, match=r"limit of 20 pages.*max_pages"):
        website.listing()


def test_a_page_under_several_addresses_is_one_document(website):
    website.pages = {
        "/docs/": links("index.html", "a/", "b?from=menu", "b"),
        "/docs/index.html": links("b"),
        "/docs/a/": links("a/"),
        "/docs/a/a/": links("a/"),
        "/docs/b": '<link rel="canonical" href="b"><p>Text.</p>',
    }
    assert set(website.listing()) == {FRONT, "docs/a/index.html", "docs/b"}


@pytest.mark.parametrize("status", [401, 403, 404, 410])
def test_a_page_that_is_gone_leaves_unless_the_whole_site_says_so(site, status):
    site.listing()
    site.pages["/docs/a"] = reply(status=status)
    assert set(site.listing()) == {FRONT, "docs/b", "docs/c"}
    site.server.requests.clear()
    site.server.fault = lambda _: len(site.server.requests) > 2 and reply(status=status)
    with pytest.raises(SourceError, match=str(status)):
        site.listing()


@pytest.mark.parametrize("broken", [reply(status=500), redirect("a")])
def test_one_broken_page_loses_neither_itself_nor_those_behind_it(site, broken):
    site.pages.update({"/docs/a": links("deep"), "/docs/deep": "<p>Deep.</p>"})
    before = set(site.listing())
    site.pages["/docs/a"] = broken
    assert set(site.listing()) == before
    with pytest.raises(UnreadableError, match="answers HTTP"):
        site.texts()


def test_one_page_that_is_down_fails_the_listing_but_only_after_the_rest(site):
    site.pages["/docs/a"] = reply(status=503)
    listed = []
    with site.open() as source, pytest.raises(SourceError, match="503 for /docs/a"):
        listed.extend(entry.path for entry in documents_in(source.entries({})))
    assert listed == [FRONT, "docs/b", "docs/c"]


def test_a_maintenance_notice_does_not_replace_the_site(site):
    site.listing()
    site.server.fault = lambda _: reply("Back soon." + links("a"), content_type="text/html")
    assert site.listing() == {}
    assert not site.withdrawn


@pytest.mark.parametrize(
    ("charset", "text"), [("shift_jis", "東京"), ("iso-8859-2", "Łódź"), ("utf-8", "Málaga")]
)
def test_the_charset_in_the_header_reaches_the_reader(site, charset, text):
    page = f"<p>{text}</p>".encode(charset)
    site.pages["/docs/a"] = reply(page, content_type=f"text/html; charset={charset}")
    assert site.texts()["docs/a"].strip() == text
