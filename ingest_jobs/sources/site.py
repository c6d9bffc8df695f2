"""The bounds of a website: the addresses that may be asked for, and how fast."""

import time
from collections.abc import Mapping
from functools import cached_property
from urllib.parse import unquote, urlsplit

from protego import Protego

from core.access.locators import site_folder
from core.access.selection import Selection, suffix_of
from core.access.states import DocumentState, Omission
from core.errors import DeniedError, SourceError
from ingest_jobs.sources.http import USER_AGENT, Http, Reply, origin, resolve

MAX_CRAWL_DELAY_S = 10
_ASSETS = (
    *(".png", ".jpg", ".jpeg", ".gif", ".svg", ".webp", ".ico", ".mp3", ".mp4", ".mov", ".webm"),
    *(".zip", ".gz", ".tgz", ".xz", ".exe", ".dmg", ".msi", ".iso", ".whl", ".jar"),
    *(".css", ".json", ".xml", ".rss", ".woff2"),
)


class Site:
    def __init__(self, url: str, selection: Selection) -> None:
        start = resolve(url, "")
        if start is None:
            raise SourceError(f"{url!r} is not a web address. Check `url`.")
        self.start = start
        self.http = Http(start)
        self._selection = selection
        parts = urlsplit(start)
        self._root = f"{parts.scheme}://{parts.netloc}"
        self._folder = site_folder(start)
        self.is_sitemap = parts.path.lower().endswith((".xml", ".xml.gz"))

    def localize(self, url: str | None) -> str | None:
        """The address if it is on this site, else None. A secure site's plain links are mended."""
        if url and self._root.startswith("https://"):
            url = url.replace("http://", "https://", 1) if url.startswith("http://") else url
        return url if url and origin(url) == origin(self._root) else None

    def holds(self, url: str) -> bool:
        """Whether an address on this site lies under the start. A sitemap speaks for all of it."""
        path = unquote(urlsplit(url).path)
        is_under = f"{path}/".startswith(f"{self._folder}/")
        return self.is_sitemap or (is_under and ".." not in path.split("/"))

    def omission(self, url: str) -> Omission | None:
        """Why an address under the start is not asked for, if it is not."""
        if url != self.start and (excluded := self._selection.exclusion(path_of(url))):
            return excluded
        if (suffix := suffix_of(urlsplit(url).path)) in _ASSETS:
            return Omission(DocumentState.UNKNOWN_KIND, f"A site's {suffix} files are not read.")
        if not self.robots_allow(url):
            return Omission(DocumentState.EXCLUDED, "The site's robots.txt forbids it.")
        return None

    def robots_allow(self, url: str) -> bool:
        return self._robots.can_fetch(url, USER_AGENT)

    def get(self, url: str, headers: Mapping[str, str] | None = None) -> Reply:
        time.sleep(min(self._robots.crawl_delay(USER_AGENT) or 0, MAX_CRAWL_DELAY_S))
        return self.http.send(url, headers=headers)

    def require(self, url: str) -> Reply:
        """Follows redirects on this site. Raises SourceError unless they end in a success."""
        reply = self.http.follow(url, lambda target: origin(target) == origin(self._root))
        if reply.status != 200:
            raise self.failure(url, reply)
        return reply

    def failure(self, url: str, reply: Reply) -> SourceError:
        """Only the start speaks for the whole site. With no token sent, a 401 is a denial too."""
        is_denied = url == self.start and (reply.is_denial or reply.status == 401)
        return (DeniedError if is_denied else SourceError)(str(self.http.failure(reply)))

    @cached_property
    def _robots(self) -> Protego:
        # RFC 9309 has a crawler follow these redirects even to another host.
        reply = self.http.follow(f"{self._root}/robots.txt", lambda _: True)
        if reply.is_busy:  # RFC 9309: nothing is allowed then, and everything if there is no file.
            raise self.http.failure(reply)
        return Protego.parse(
            reply.body.decode("utf-8-sig", "replace") if reply.status == 200 else ""
        )


def path_of(url: str) -> str:
    """The document's path: its address without the host."""
    parts = urlsplit(url)
    path = unquote(parts.path) + ("index.html" if parts.path.endswith("/") else "")
    return path.lstrip("/") + (f"?{parts.query}" if parts.query else "")
