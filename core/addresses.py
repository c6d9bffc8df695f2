"""The web addresses of a document, of its sections, and of what its links lead to."""

import re
from urllib.parse import quote, urljoin, urlsplit

from core.documents import Passage

_SCHEMES = ("http", "https", "mailto")
_LONGEST = 2000  # Browsers and Slack both take this many characters.
_PAGE_FILE = re.compile(r"(?:(?:^|(?<=/))(?:_?index|readme))?\.(?:mdx?|markdown|rst|adoc)$", re.I)


def file_address(base_url: str, quoted_path: str, *, is_published: bool) -> str:
    """A published site has `guide/leave.md` at `guide/leave`, and `guide/index.md` at `guide/`."""
    return f"{base_url.rstrip('/')}/{_published(quoted_path) if is_published else quoted_path}"


def section_address(passage: Passage) -> str | None:
    """Opens the passage's section, or its page of a PDF."""
    url, chunk = passage.url, passage.chunk
    if not url or "#" in url:
        return url
    if chunk.page and passage.document.lower().endswith(".pdf"):
        return f"{url}#page={chunk.page}"
    return f"{url}#{quote(chunk.anchor, safe='%:/()')}" if chunk.anchor else url


def resolve(address: str, passage: Passage) -> str | None:
    """Where a link in the passage leads. None if that is unknown, or is not the web or mail."""
    try:
        is_relative = passage.url and not urlsplit(address).scheme
        whole = _from_document(address, passage.url or "", passage) if is_relative else address
        parts = urlsplit(whole)
    except ValueError:
        return None
    target = parts.path if parts.scheme == "mailto" else parts.hostname
    return whole if parts.scheme in _SCHEMES and target and len(whole) <= _LONGEST else None


def _from_document(address: str, url: str, passage: Passage) -> str:
    """Authors link from file to file, and by "/" they mean the top of their folder or site."""
    path = quote(passage.document)
    is_published = not url.endswith(f"/{path}")
    ending = _published(path) if is_published else path
    is_file = _PAGE_FILE.search(path) and url.endswith(f"/{ending}")
    if not is_file or address.startswith(("#", "?", "//")):
        return urljoin(url, address)
    root = url.removesuffix(ending)
    if address.startswith("/"):
        whole = root + address.removeprefix(urlsplit(root).path).lstrip("/")
    elif is_published and urlsplit(address).path.endswith("/"):  # From page to page.
        whole = urljoin(f"{url.rstrip('/')}/", address)
    else:
        whole = urljoin(root + path, address)
    parts = urlsplit(whole)
    return parts._replace(path=_published(parts.path)).geturl() if is_published else whole


def _published(path: str) -> str:
    return _PAGE_FILE.sub("", path)
