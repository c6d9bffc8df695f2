"""A Google Drive folder or shared drive, read as a service account."""

import datetime as dt
import json
import time
from collections import deque
from collections.abc import Iterator, Mapping
from pathlib import Path
from urllib.parse import urlencode, urlsplit

from google.auth import crypt, jwt
from pydantic import BaseModel, ConfigDict, SecretStr, TypeAdapter
from pydantic.alias_generators import to_camel

from core.errors import SourceError, UnreadableError
from core.settings.sources import ApiAddress, DriveConfig
from ingest_jobs.readers.registry import SUFFIXES
from ingest_jobs.sources.base import Content, Entry
from ingest_jobs.sources.http import Http, paged
from ingest_jobs.sources.media import MEDIA_TYPES, suffix_for
from ingest_jobs.sources.selection import Selection, is_hidden, suffix_of
from ingest_jobs.sources.titles import segment, unique

_SCOPE = "https://www.googleapis.com/auth/drive.readonly"
_NATIVE = "application/vnd.google-apps."
# Sheets and Slides go as Office files: their text exports lose all sheets but one, and slide
# numbers. Shortcuts are absent: a target inside the folder is listed anyway.
_EXPORTS = {"document": ".md", "spreadsheet": ".xlsx", "presentation": ".pptx"}
_FIELDS = (
    "id,name,mimeType,modifiedTime,md5Checksum,webViewLink,driveId,trashed,"
    "inheritedPermissionsDisabled"
)


class _Shape(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel)


class _File(_Shape):
    id: str
    name: str
    mime_type: str
    modified_time: dt.datetime | None = None
    md5_checksum: str | None = None
    web_view_link: str | None = None
    drive_id: str | None = None
    trashed: bool = False
    inherited_permissions_disabled: bool = False  # What Drive calls limited access.

    @property
    def native_kind(self) -> str | None:
        return self.mime_type.removeprefix(_NATIVE) if _NATIVE in self.mime_type else None

    @property
    def suffix(self) -> str:
        if self.native_kind:
            return _EXPORTS.get(self.native_kind, "")
        named = suffix_of(self.name)
        return named if named in SUFFIXES else suffix_for(self.mime_type)


class _Listing(_Shape):
    files: list[_File]
    next_page_token: str | None = None
    incomplete_search: bool = False


class _Grant(BaseModel):
    access_token: SecretStr
    expires_in: int


class _ServiceAccount:
    """Trades a signed assertion for an access token, and again before that expires."""

    def __init__(self, key: SecretStr | None) -> None:
        text = key.get_secret_value().strip() if key else ""
        if not text:
            raise SourceError("CITEWELL_DRIVE_KEY is not set. Set it in .env or the environment.")
        try:
            raw = text if text.startswith("{") else Path(text).expanduser().read_bytes()
            fields = json.loads(raw, strict=False)  # Quoting may have made real line breaks.
            self._signer = crypt.RSASigner.from_service_account_info(fields)  # type: ignore[no-untyped-call]
            self._token_uri = TypeAdapter(ApiAddress).validate_python(fields["token_uri"])
            self.email = str(fields["client_email"])
        except (OSError, ValueError, KeyError, TypeError):
            raise SourceError(
                "CITEWELL_DRIVE_KEY is neither a service account's JSON key nor the path to one."
            ) from None
        self._http = Http(self._token_uri, if_refused="Check the key in CITEWELL_DRIVE_KEY.")
        self._token = ""
        self._renew_at = 0.0

    def headers(self) -> dict[str, str]:
        now = int(time.time())
        if now >= self._renew_at:
            claims = {"iss": self.email, "scope": _SCOPE, "aud": self._token_uri}
            assertion = jwt.encode(self._signer, {**claims, "iat": now, "exp": now + 3600})  # type: ignore[no-untyped-call]
            form = {
                "grant_type": "urn:ietf:params:oauth:grant-type:jwt-bearer",
                "assertion": assertion.decode(),
            }
            grant = self._http.get(_Grant, self._token_uri, method="POST", data=form)
            self._token = grant.access_token.get_secret_value()
            self._renew_at = now + grant.expires_in - 300
        return {"Authorization": f"Bearer {self._token}"}

    def close(self) -> None:
        self._http.close()


