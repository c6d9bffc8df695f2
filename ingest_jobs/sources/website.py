"""A website, read from its sitemap or by following its links."""

import base64
import datetime as dt
import hashlib
import zlib
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, islice
from typing import Self

from pydantic import BaseModel

from core.access.selection import Selection
from core.access.states import DocumentState, Omission
from core.errors import DeniedError, SourceError, UnreadableError
from core.settings.sources import WebsiteConfig
from ingest_jobs.sources.base import OUTAGES_IN_A_ROW, Content, Entry, Listed, PassedOver, Unlisted
from ingest_jobs.sources.http import MAX_REDIRECTS, Reply
from ingest_jobs.sources.site import Site, path_of
from ingest_jobs.sources.spool import Spool
from ingest_jobs.sources.webpage import WebPage, read_sitemap

MAX_SITEMAPS = 500
_VALIDATORS = {"etag": "If-None-Match", "last-modified": "If-Modified-Since"}
_FAULTY = "faulty"  # The version of a page that exists but could not be had.
_NOT_INDEXABLE = Omission(DocumentState.EXCLUDED, "It says `noindex`, or is no document.")


class _Visit(BaseModel):
    """What a page gave. It is remembered, because "not modified" comes with no body."""

    digest: str = ""  # Empty if the page is not to be indexed.
    conditions: dict[str, str] = {}
    links: list[str] = []
    date: dt.date | None = None

    def pack(self) -> str:
        """Compressed, because every page repeats the site's whole menu."""
        return base64.b64encode(zlib.compress(self.model_dump_json().encode())).decode()

    @classmethod
    def unpack(cls, memo: str) -> Self:
        return cls.model_validate_json(zlib.decompress(base64.b64decode(memo))) if memo else cls()


class WebsiteSource:
    def __init__(self, config: WebsiteConfig) -> None:
        self._selection = Selection(config.include, config.exclude)
        self._site = Site(config.url, self._selection)
        self._max_pages = config.max_pages
        self._spool = Spool()

    def entries(self, known: Mapping[str, Entry]) -> Iterator[Listed]:
        crawl = _Crawl(self._site, known, self._spool, self._max_pages)
        found = crawl.run()
        first = list(islice(found, 2))
        was_larger = sum(not self._selection.omission(path) for path in known) > 2
        if len(first) == 1 and was_larger and not crawl.outages:
            return  # A maintenance notice, most likely. Sync asks before it empties a source.
        paths: set[str] = set()
        for entry in chain(first, found):
            if omitted := self._selection.omission(entry.path):
                yield PassedOver(entry.path, omitted)
            elif entry.path not in paths:
                paths.add(entry.path)
                yield entry
        yield from crawl.passed_over
        yield from crawl.outages
        if not (paths or known):
            raise SourceError(
                f"No page under {self._site.start} may be indexed. Check `url` and the patterns, "
                "and that the pages do not say `noindex`."
            )

    def fetch(self, entry: Entry) -> Content:
        if content := self._spool.get(entry.version):
            return content
        reply = self._site.get(entry.ref)
        if reply.status != 200:
            raise UnreadableError(
                f"The site answers HTTP {reply.status} for it. Mend the page, or exclude it."
            )
        return WebPage(reply).content

    def withdrew(self, entry: Entry) -> bool:
        return False

    def close(self) -> None:
        self._site.http.close()
        self._spool.close()


