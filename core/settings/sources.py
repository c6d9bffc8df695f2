"""The `[[sources]]` tables of citewell.toml, and the secrets that they need."""

import re
from collections import Counter
from typing import Annotated, Any, Literal, Self
from urllib.parse import urlsplit

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Discriminator,
    Field,
    SecretStr,
    Tag,
    field_validator,
    model_validator,
)

from core.settings.cron import CronLine
from core.settings.paths import LocalPath

_LOOPBACK = ("localhost", "127.0.0.1", "::1")
_NO_SECRETS = "must hold no password or token; secrets come from the environment"


def _web_address(text: str) -> str:
    parts = urlsplit(text)
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
        raise ValueError("must be a full address that starts with https:// or http://")
    if "@" in parts.netloc:
        raise ValueError(_NO_SECRETS)
    return text


def _api_address(text: str) -> str:
    parts = urlsplit(_web_address(text))
    if parts.scheme != "https" and parts.hostname not in _LOOPBACK:
        raise ValueError("must start with https://, because a token is sent to it")
    return text.rstrip("/")


def _pattern(text: str) -> str:
    """People also write `./drafts` and, on Windows, `drafts\\old`."""
    from pathspec import GitIgnoreSpec

    pattern = re.sub(r"^\./", "/", text.replace("\\", "/"))
    pattern = re.sub(r"^#", "[#]", pattern)  # It would start a comment.
    try:
        compiled = GitIgnoreSpec.from_lines([pattern]).patterns
    except (ValueError, re.error):
        compiled = []
    if not any(each.include is not None for each in compiled):
        raise ValueError("is not a pattern such as drafts/ or *.pdf")
    return pattern


def _id(pattern: str, complaint: str) -> AfterValidator:
    """Checks an id, and picks it out of its surroundings where the pattern allows any."""

    def pick(text: str) -> str:
        if found := re.fullmatch(pattern, text):
            return found["id"]
        raise ValueError(complaint)

    return AfterValidator(pick)


_ONE_OR_MANY = BeforeValidator(lambda value: (value,) if isinstance(value, str) else value)
_WebAddress = Annotated[str, AfterValidator(_web_address)]
ApiAddress = Annotated[str, AfterValidator(_api_address)]
_Texts = Annotated[tuple[Annotated[str, Field(min_length=1)], ...], _ONE_OR_MANY]
_Patterns = Annotated[tuple[Annotated[str, AfterValidator(_pattern)], ...], _ONE_OR_MANY]
_Channel = Annotated[
    str, _id(r"(?P<id>[CGD][A-Z0-9_]+)", "must be a channel's id, such as C0123ABCD, not its name")
]
_Group = Annotated[
    str, _id(r"(?P<id>S[A-Z0-9_]+)", "must be a user group's id, such as S0123ABCD, not its name")
]
_NOTION_ID = r"([^?#]*[-/])?(?P<id>[0-9a-fA-F]{8}(-?[0-9a-fA-F]{4}){3}-?[0-9a-fA-F]{12})/?([?#].*)?"
_NotionId = Annotated[
    str, _id(_NOTION_ID, "must be the link to a Notion page or database, or its id")
]
_DriveId = Annotated[
    str,
    _id(
        r"(.*/folders/|.*[?&]id=)?(?P<id>[\w-]+)/?([?&#].*)?",
        "must be the link to a Drive folder, or its id",
    ),
]


class _Source(BaseModel):
    model_config = ConfigDict(
        extra="forbid", frozen=True, str_strip_whitespace=True, hide_input_in_errors=True
    )

    name: str = Field(
        min_length=1, max_length=80, description="Names the source in replies and in `status`."
    )
    channels: Annotated[tuple[_Channel, ...], _ONE_OR_MANY] = Field(
        (), description="Slack channel ids that may see it."
    )
    groups: Annotated[tuple[_Group, ...], _ONE_OR_MANY] = Field(
        (), description="Slack user group ids that may see it."
    )
    open: bool | None = Field(None, description="`true` lets every full member see it.")
    schedule: CronLine | None = Field(None, description="A cron line, in place of the shared one.")
    include: _Patterns = Field((), description="If given, only paths that match are read.")
    exclude: _Patterns = Field((), description="Paths that match are left out.")
    speaker_notes: bool = Field(False, description="`true` also reads the notes under slides.")

    @property
    def is_open(self) -> bool:
        return not (self.channels or self.groups)

    @model_validator(mode="before")
    @classmethod
    def _holds_no_secret(cls, table: Any) -> Any:
        for key in table if isinstance(table, dict) else ():
            if re.search("token|password|secret|credential|(^|_)key$", key):
                raise ValueError(
                    f"`{key}` does not belong in this file: secrets come from the environment "
                    "or .env, under the names in docs/sources.md"
                )
        return table

    @model_validator(mode="after")
    def _audience_is_consistent(self) -> Self:
        if self.open and not self.is_open:
            raise ValueError(f"{self.name} sets `open = true` and names an audience; keep one")
        limited = self.open is False or self.model_fields_set & {"channels", "groups"}
        if limited and self.is_open and not self.open:
            raise ValueError(
                f"{self.name} limits its audience to no one: "
                "name `channels` or `groups`, or set `open = true`"
            )
        return self