class DriveSource:
    def __init__(self, config: DriveConfig, api_url: str, key: SecretStr | None) -> None:
        self._folder = config.folder
        self._selection = Selection(config.include, config.exclude)
        self._files_url = f"{api_url}/files"
        self._account = _ServiceAccount(key)
        cure = "Check that the Drive API is enabled in the service account's project."
        self._http = Http(api_url, self._account.headers, if_refused=cure)
        self._limited: list[str] = []  # The paths of limited-access items.

    def entries(self, known: Mapping[str, Entry]) -> Iterator[Entry]:
        root = self._root()
        pending = deque([] if root.trashed else [(root, "")])
        seen, taken = {root.id}, set[str]()
        while pending:
            folder, prefix = pending.popleft()
            for file in sorted(self._children(folder), key=lambda file: file.id):
                path = prefix + segment(file.name)
                if file.inherited_permissions_disabled:
                    self._limited.append(path)
                    continue
                if file.id in seen or is_hidden(path):
                    continue
                seen.add(file.id)
                if file.native_kind == "folder" and self._selection.enters(path):
                    pending.append((file, path + "/"))
                elif file.suffix in SUFFIXES and self._selection.wants(path):
                    yield self._entry(file, unique(path, file.id, taken))

    def fetch(self, entry: Entry) -> Content:
        file_id, suffix, request = entry.ref.split()
        url = f"{self._files_url}/{file_id}{request}"
        # A download may be handed to another of Google's hosts, which gets no token.
        reply = self._http.follow(
            url, lambda to: urlsplit(to).scheme in ("https", urlsplit(url).scheme)
        )
        if reply.status == 200:
            return Content(reply.body, suffix)
        if b"exportSizeLimitExceeded" in reply.body:
            raise UnreadableError(
                "It is past Drive's export limit of 10 MB. Split it, or add a PDF of it."
            )
        if reply.status in (403, 404) and not reply.is_busy:
            raise UnreadableError("Drive does not let it be downloaded. Let viewers download it.")
        raise self._http.failure(reply)

    def withdrew(self, entry: Entry) -> bool:
        if entry.path.startswith(tuple(self._limited)) or not self._selection.wants(entry.path):
            return True
        file = self._file(entry.ref.split()[0])
        return bool(file and file.trashed)

    def close(self) -> None:
        self._http.close()
        self._account.close()

    def _root(self) -> _File:
        """Asked for first, because a folder that is not shared would list as empty."""
        root = self._file(self._folder)
        if root is None or root.native_kind != "folder":
            raise SourceError(
                f"Drive shows no folder {self._folder}. Share it with {self._account.email}."
            )
        return root

    def _file(self, file_id: str) -> _File | None:
        params = {"fields": _FIELDS, "supportsAllDrives": True}
        return self._http.find(_File, f"{self._files_url}/{file_id}", params=params)

    def _children(self, folder: _File) -> Iterator[_File]:
        params = {
            "q": f"'{folder.id}' in parents and trashed=false",
            "fields": f"nextPageToken,incompleteSearch,files({_FIELDS})",
            "pageSize": 1000,
            "supportsAllDrives": True,
            "includeItemsFromAllDrives": True,
            **({"corpora": "drive", "driveId": folder.drive_id} if folder.drive_id else {}),
        }

        def read(token: str | None) -> tuple[list[_File], str | None]:
            place = {"pageToken": token} if token else {}
            page = self._http.get(_Listing, self._files_url, params=params | place)
            if page.incomplete_search:
                raise SourceError("Drive listed only some files. The next sync will try again.")
            return page.files, page.next_page_token

        return paged(read)

    def _entry(self, file: _File, path: str) -> Entry:
        request = "?alt=media&supportsAllDrives=true"
        if file.native_kind:
            request = f"/export?{urlencode({'mimeType': MEDIA_TYPES[file.suffix]})}"
        return Entry(
            path,
            version=f"{file.id}-{file.md5_checksum or file.modified_time}",
            url=file.web_view_link,
            date=file.modified_time.date() if file.modified_time else None,
            title=file.name if file.native_kind else None,
            ref=f"{file.id} {file.suffix} {request}",
        )
