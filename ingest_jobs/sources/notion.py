"""Notion pages and databases, walked down from the ones that the settings name."""

import datetime as dt
import hashlib
from collections import deque
from collections.abc import Iterator, Mapping
from pathlib import PurePosixPath
from typing import Any, Generic, Literal

from pydantic import AliasPath, BaseModel, Field, SecretStr

from core.errors import SourceError, UnreadableError
from core.settings.sources import NotionConfig
from ingest_jobs.sources.base import Content, Entry
from ingest_jobs.sources.http import Http, Shape, paged, secret
from ingest_jobs.sources.notion_markup import Block, blocks_html, plain, properties_html
from ingest_jobs.sources.selection import Selection
from ingest_jobs.sources.spool import Spool
from ingest_jobs.sources.titles import segment, titled_html, unique

API_VERSION = "2025-09-03"
MAX_NESTING = 50
# Edit times round down to the minute, and clocks differ: a page this fresh may change unseen.
_SETTLING = dt.timedelta(minutes=3)
_NOT_THAT_KIND = (400, 404)  # 400 is for an id of the other kind, or a linked view.
_SUBPAGES = ("child_page", "child_database")


class _AbsentError(Exception):
    """Notion does not show the thing whose items were asked for."""


class _Listing(BaseModel, Generic[Shape]):
    results: list[Shape]
    has_more: bool
    next_cursor: str | None = None
    state: str = Field("complete", validation_alias=AliasPath("request_status", "type"))


class _DataSource(BaseModel):
    id: str


class _Node(BaseModel):
    """A page or a database."""

    object: Literal["page", "database", "data_source"]
    id: str
    url: str | None = None
    last_edited_time: dt.datetime
    in_trash: bool = False
    archived: bool = False
    is_archived: bool = False
    title: list[dict[str, Any]] = []
    properties: dict[str, dict[str, Any]] = {}
    data_sources: list[_DataSource] = []

    @property
    def is_gone(self) -> bool:
        return self.in_trash or self.archived or self.is_archived

    @property
    def name(self) -> str:
        titles = (value["title"] for value in self.properties.values() if "title" in value)
        return plain(self.title or next(titles, []))


class _Memo(BaseModel):
    """What a read of a page's blocks found. It stands for as long as the stamp does."""

    stamp: str
    version: str
    children: list[tuple[str, str]]  # Block type and id.


