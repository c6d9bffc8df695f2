"""The current, unrestricted pages of some Confluence Cloud spaces."""

import base64
import datetime as dt
from collections.abc import Iterator, Mapping
from functools import cache
from typing import Generic
from urllib.parse import urlencode, urlsplit

from pydantic import AliasPath, BaseModel, Field, SecretStr

from core.errors import SourceError, UnreadableError
from core.settings.sources import ConfluenceConfig
from ingest_jobs.sources.base import Content, Entry
from ingest_jobs.sources.confluence_markup import to_html
from ingest_jobs.sources.http import Http, Shape, paged, secret
from ingest_jobs.sources.selection import Selection
from ingest_jobs.sources.titles import segment, unique

_UNSEEN = (403, 404)


class _Listing(BaseModel, Generic[Shape]):
    results: list[Shape]
    next: str | None = Field(None, validation_alias=AliasPath("_links", "next"))
    base: str | None = Field(None, validation_alias=AliasPath("_links", "base"))


class _Space(BaseModel):
    id: str
    key: str
    status: str = "current"


class _Page(BaseModel):
    id: str
    title: str
    status: str
    parent_id: str | None = Field(None, validation_alias="parentId")
    number: int = Field(validation_alias=AliasPath("version", "number"))
    edited: dt.datetime = Field(validation_alias=AliasPath("version", "createdAt"))
    link: str = Field(validation_alias=AliasPath("_links", "webui"))


class _Ancestor(BaseModel):
    id: str
    type: str


class _Body(BaseModel):
    storage: str = Field(validation_alias=AliasPath("body", "storage", "value"))


class _Readers(BaseModel):
    users: list[object] = Field(validation_alias=AliasPath("restrictions", "user", "results"))
    groups: list[object] = Field(validation_alias=AliasPath("restrictions", "group", "results"))


class _Folder(BaseModel):
    title: str


class _Person(BaseModel):
    name: str = Field("", validation_alias="displayName")


class ConfluenceSource:
    def __init__(self, config: ConfluenceConfig, token: SecretStr | None) -> None:
        self._spaces = config.spaces
        self._selection = Selection(config.include, config.exclude)
        parts = urlsplit(config.url)
        self._wiki = f"{parts.scheme}://{parts.netloc}{parts.path.partition('/wiki')[0]}/wiki"
        self._site = self._wiki  # A scoped token's gateway is not where people read the pages.
        login = f"{config.email}:{secret(token, 'CITEWELL_CONFLUENCE_TOKEN')}"
        headers = {"Authorization": f"Basic {base64.b64encode(login.encode()).decode()}"}
        cure = "Check `email` and CITEWELL_CONFLUENCE_TOKEN; a token expires within a year."
        self._http = Http(self._wiki, lambda: headers, if_refused=cure)
        self._listed: set[str] = set()
        self._archived: set[str] = set()
        self._name_of = cache(self._look_up_name)

    def entries(self, known: Mapping[str, Entry]) -> Iterator[Entry]:
        taken: set[str] = set()
        for key in dict.fromkeys(self._spaces):
            space = self._space(key)
            if space.status == "archived":
                self._archived.add(space.key)
                continue
            listed = self._list(_Page, f"spaces/{space.id}/pages", status="current")
            pages = {page.id: page for page in listed if page.status == "current"}
            self._listed.update(pages)
            tree = _Tree(self._http, self._wiki, pages)
            for page in sorted(pages.values(), key=lambda page: page.id):
                path = f"{space.key}/{tree.path(page)}"
                if self._selection.wants(path) and tree.is_unrestricted(page):
                    yield Entry(
                        unique(path, page.id, taken),
                        version=f"{page.id}-{page.number}",
                        url=self._site + page.link,
                        date=page.edited.date(),
                        title=page.title,
                        ref=page.id,
                    )
            tree.check_access()

    def fetch(self, entry: Entry) -> Content:
        # A rendered format would pull in pages that this one includes, restricted ones too.
        url = f"{self._wiki}/api/v2/pages/{entry.ref}?body-format=storage"
        body = self._http.find(_Body, url)
        if body is None:
            raise UnreadableError("It went away during the sync. The next sync will settle it.")
        return Content(to_html(entry.title or "", body.storage, self._name_of), ".html")

    def withdrew(self, entry: Entry) -> bool:
        if entry.ref in self._listed or entry.path.partition("/")[0] in self._archived:
            return True
        # A page that is restricted against the token's own account is simply not listed.
        page = self._http.find(_Page, f"{self._wiki}/api/v2/pages/{entry.ref}")
        return page is None or page.status != "current"

    def close(self) -> None:
        self._http.close()

    def _space(self, key: str) -> _Space:
        for space in self._list(_Space, "spaces", keys=",".join({key, key.upper()})):
            return space
        raise SourceError(
            f"Confluence shows no space with the key {key}. Check the key, which is in the "
            "space's address, and that `email` and CITEWELL_CONFLUENCE_TOKEN may view it."
        )

    def _list(self, shape: type[Shape], path: str, **params: str) -> Iterator[Shape]:
        def read(link: str | None) -> tuple[list[Shape], str | None]:
            # Only the link's query is used, so a reply cannot send the token elsewhere.
            query = urlsplit(link).query if link else urlencode({**params, "limit": 250})
            page = self._http.get(_Listing[shape], f"{self._wiki}/api/v2/{path}?{query}")  # type: ignore[valid-type]
            self._site = page.base or self._site
            return page.results, page.next

        return paged(read)

    def _look_up_name(self, account_id: str) -> str:
        url = f"{self._wiki}/rest/api/user?{urlencode({'accountId': account_id})}"
        person = self._http.find(_Person, url, absent=(400, 401, *_UNSEEN))
        return person.name if person else ""


