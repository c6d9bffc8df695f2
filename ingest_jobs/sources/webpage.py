"""What a crawler learns from one reply: a page's content and links, or a sitemap's addresses."""

import datetime as dt
import re
import zlib
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import cast
from urllib.parse import urlsplit

from lxml import etree, html

from core.access.selection import suffix_of
from core.errors import SourceError, UnreadableError
from ingest_jobs.readers.text import decode
from ingest_jobs.sources.base import Content
from ingest_jobs.sources.http import USER_AGENT, Reply, resolve
from ingest_jobs.sources.media import MEDIA_TYPES, suffix_for

MAX_SITEMAP_BYTES = 50 * 2**20  # The sitemap protocol's own limit.
_US = ("robots", USER_AGENT.lower())
_RULE_WITH_VALUE = re.compile(r"(max-[\w-]+|unavailable_after)\s*:[^,]*")


class WebPage:
    def __init__(self, reply: Reply) -> None:
        self._reply = reply
        self.content = _content(reply)
        self._root = etree.Element("html")
        if self.content.suffix == ".html":
            parser = html.HTMLParser(encoding="utf-8", huge_tree=True)  # Unclosed tags nest deep.
            with suppress(etree.ParserError, UnreadableError):  # The reader will report it.
                self._root = html.document_fromstring(decode(self.content.data).encode(), parser)

    @property
    def is_indexable(self) -> bool:
        return bool(self.content.suffix) and not self._says("noindex")

    @property
    def links(self) -> list[str]:
        if self._says("nofollow"):
            return []
        base = next(iter(self._resolve("//base/@href")), None)
        return self._resolve("//a[not(contains(@rel, 'nofollow'))]/@href | //frame/@src", base)

    @property
    def moved_to(self) -> str | None:
        """Static hosts redirect with a meta tag; a page with a query may name its plain self."""
        for meta in self._root.iter("meta"):
            if any(True for _ in meta.iterancestors("noscript")):
                continue  # It leads to a notice that scripts are needed.
            target = re.match(r"0\s*;\s*url\s*=\s*['\"]?([^'\"]+)", meta.get("content", ""), re.I)
            if target and meta.get("http-equiv", "").lower() == "refresh":
                return resolve(self._reply.url, target[1])
        for canonical in self._resolve("//link[@rel='canonical']/@href"):
            if canonical == self._reply.url.partition("?")[0] != self._reply.url:
                return canonical
        return None

    @property
    def date(self) -> dt.date | None:
        with suppress(ValueError):
            return parsedate_to_datetime(self._reply.headers.get("last-modified", "")).date()
        return None

    def _says(self, rule: str) -> bool:
        metas = (meta for meta in self._root.iter("meta") if meta.get("name", "").lower() in _US)
        said = [
            *self._reply.headers.get_list("x-robots-tag"),
            *(m.get("content", "") for m in metas),
        ]
        return any({rule, "none"} & _rules_for_us(line) for line in said)

    def _resolve(self, query: str, base: str | None = None) -> list[str]:
        found = cast(list[str], self._root.xpath(query))  # Each query asks for attributes.
        links = dict.fromkeys(link.partition("#")[0] for link in found)
        return list(filter(None, (resolve(base or self._reply.url, link) for link in links)))


def read_sitemap(reply: Reply) -> tuple[list[str], dict[str, dt.date | None]]:
    """The sitemaps that it lists, and the pages with their dates."""
    try:
        parser = etree.XMLParser(resolve_entities=False)
        root = etree.fromstring(_unpacked(reply.body).lstrip(), parser)
    except (etree.XMLSyntaxError, zlib.error):
        root = etree.Element("unreadable")
    kind = etree.QName(root).localname
    if kind not in ("urlset", "sitemapindex"):
        raise SourceError(f"{reply.url} is not a whole sitemap. Check the address.")
    listed = {
        url: _day(item.findtext("{*}lastmod", ""))
        for item in root.iterchildren("{*}url", "{*}sitemap")
        if (location := item.findtext("{*}loc")) and (url := resolve(reply.url, location))
    }
    return ([], listed) if kind == "urlset" else (list(listed), {})


def _rules_for_us(line: str) -> set[str]:
    """In "noarchive, googlebot: noindex, nofollow" the last two are for that crawler alone."""
    general, *named = re.split(r"([\w-]+)\s*:", _RULE_WITH_VALUE.sub("", line.lower()))
    ours = (rules for agent, rules in zip(named[::2], named[1::2], strict=True) if agent in _US)
    return set(re.split(r"[,\s]+", ",".join((general, *ours))))


def _unpacked(body: bytes) -> bytes:
    if body.startswith(b"\x1f\x8b"):
        body = zlib.decompressobj(wbits=31).decompress(body, MAX_SITEMAP_BYTES + 1)
    if len(body) > MAX_SITEMAP_BYTES:
        raise SourceError(f"A sitemap is past the limit of {MAX_SITEMAP_BYTES // 2**20} MB.")
    return body


def _day(text: str) -> dt.date | None:
    with suppress(ValueError):
        return dt.date.fromisoformat(text.strip()[:10])
    return None


def _content(reply: Reply) -> Content:
    stated = suffix_for(reply.headers.get("content-type", ""))
    named = suffix_of(urlsplit(reply.url).path)
    # Servers call much `text/plain` or `application/octet-stream`; the name then knows better.
    suffix = named if stated in ("", ".txt") and named in MEDIA_TYPES else stated
    data = reply.body
    if reply.charset and suffix in (".html", ".md", ".txt", ".csv"):
        # Readers see no headers, so a byte order mark tells them. Browsers take Latin-1 as 1252.
        charset = "cp1252" if reply.charset.lower() == "iso-8859-1" else reply.charset
        with suppress(LookupError, UnicodeError):
            data = data.decode(charset).removeprefix("\ufeff").encode("utf-8-sig")
    return Content(data, suffix)
