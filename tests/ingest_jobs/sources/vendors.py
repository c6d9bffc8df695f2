"""Stand-ins for Confluence Cloud, Notion and Google Drive, after their published APIs.

Each lists two items a page, whatever it is asked for, so that every test crosses pages.
"""

import datetime as dt
import hashlib
import itertools
import json
import re
import uuid
from functools import cache
from html import escape
from urllib.parse import parse_qsl, urlencode

from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa
from google.auth import jwt

from tests.ingest_jobs.sources.places import TOKEN, Place, basic
from tests.ingest_jobs.sources.server import Server, reply

NATIVE = "application/vnd.google-apps."


def _page_of(items, cursor):
    start = int(cursor or 0)
    return items[start : start + 2], str(start + 2) if items[start + 2 :] else None


class Vendor(Place):
    def __init__(self, scratch):
        super().__init__(scratch)
        self.server = Server(self.answer)
        self.items = {}  # By id.
        self._ticks = itertools.count(100)

    def tick(self):
        return next(self._ticks)

    def now(self):
        return (dt.datetime(2026, 3, 4) + dt.timedelta(minutes=self.tick())).isoformat() + "Z"

    def named(self, name):
        return next((item for item in self.items.values() if item["name"] == name), None)

    def put(self, name, text):
        self.edit(self.named(name) or self.add(name), text)

    def remove(self, name):
        del self.items[self.named(name)["id"]]


def _scope_for(path):
    if "/restriction/" in path or path.endswith("/user"):
        return "read:content-details:confluence"
    if path.endswith("/ancestors"):
        return "read:content.metadata:confluence"
    return f"read:{re.findall(r'/([a-z]+)s(?=/|$)', path)[-1]}:confluence"


class Confluence(Vendor):
    def __init__(self, scratch):
        super().__init__(scratch)
        self.secrets = {"confluence_token": TOKEN}
        self.space = {"id": "7", "key": "ENG", "name": "Engineering", "status": "current"}
        self.spaces = [self.space]  # Those that the token may view.
        self.scopes = None  # Of a scoped token.

    def table(self):
        url = f"{self.server.url}/wiki/spaces/ENG/overview"
        return {"kind": "confluence", "url": url, "email": "bot@example.org", "spaces": ["ENG"]}

    def path(self, name):
        return f"ENG/{name}"

    def add(self, name, parent=None, **facts):
        item = {"id": str(self.tick()), "name": name, "type": "page", "status": "current"}
        item |= {"parent": parent, "number": 1, "storage": "<p>Text.</p>", "user": [], "group": []}
        item["space"] = self.space["id"]
        self.items[item["id"]] = item | facts
        return self.items[item["id"]]

    def edit(self, item, text):
        item.update(storage=f"<p>{escape(text)}</p>", number=item["number"] + 1)

    def answer(self, request):
        if request.headers["authorization"] != basic("bot@example.org"):
            return reply(status=401)
        if self.scopes is not None and _scope_for(request.path) not in self.scopes:
            return reply({"code": 401, "message": "Unauthorized; scope does not match"}, 401)
        match request.path.removeprefix("/wiki/").split("/"):
            case ["api", "v2", "spaces"]:
                keys = request.query.get("keys")
                return self._list(
                    request, [s for s in self.spaces if not keys or s["key"] in keys.split(",")]
                )
            case ["api", "v2", "spaces", space, "pages"]:
                statuses = request.query.get("status", "current,archived").split(",")
                pages = [
                    i for i in self.items.values() if (i["type"], i["space"]) == ("page", space)
                ]
                return self._list(
                    request, [self._json(i) for i in pages if i["status"] in statuses]
                )
            case ["api", "v2", kind, key, *rest] if self._is_visible(key, kind):
                item = self.items[key]
                if rest == ["ancestors"]:
                    return reply({"results": self._ancestors(item)[-2:]})
                body = {request.query.get("body-format", ""): {"value": item["storage"]}}
                return reply(self._json(item) | {"body": body})
            case ["rest", "api", "content", key, "restriction", "byOperation", "read"]:
                return self._restrictions(key)
            case ["rest", "api", "user"]:
                return reply({"displayName": f"Account {request.query['accountId']}"})
        return reply(status=404)

    def _is_visible(self, key, kind=None):
        item = self.items.get(key)
        return item and item["status"] != "draft" and kind in (None, item["type"] + "s")

    def _restrictions(self, key):
        if not self._is_visible(key):
            return reply(status=404)
        lists = {who: self.items[key][who] for who in ("user", "group")}
        shown = {who: {"results": named, "size": len(named)} for who, named in lists.items()}
        return reply({"operation": "read", "restrictions": shown})

    def _ancestors(self, item):
        parent = item["parent"]
        return (
            [*self._ancestors(parent), {"id": parent["id"], "type": parent["type"]}]
            if parent
            else []
        )

    def _json(self, item):
        parent = item["parent"] or {}
        return {
            **{"id": item["id"], "status": item["status"], "title": item["name"], "spaceId": "7"},
            **{"parentId": parent.get("id"), "parentType": parent.get("type")},
            "version": {"number": item["number"], "createdAt": "2026-03-04T09:00:00.000Z"},
            "_links": {"webui": f"/spaces/ENG/pages/{item['id']}"},
        }

    def _list(self, request, items):
        results, cursor = _page_of(items, request.query.get("cursor"))
        links = {"base": "https://example.atlassian.net/wiki"}
        if cursor:
            links["next"] = f"{request.path}?{urlencode(request.query | {'cursor': cursor})}"
        return reply({"results": results, "_links": links})


