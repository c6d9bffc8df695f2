"""The `[[sources]]` tables of citewell.toml, and the secrets that they need."""

import re
from collections import Counter
from typing import Annotated, Any, Literal, Self
from urllib.parse import urlsplit

from pydantic import (
    BaseModel,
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
from core.settings.source_fields import (
    ApiAddress,
    ChannelIds,
    DriveId,
    GroupIds,
    NotionIds,
    Patterns,
    SpaceKeys,
    WebAddress,
    notion_id,
)


class _SourceTable(BaseModel):
    model_config = ConfigDict(
        extra="forbid", frozen=True, str_strip_whitespace=True, hide_input_in_errors=True
    )

    name: str = Field(
        min_length=1, max_length=80, description="Names the source in replies and in `status`."
    )
    channels: ChannelIds = Field((), description="Slack channel ids that may see it.")
    groups: GroupIds = Field((), description="Slack user group ids that may see it.")
    open: bool | None = Field(None, description="`true` lets every full member see it.")
    schedule: CronLine | None = Field(None, description="A cron line, in place of the shared one.")
    include: Patterns = Field((), description="If given, only paths that match are read.")
    exclude: Patterns = Field((), description="Paths that match are left out.")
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


class _GuardedSourceTable(_SourceTable):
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


class FolderConfig(_SourceTable):
    kind: Literal["folder"] = "folder"
    path: LocalPath = Field(description="The folder, read with its subfolders.")
    base_url: WebAddress | None = Field(
        None, description="Citations link to this plus the file's path."
    )
    published: bool = Field(False, description=_PUBLISHED)

    @field_validator("path", mode="before")
    @classmethod
    def _is_not_blank(cls, path: object) -> object:
        if isinstance(path, str) and not path.strip():
            raise ValueError('must name a folder; "." is the working folder')
        return path


class GitConfig(_SourceTable):
    kind: Literal["git"] = "git"
    url: str = Field(min_length=1, description="What `git clone` takes: an address or a path.")
    branch: str | None = Field(
        None, pattern=r"^[^-+\s:*][^\s:*]*$", description="A branch or tag, if not the default."
    )
    base_url: WebAddress | None = Field(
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


class WebsiteConfig(_SourceTable):
    kind: Literal["website"] = "website"
    url: WebAddress = Field(description="A sitemap, or a page to crawl down from.")
    max_pages: int = Field(2000, ge=1, le=50_000, description="A larger site is refused.")


class ConfluenceConfig(_GuardedSourceTable):
    kind: Literal["confluence"] = "confluence"
    url: ApiAddress = Field(description="The site, such as https://example.atlassian.net.")
    email: str = Field(description="The account that owns CITEWELL_CONFLUENCE_TOKEN.")
    spaces: SpaceKeys = Field(min_length=1, description="The keys of the spaces to read.")


class NotionConfig(_GuardedSourceTable):
    kind: Literal["notion"] = "notion"
    pages: NotionIds = Field(
        min_length=1, description="Links to pages or databases, read with all that is under them."
    )

    @property
    def excluded_ids(self) -> list[str]:
        """The pages that `exclude` names by link or id, which a new title does not change."""
        return list(filter(None, map(notion_id, self.exclude)))


class DriveConfig(_GuardedSourceTable):
    kind: Literal["drive"] = "drive"
    folder: DriveId = Field(description="The link to a folder or a shared drive.")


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
