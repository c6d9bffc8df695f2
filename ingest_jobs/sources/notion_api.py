"""The calls to Notion's API, and the shapes of its replies."""

import datetime as dt
from collections.abc import Iterator
from functools import cache, partial
from typing import Any, Generic, Literal

from pydantic import AliasPath, BaseModel, Field, SecretStr

from core.errors import SourceError, UnreadableError
from ingest_jobs.sources.http import Http, Shape, paged, secret
from ingest_jobs.sources.notion_markup import NotionBlock, plain

API_VERSION = "2025-09-03"
MAX_NESTING = 50
SUBPAGES = {"child_page": "page", "child_database": "database"}  # The kind that each block holds.
_UNSEEN = (400, 403, 404)  # 400 is for an id of another kind, or a linked view.


class _AbsentError(Exception):
    """Notion does not show the thing whose items were asked for."""


class _PaginatedList(BaseModel, Generic[Shape]):
    results: list[Shape]
    has_more: bool
    next_cursor: str | None = None
    state: str = Field("complete", validation_alias=AliasPath("request_status", "type"))


class _DataSource(BaseModel):
    id: str


class _AnyBlock(NotionBlock):
    type: str = "unsupported"  # Notion may give only a block's id.


class Node(BaseModel):
    """A page, a database, a database's table (a data source), or a block that holds one."""

    object: Literal["page", "database", "data_source", "block"]
    id: str
    url: str | None = None
    created_time: str | None = None
    last_edited_time: dt.datetime | None = None  # None where Notion gives only the id.
    parent: dict[str, Any] = {}
    database_parent: dict[str, Any] = {}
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

    @property
    def shown_id(self) -> str:
        """The id in its link. A table has its database's."""
        is_table = self.object == "data_source"
        return str(self.parent.get("database_id", self.id)) if is_table else self.id

    @property
    def above(self) -> tuple[str, str] | None:
        """The kind and id of the page, database or block that holds it."""
        parent = self.database_parent if self.object == "data_source" else self.parent
        kinds = (kind for kind in ("page", "database", "block") if f"{kind}_id" in parent)
        return next(((kind, parent[f"{kind}_id"]) for kind in kinds), None)


class NotionApi:
    def __init__(self, url: str, token: SecretStr | None) -> None:
        self._url = url
        bearer = f"Bearer {secret(token, 'CITEWELL_NOTION_TOKEN')}"
        headers = {"Authorization": bearer, "Notion-Version": API_VERSION}
        cure = "Check CITEWELL_NOTION_TOKEN, and that its integration may read content."
        self._http = Http(url, lambda: headers, if_refused=cure)
        self._table = cache(partial(self.node, "data_source"))

    def node(self, kind: str, id: str) -> Node | None:
        """None unless Notion shows it whole."""
        node = self._http.find(Node, f"{self._url}/{kind}s/{id}", absent=_UNSEEN)
        return node if node and node.last_edited_time else None

    def number_formats(self, row: Node) -> dict[str, str]:
        """By column, such as "percent". A row holds only the number, and its table the format."""
        has_numbers = any("number" in value for value in row.properties.values())
        table_id = row.parent.get("data_source_id")
        table = self._table(table_id) if table_id and has_numbers else None
        columns = table.properties.items() if table else ()
        return {name: (column.get("number") or {}).get("format", "") for name, column in columns}

    def parent(self, node: Node) -> Node | None:
        """The nearest page or database above it, if that is shared."""
        parent = self.node(*node.above) if node.above else None
        return self.parent(parent) if parent and parent.object == "block" else parent

    def rows(self, database: Node) -> Iterator[Node]:
        """A wiki also lists what is nested deeper, which is left for its own parent to name."""
        tables = [table.id for table in database.data_sources] or [database.id]
        for table in tables:
            for listed in self._query(table):
                row = listed if listed.last_edited_time else self.node(listed.object, listed.id)
                if row and self._is_directly_in(database, row):
                    yield row

    def blocks(self, parent_id: str, depth: int = 0) -> list[NotionBlock]:
        if depth > MAX_NESTING:
            raise UnreadableError(f"It nests blocks past the limit of {MAX_NESTING} levels.")
        blocks, is_whole = self._list(_AnyBlock, f"blocks/{parent_id}/children", _UNSEEN)
        if blocks is None:
            raise UnreadableError(
                "It holds a block that Notion's API does not give, such as an AI block. "
                "Move that block to another page."
            )
        if not is_whole:
            raise SourceError("Notion listed only part of a page. The next sync will try again.")
        for block in blocks:
            # A synced copy shows another page's text, which may be meant for other readers.
            foreign = block.type in (*SUBPAGES, "unsupported") or block.body.get("synced_from")
            if block.has_children and not foreign:
                block.children = self.blocks(block.id, depth + 1)
        return list(blocks)

    def close(self) -> None:
        self._http.close()

    def _is_directly_in(self, database: Node, row: Node) -> bool:
        if row.above is None:
            return True
        kind, id = row.above
        if kind == "block" and (parent := self.parent(row)):
            id = parent.id
        return id == database.shown_id

    def _query(self, table: str) -> list[Node]:
        """One query gives 10,000 rows at most, so the next starts where that one was cut off."""
        found: dict[str, Node] = {}
        query: dict[str, Any] = {"sorts": [{"timestamp": "created_time", "direction": "ascending"}]}
        while True:
            rows, is_whole = self._list(Node, f"data_sources/{table}/query", (403, 404), query)
            before = len(found)
            found.update((row.id, row) for row in rows or ())
            if is_whole:
                return sorted(found.values(), key=lambda row: row.id)
            last = max((row.created_time or "" for row in rows or ()), default="")
            if len(found) == before or not last:
                raise SourceError(
                    "Notion listed only part of a database, as it does when more than 10,000 rows "
                    "were made in one minute. Exclude or split the database."
                )
            query["filter"] = {"timestamp": "created_time", "created_time": {"on_or_after": last}}

    def _list(
        self,
        shape: type[Shape],
        path: str,
        absent: tuple[int, ...],
        query: dict[str, Any] | None = None,
    ) -> tuple[list[Shape] | None, bool]:
        """The items, or None if the very first page is absent; and whether they are all."""
        is_whole = True

        def read(cursor: str | None) -> tuple[list[Shape], str | None]:
            nonlocal is_whole
            place = {"page_size": 100, **({"start_cursor": cursor} if cursor else {})}
            options = {"method": "POST", "json": query | place} if query else {"params": place}
            listing = _PaginatedList[shape]  # type: ignore[valid-type]
            page = self._http.find(
                listing, f"{self._url}/{path}", () if cursor else absent, **options
            )
            if page is None:
                raise _AbsentError
            if page.state == "incomplete" or (page.has_more and not page.next_cursor):
                is_whole = False
            return page.results, page.next_cursor if page.has_more else None

        try:
            return list(paged(read)), is_whole
        except _AbsentError:
            return None, True