def rich(text, **annotations):
    return [{"type": "text", "plain_text": text, "href": None, "annotations": annotations}]


def _parent_json(item):
    parent = item["parent"]
    if not parent:
        return {"type": "workspace", "workspace": True}
    if parent["type"] == "child_database":
        return {
            "type": "data_source_id",
            "data_source_id": parent["id"],
            "database_id": parent["id"],
        }
    kind = "page_id" if parent["type"] == "child_page" else "block_id"
    return {"type": kind, kind: parent["id"]}


class Notion(Vendor):
    """Pages, databases and blocks are all items, each with its parent."""

    def __init__(self, scratch):
        super().__init__(scratch)
        self.secrets = {"notion_token": TOKEN, "notion_api_url": f"{self.server.url}/v1"}
        self.query_limit = 10_000
        self.root = None
        self.root = self.add("Wiki")
        self.edit(self.root, "Welcome.")

    def table(self):
        link = f"https://www.notion.so/team/Wiki-{self.root['id'].replace('-', '')}?pvs=4"
        return {"kind": "notion", "pages": [link]}

    def path(self, name):
        return f"Wiki/{name}"

    def add(self, name, parent=None, kind="child_page", **facts):
        item = {"id": str(uuid.UUID(int=self.tick())), "name": name, "type": kind, "body": {}}
        item |= {"parent": parent or self.root, "shared": True, "in_trash": False, "properties": {}}
        item |= {"created": self.now(), "is_wiki": False, "is_partial": False}
        self.items[item["id"]] = item = item | facts
        self._touch(item)
        self._touch(item["parent"])
        return item

    def block(self, parent, kind, text="", **body):
        return self.add(None, parent, kind, body={"rich_text": rich(text), **body})

    def edit(self, item, text):
        for block in self._below(item):
            if block["type"] == "paragraph":
                del self.items[block["id"]]
        self.block(item, "paragraph", text)

    def answer(self, request):
        if request.headers["authorization"] != f"Bearer {TOKEN}":
            return self._error(401, "unauthorized")
        if not request.headers["notion-version"]:
            return self._error(400, "missing_version")
        _, _, kind, key, *rest = request.path.split("/")
        item = self.items.get(str(uuid.UUID(key)))
        if not (item and item["shared"]):
            return self._error(404, "object_not_found")
        match request.method, kind, rest:
            case "GET", "pages" | "databases", [] if item["type"] == f"child_{kind[:-1]}":
                return reply(self._json(item))
            case "GET", "blocks", []:
                facts = {"object": "block", "last_edited_time": item["created"]}
                return reply(self._block_json(item) | facts | {"parent": _parent_json(item)})
            case "GET", "blocks", ["children"]:
                return self._list(map(self._block_json, self._below(item)), request.query)
            case "GET", "data_sources", []:
                return reply(self._row_json(item) | {"properties": item["properties"]})
            case "POST", "data_sources", ["query"]:
                return self._query(item, json.loads(request.body))
        return self._error(400, "validation_error")

    def _query(self, database, asked):
        """A wiki's rows include all that is nested in them, and its databases as data sources."""
        rows = self._below(database)
        for row in rows if database["is_wiki"] else ():
            rows += [] if row["type"] == "child_database" else self._below(row)
        since = asked.get("filter", {}).get("created_time", {}).get("on_or_after", "")
        rows = [r for r in rows if r["type"].startswith("child_") and r["created"] >= since]
        rows.sort(key=lambda row: row["created"], reverse="sorts" not in asked)
        status = {"type": "incomplete" if rows[self.query_limit :] else "complete"}
        shown = (self._row_json(row) for row in rows[: self.query_limit] if row["shared"])
        return self._list(shown, asked, request_status=status)

    def _row_json(self, item):
        row = self._json(item)
        if row["object"] != "database":
            return row
        parents = {"parent": {"database_id": item["id"]}, "database_parent": row["parent"]}
        del row["data_sources"]
        return row | parents | {"object": "data_source", "properties": {"Name": {"title": {}}}}

    def _touch(self, item):
        while item and not item["type"].startswith("child_"):
            item = item["parent"]
        if item:
            item["edited"] = self.now()

    def _below(self, parent):
        return [item for item in self.items.values() if item["parent"] is parent]

    def _json(self, item):
        if item["is_partial"]:
            return {"object": item["type"].removeprefix("child_"), "id": item["id"]}
        facts = {"id": item["id"], "last_edited_time": item["edited"], "in_trash": item["in_trash"]}
        facts |= {"created_time": item["created"], "parent": _parent_json(item)}
        facts["url"] = f"https://www.notion.so/{item['id'].replace('-', '')}"
        if item["type"] == "child_database":
            tables = [{"id": item["id"], "name": item["name"]}]
            return facts | {
                "object": "database",
                "title": rich(item["name"]),
                "data_sources": tables,
            }
        title = {"Name": {"id": "title", "type": "title", "title": rich(item["name"])}}
        return facts | {"object": "page", "properties": item["properties"] | title}

    def _block_json(self, item):
        if item["is_partial"] and not item["type"].startswith("child_"):
            return {"object": "block", "id": item["id"]}
        facts = {"id": item["id"], "type": item["type"], "has_children": bool(self._below(item))}
        return facts | {item["type"]: item["body"] or {"title": item["name"]}}

    def _list(self, items, asked, **more):
        results, cursor = _page_of(list(items), asked.get("start_cursor"))
        return reply({"results": results, "has_more": bool(cursor), "next_cursor": cursor, **more})

    def _error(self, status, code):
        return reply({"object": "error", "status": status, "code": code, "message": code}, status)


