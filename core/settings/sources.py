"""The `[[sources]]` tables of citewell.toml."""

from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field


class _Source(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    name: str = Field(description="Names the source in replies and in `status`.")
    channels: tuple[str, ...] = Field((), description="Slack channel ids that may see it.")
    groups: tuple[str, ...] = Field((), description="Slack user group ids that may see it.")
    schedule: str | None = Field(None, description="A cron line, in place of the shared one.")

    @property
    def is_open(self) -> bool:
        return not (self.channels or self.groups)


class FolderConfig(_Source):
    kind: Literal["folder"] = "folder"
    path: Path = Field(description="The folder, read with its subfolders.")
    base_url: str | None = Field(None, description="Citations link to this plus the file's path.")


SourceConfig = FolderConfig


class SourceSettings(BaseModel):
    docs: Path | None = Field(None, description="A folder to sync, as the source `docs`.")
    sources: tuple[SourceConfig, ...] = ()