class NotionSource:
    def __init__(self, config: NotionConfig, api_url: str, token: SecretStr | None) -> None:
        self._roots = config.pages
        self._selection = Selection(config.include, config.exclude)
        self._api = api_url
        bearer = f"Bearer {secret(token, 'CITEWELL_NOTION_TOKEN')}"
        headers = {"Authorization": bearer, "Notion-Version": API_VERSION}
        cure = "Check CITEWELL_NOTION_TOKEN, and that its integration may read content."
        self._http = Http(api_url, lambda: headers, if_refused=cure)
        self._spool = Spool()

    def entries(self, known: Mapping[str, Entry]) -> Iterator[Entry]:
        memos = {entry.ref: entry.memo for entry in known.values()}
        parents = {str(parent) for path in known for parent in PurePosixPath(path).parents}
        pending = deque((self._root(root), "") for root in self._roots)
        seen, taken = set[str](), set[str]()
        while pending:
            node, prefix = pending.popleft()
            path = prefix + segment(node.name)
            wanted = self._selection.wants(path)
            if node.id in seen or node.is_gone or not (wanted or self._selection.enters(path)):
                continue
            seen.add(node.id)
            if node.object == "page":
                memo = self._survey(node, memos.get(node.id), path in parents)
                if wanted:
                    yield _entry(node, unique(path, node.id, taken), memo)
                below = filter(None, (self._node(*child) for child in memo.children))
                pending.extend((child, path + "/") for child in below)
            else:
                pending.extend((row, path + "/") for row in self._rows(node))

    def fetch(self, entry: Entry) -> Content:
        if content := self._spool.get(entry.version):
            return content
        page = self._node("child_page", entry.ref)
        if page is None:
            raise UnreadableError("It went away during the sync. The next sync will settle it.")
        return self._render(page, self._blocks(page.id))

    def withdrew(self, entry: Entry) -> bool:
        return True  # Every root has answered, so an empty listing is no outage.

    def close(self) -> None:
        self._http.close()
        self._spool.close()

    def _root(self, node_id: str) -> _Node:
        for kind in _SUBPAGES:
            if node := self._node(kind, node_id):
                return node
        raise SourceError(
            f"Notion shows no page or database {node_id}. "
            "Open it in Notion and add the integration under Connections."
        )

    def _node(self, kind: str, node_id: str) -> _Node | None:
        url = f"{self._api}/{kind.removeprefix('child_')}s/{node_id}"
        return self._http.find(_Node, url, absent=_NOT_THAT_KIND)

    def _rows(self, database: _Node) -> Iterator[_Node]:
        for table in database.data_sources:
            rows = self._list(_Node, f"data_sources/{table.id}/query", "POST", absent=(404,)) or []
            yield from sorted((row for row in rows if row.object == "page"), key=lambda r: r.id)

    def _survey(self, page: _Node, remembered: str | None, has_known_subpages: bool) -> _Memo:
        """Reads the page's blocks, which name its subpages, unless they can't have changed."""
        now = dt.datetime.now(dt.UTC)
        # Some changes move no edit time, so the day is part of the stamp.
        facts = f"{now.date()} {page.last_edited_time} {properties_html(page.properties)}"
        stamp = _digest(facts.encode()) if now - page.last_edited_time > _SETTLING else ""
        memo = _Memo.model_validate_json(remembered) if remembered else None
        if memo and stamp and memo.stamp == stamp:
            return memo
        try:
            blocks = self._blocks(page.id)
        except UnreadableError:  # Fetching it will say why. Its subpages must not be lost.
            if memo is None and has_known_subpages:
                raise SourceError(f"Notion's API does not give the page {page.url}.") from None
            return _Memo(stamp="", version="faulty", children=memo.children if memo else [])
        content = self._render(page, blocks)
        version = _digest(content.data)
        self._spool.put(version, content)
        return _Memo(stamp=stamp, version=version, children=list(_subpages(blocks)))

    def _blocks(self, parent_id: str, depth: int = 0) -> list[Block]:
        if depth > MAX_NESTING:
            raise UnreadableError(f"It nests blocks past the limit of {MAX_NESTING} levels.")
        blocks = self._list(Block, f"blocks/{parent_id}/children", "GET", absent=(400, 404))
        if blocks is None:
            raise UnreadableError(
                "It holds a block that Notion's API does not give, such as an AI block. "
                "Move that block to another page."
            )
        for block in blocks:
            # A synced copy shows another page's text, which may be meant for other readers.
            foreign = block.type in (*_SUBPAGES, "unsupported") or block.body.get("synced_from")
            if block.has_children and not foreign:
                block.children = self._blocks(block.id, depth + 1)
        return blocks

    def _render(self, page: _Node, blocks: list[Block]) -> Content:
        body = properties_html(page.properties) + blocks_html(blocks)
        return Content(titled_html(page.name, body), ".html")

    def _list(
        self, shape: type[Shape], path: str, method: str, absent: tuple[int, ...]
    ) -> list[Shape] | None:
        """None if the very first page is absent. A later one's absence is an error."""

        def read(cursor: str | None) -> tuple[list[Shape], str | None]:
            place = {"page_size": 100, **({"start_cursor": cursor} if cursor else {})}
            options = {"method": method, "json" if method == "POST" else "params": place}
            listing = _Listing[shape]  # type: ignore[valid-type]
            page = self._http.find(
                listing, f"{self._api}/{path}", () if cursor else absent, **options
            )
            if page is None:
                raise _AbsentError
            if page.state == "incomplete" or (page.has_more and not page.next_cursor):
                raise SourceError(
                    "Notion listed only part of a database or page; its limit is 10,000 rows. "
                    "Exclude or split a larger database."
                )
            return page.results, page.next_cursor if page.has_more else None

        try:
            return list(paged(read))
        except _AbsentError:
            return None


def _entry(page: _Node, path: str, memo: _Memo) -> Entry:
    date = page.last_edited_time.date()
    return Entry(path, memo.version, page.url, date, page.name, page.id, memo.model_dump_json())


def _subpages(blocks: list[Block]) -> Iterator[tuple[str, str]]:
    for block in blocks:
        if block.type in _SUBPAGES:
            yield block.type, block.id
        yield from _subpages(block.children)


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()