class _Tree:
    """One listing's view of a space. A restriction changes no version, so none is remembered."""

    def __init__(self, http: Http, wiki: str, pages: Mapping[str, _Page]) -> None:
        self._http, self._wiki, self._pages = http, wiki, pages
        self._above: dict[str, list[_Ancestor] | None] = {}
        self._readers: dict[str, _Readers | None] = {}
        self._title = cache(self._look_up_title)

    def path(self, page: _Page) -> str:
        titles = (self._title(step.id, step.type) for step in self._line(page) or ())
        return "/".join(segment(title) for title in titles if title is not None)

    def is_unrestricted(self, page: _Page) -> bool:
        """A reader must pass the page's restrictions and every ancestor's. Unknown is closed."""
        line = self._line(page)
        return line is not None and all(self._is_open(step.id) for step in line)

    def check_access(self) -> None:
        if self._readers and not any(self._readers.values()):
            raise SourceError(
                "Confluence shows no page's restrictions to this token, so no page is safe to "
                "index. Let CITEWELL_CONFLUENCE_TOKEN read content restrictions."
            )

    def _line(self, page: _Page) -> list[_Ancestor] | None:
        """From the top of the space down to the page itself; None if a part is out of sight."""
        line = [page]
        while (parent := self._pages.get(line[0].parent_id or "")) and parent not in line:
            line.insert(0, parent)
        steps = [_Ancestor(id=step.id, type="page") for step in line]
        if not (parent_id := line[0].parent_id):
            return steps
        if parent_id not in self._above:  # A folder, or a page that is not current.
            self._above[parent_id] = self._ancestors(line[0].id)
        above = self._above[parent_id]
        return above + steps if above and above[-1].id == parent_id else None

    def _ancestors(self, page_id: str) -> list[_Ancestor] | None:
        line = [_Ancestor(id=page_id, type="page")]
        while True:  # A reply holds the nearest ones only; the top one's come next.
            url = f"{self._wiki}/api/v2/{line[0].type}s/{line[0].id}/ancestors?limit=250"
            found = self._http.find(_Listing[_Ancestor], url, absent=_UNSEEN)
            if found is None:
                return None
            higher = [step for step in found.results if step not in line]
            if not higher:
                return line[:-1]
            line = higher + line

    def _is_open(self, content_id: str) -> bool:
        if content_id not in self._readers:
            url = f"{self._wiki}/rest/api/content/{content_id}/restriction/byOperation/read"
            self._readers[content_id] = self._http.find(_Readers, url, absent=_UNSEEN)
        readers = self._readers[content_id]
        return readers is not None and not (readers.users or readers.groups)

    def _look_up_title(self, content_id: str, kind: str) -> str | None:
        if content_id in self._pages:
            return self._pages[content_id].title
        url = f"{self._wiki}/api/v2/{kind}s/{content_id}"
        found = self._http.find(_Folder, url, absent=_UNSEEN)
        return found.title if found else None