@cache
def _key_pair():
    key, pem = rsa.generate_private_key(65537, 2048), serialization.Encoding.PEM
    private = key.private_bytes(
        pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    public = key.public_key().public_bytes(pem, serialization.PublicFormat.SubjectPublicKeyInfo)
    return private.decode(), public


def drive_error(status, reason):
    return reply({"error": {"code": status, "errors": [{"reason": reason}]}}, status)


class Drive(Vendor):
    """A folder of a shared drive, with the token endpoint that checks the signed assertion."""

    def __init__(self, scratch):
        super().__init__(scratch)
        self.key = {"client_email": "citewell@example.org", "private_key": _key_pair()[0]}
        self.key["token_uri"] = f"{self.server.url}/token"
        self.secrets = {"drive_key": json.dumps(self.key), "drive_api_url": f"{self.server.url}/v3"}
        self.expires_in = 3599
        self.is_member = False  # Of the shared drive. Otherwise only the folder is shared.
        self.root = None
        self.root = self.add("Handbook", mimeType=NATIVE + "folder")

    def table(self):
        link = f"https://drive.google.com/drive/u/0/folders/{self.root['id']}?usp=sharing"
        return {"kind": "drive", "folder": link}

    def path(self, name):
        return name

    def add(self, name, parent=None, content=b"Text.", **facts):
        key = f"id{self.tick()}"
        item = {"id": key, "name": name, "mimeType": NATIVE + "document", "trashed": False}
        item |= {"driveId": "team", "webViewLink": f"https://drive.google.com/open?id={key}"}
        self.items[key] = item | {"parent": parent or self.root} | facts
        if parent := self.items[key]["parent"]:
            self.items[key]["parents"] = [parent["id"]]
        self.edit(self.items[key], content)
        return self.items[key]

    def edit(self, item, text):
        item.update(content=text.encode() if isinstance(text, str) else text)
        item["modifiedTime"] = self.now()
        if NATIVE not in item["mimeType"]:
            item["md5Checksum"] = hashlib.md5(item["content"]).hexdigest()

    def answer(self, request):
        if request.path == "/token":
            return self._grant(dict(parse_qsl(request.body.decode())))
        if request.headers["authorization"] != f"Bearer {TOKEN}":
            return drive_error(401, "authError")
        query = request.query
        match request.path.split("/")[3:]:
            case []:
                return self._list(query)
            case [key, "export"] if key in self.items and NATIVE in self.items[key]["mimeType"]:
                if "exportLinks" in self.items[key]:  # Only the large ones have any here.
                    return drive_error(403, "exportSizeLimitExceeded")
                return reply(self.items[key]["content"], content_type=query["mimeType"])
            case [key] if key in self.items and query.get("supportsAllDrives") == "true":
                item = self.items[key]
                return reply(item["content"] if "alt" in query else self._json(item, query))
        return drive_error(404, "notFound")

    def _grant(self, form):
        claims = jwt.decode(form["assertion"], _key_pair()[1], audience=self.key["token_uri"])
        if form["grant_type"].endswith(":jwt-bearer") and claims["scope"].endswith(".readonly"):
            return reply({"access_token": TOKEN, "expires_in": self.expires_in})
        return reply({"error": "invalid_grant"}, 400)

    def _list(self, query):
        if query.get("corpora") == "drive" and not self.is_member:
            return drive_error(403, "teamDriveMembershipRequired")
        parent = self.items[re.match(r"'(\w+)' in parents", query["q"])[1]]
        files = [item for item in self.items.values() if item["parent"] is parent]
        if "trashed=false" in query["q"]:
            files = [item for item in files if not item["trashed"]]
        if not query.get("supportsAllDrives") == query.get("includeItemsFromAllDrives") == "true":
            files = []
        files, cursor = _page_of(files, query.get("pageToken"))
        more = {"nextPageToken": cursor} if cursor and "nextPageToken" in query["fields"] else {}
        return reply({"files": [self._json(item, query) for item in files], **more})

    def _json(self, item, query):
        return {name: item[name] for name in re.findall(r"\w+", query["fields"]) if name in item}