class _GuardedSource(_Source):
    """A source with permissions of its own, which Slack knows nothing of."""

    @model_validator(mode="after")
    def _states_its_audience(self) -> Self:
        if self.is_open and not self.open:
            raise ValueError(
                f"{self.name} has permissions of its own, so say who may see it in Slack: "
                "`open = true` for every full member, or `channels` or `groups`"
            )
        return self


_PUBLISHED = "`base_url` is the site that is built from the files, so addresses don't end in `.md`."


class FolderConfig(_Source):
    kind: Literal["folder"] = "folder"
    path: LocalPath = Field(description="The folder, read with its subfolders.")
    base_url: _WebAddress | None = Field(
        None, description="Citations link to this plus the file's path."
    )
    published: bool = Field(False, description=_PUBLISHED)

    @field_validator("path", mode="before")
    @classmethod
    def _is_not_blank(cls, path: object) -> object:
        if isinstance(path, str) and not path.strip():
            raise ValueError('must name a folder; "." is the working folder')
        return path


class GitConfig(_Source):
    kind: Literal["git"] = "git"
    url: str = Field(min_length=1, description="What `git clone` takes: an address or a path.")
    branch: str | None = Field(
        None, pattern=r"^[^-+\s:*][^\s:*]*$", description="A branch or tag, if not the default."
    )
    base_url: _WebAddress | None = Field(
        None, description="Citations link to this plus the file's path, if the host is unusual."
    )
    published: bool = Field(False, description=_PUBLISHED)

    @field_validator("url")
    @classmethod
    def _holds_no_password(cls, url: str) -> str:
        parts = urlsplit(url)
        if parts.password or (parts.scheme in ("http", "https") and parts.username):
            raise ValueError("must hold no user or token; put them in CITEWELL_GIT_CREDENTIALS")
        return url


class WebsiteConfig(_Source):
    kind: Literal["website"] = "website"
    url: _WebAddress = Field(description="A sitemap, or a page to crawl down from.")
    max_pages: int = Field(2000, ge=1, le=50_000, description="A larger site is refused.")


class ConfluenceConfig(_GuardedSource):
    kind: Literal["confluence"] = "confluence"
    url: ApiAddress = Field(description="The site, such as https://example.atlassian.net.")
    email: str = Field(description="The account that owns CITEWELL_CONFLUENCE_TOKEN.")
    spaces: _Texts = Field(min_length=1, description="The keys of the spaces to read.")


class NotionConfig(_GuardedSource):
    kind: Literal["notion"] = "notion"
    pages: Annotated[tuple[_NotionId, ...], _ONE_OR_MANY] = Field(
        min_length=1, description="Links to pages or databases, read with all that is under them."
    )

    @property
    def excluded_ids(self) -> list[str]:
        """The pages that `exclude` names by link or id, which a new title does not change."""
        return [found["id"] for line in self.exclude if (found := re.fullmatch(_NOTION_ID, line))]


class DriveConfig(_GuardedSource):
    kind: Literal["drive"] = "drive"
    folder: _DriveId = Field(description="The link to a folder or a shared drive.")


def _kind(source: Any) -> Any:
    if not isinstance(source, dict):
        return getattr(source, "kind", None)
    return source.get("kind", None if "url" in source else "folder")


SourceConfig = Annotated[
    Annotated[FolderConfig, Tag("folder")]
    | Annotated[GitConfig, Tag("git")]
    | Annotated[WebsiteConfig, Tag("website")]
    | Annotated[ConfluenceConfig, Tag("confluence")]
    | Annotated[NotionConfig, Tag("notion")]
    | Annotated[DriveConfig, Tag("drive")],
    Discriminator(
        _kind,
        custom_error_type="source_kind",
        custom_error_message="`kind` must be folder, git, website, confluence, notion or drive",
    ),
]


class SourceSettings(BaseModel):
    docs: LocalPath | None = Field(None, description="A folder to sync, as the source `docs`.")
    sources: tuple[SourceConfig, ...] = ()
    git_credentials: SecretStr | None = Field(
        None, description="For private repositories: `https://USER:TOKEN@HOST`, one for each host."
    )
    confluence_token: SecretStr | None = Field(None, description="An Atlassian API token.")
    notion_token: SecretStr | None = Field(None, description="A Notion integration's secret.")
    drive_key: SecretStr | None = Field(
        None, description="A Google service account's JSON key: its text, or the path to its file."
    )
    notion_api_url: ApiAddress = Field(
        "https://api.notion.com/v1", description="Where Notion's API is reached."
    )
    drive_api_url: ApiAddress = Field(
        "https://www.googleapis.com/drive/v3", description="Where Drive's API is reached."
    )

    @model_validator(mode="after")
    def _names_are_unique(self) -> Self:
        names = Counter(source.name.casefold() for source in self.sources)
        if self.docs and "docs" in names:
            raise ValueError("CITEWELL_DOCS is the source `docs`; rename the other of that name")
        for name, count in names.items():
            if count > 1:
                raise ValueError(f"{count} sources are named `{name}`; give each its own name")
        return self