class _Crawl:
    """One pass over the site, nearest pages first."""

    def __init__(self, site: Site, known: Mapping[str, Entry], spool: Spool, limit: int) -> None:
        self._site, self._spool, self._limit = site, spool, limit
        self._memos = {entry.ref: entry.memo for entry in known.values()}
        self._pending: deque[str] = deque()
        self._considered: set[str] = set()
        self._visited: set[str] = set()
        self._digests: set[str] = set()
        self._queued = 0
        self.passed_over: list[PassedOver] = []
        self.outages: list[Unlisted] = []

    def run(self) -> Iterator[Entry]:
        dates = self._seeds()
        self._queue(dates)
        while self._pending:
            first = self._pending.popleft()
            url, visit = self._arrive(first)
            if visit.digest in self._digests:
                continue  # A copy's relative links could lead on without end.
            if not self._site.is_sitemap:
                self._queue(visit.links)
            if visit.digest not in ("", _FAULTY):
                self._digests.add(visit.digest)
            if visit.digest:
                date = dates.get(first) or visit.date
                yield Entry(path_of(url), visit.digest, url, date, ref=url, memo=visit.pack())

    def _seeds(self) -> dict[str, dt.date | None]:
        site = self._site
        if not site.robots_allow(site.start):
            raise DeniedError(f"robots.txt forbids {site.start}. Allow the user agent Citewell.")
        if not site.is_sitemap:
            return {site.start: None}
        sitemaps, pages = [site.start], {}
        for sitemap in sitemaps:
            more, listed = read_sitemap(site.require(sitemap))
            pages.update(listed)
            sitemaps += [url for url in map(site.localize, more) if url and url not in sitemaps]
            self._queue(listed)
            if len(sitemaps) > MAX_SITEMAPS:
                raise SourceError(f"The site is past the limit of {MAX_SITEMAPS} sitemaps.")
        return pages

    def _queue(self, links: Iterable[str]) -> None:
        for link in links:
            if link not in self._considered and (url := self._admit(link)):
                self._pending.append(url)
                self._queued += 1
            self._considered.add(link)
            if self._queued > self._limit:
                raise SourceError(
                    f"The site has more than the limit of {self._limit} pages. "
                    "Raise `max_pages`, start from a deeper `url`, or add `exclude` patterns."
                )

    def _admit(self, link: str | None) -> str | None:
        url = self._site.localize(link)
        if not (url and self._site.holds(url)):
            return None
        if omitted := self._site.omission(url):
            self.passed_over.append(PassedOver(path_of(url), omitted))
        return None if omitted else url

    def _arrive(self, first: str) -> tuple[str, _Visit]:
        """Follows redirects while they stay in bounds."""
        url, hops = first, list[str]()
        while url not in hops and len(hops) <= MAX_REDIRECTS:
            if url in self._visited:
                return url, _Visit()
            self._visited.add(url)
            hops.append(url)
            outcome = self._visit(url)
            if isinstance(outcome, _Visit):
                return url, outcome
            if target := self._admit(outcome):
                url = target
            elif first == self._site.start:
                raise SourceError(
                    f"{first} redirects to {outcome.partition('?')[0]}, which is out of bounds. "
                    "If that is the site, set `url` to it. A site with a sign-in can't be read."
                )
            else:
                return url, self._lost(url)
        return first, self._faulty()

    def _visit(self, url: str) -> _Visit | str:
        """The page, or the address to which it has moved."""
        before = _Visit.unpack(self._memos.get(url, ""))
        try:
            reply = self._site.get(url, before.conditions)
        except UnreadableError:
            return self._faulty()
        except SourceError as error:
            return self._outage(url, error)
        if reply.status == 304 and before.conditions:
            return before
        if reply.status == 200:
            return self._read(reply)
        if reply.redirect:
            return reply.redirect
        if url == self._site.start or (reply.is_busy and reply.status != 500):
            return self._outage(url, self._site.failure(url, reply))
        return self._lost(url) if reply.status in (401, 403, 404, 410) else self._faulty()

    def _read(self, reply: Reply) -> _Visit | str:
        page = WebPage(reply)
        if moved_to := page.moved_to:
            return moved_to
        digest = hashlib.sha256(page.content.data).hexdigest() if page.is_indexable else ""
        if digest:
            self._spool.put(digest, page.content)
        else:
            self.passed_over.append(PassedOver(path_of(reply.url), _NOT_INDEXABLE))
        given = _VALIDATORS.keys() & reply.headers.keys()
        conditions = {_VALIDATORS[name]: reply.headers[name] for name in sorted(given)}
        links = [url for url in map(self._site.localize, page.links) if url]
        return _Visit(digest=digest, conditions=conditions, links=links, date=page.date)

    def _lost(self, url: str) -> _Visit:
        if url in self._memos:  # A firewall or a botched release loses the start too.
            self._site.require(self._site.start)
        return _Visit()

    def _outage(self, url: str, error: SourceError) -> _Visit:
        """One page that is down must not hold up the rest."""
        self.outages.append(Unlisted(f"{path_of(url)}/", error))
        if url == self._site.start or len(self.outages) > OUTAGES_IN_A_ROW:
            raise error
        self._ask_for_known_pages()
        return _Visit()

    def _faulty(self) -> _Visit:
        self._ask_for_known_pages()
        return _Visit(digest=_FAULTY)

    def _ask_for_known_pages(self) -> None:
        """The links of a page that could not be had are unknown, and may lead to any of them."""
        self._site.require(self._site.start)
        if not self._site.is_sitemap:
            self._queue(self._memos)
