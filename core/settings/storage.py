"""Settings of the database, the index and the sync."""

from pathlib import Path

from pydantic import BaseModel, Field, SecretStr, field_validator

from core.settings.cron import CronLine
from core.settings.paths import LocalPath


class StorageSettings(BaseModel):
    home: LocalPath = Field(
        Path(".citewell"), description="Holds the database and the index, for its owner alone."
    )
    database_url: SecretStr | None = Field(
        None,
        validation_alias="DATABASE_URL",
        description="A `postgres://` address, in place of SQLite in the home folder.",
    )
    database_connections: int = Field(
        8, ge=2, description="The most Postgres connections that a process opens, locks aside."
    )
    qdrant_url: str | None = Field(
        None,
        description="A Qdrant server or cluster, in place of the index in the home folder.",
    )
    qdrant_api_key: SecretStr | None = Field(None, description="The Qdrant server's API key.")
    qdrant_collection: str = Field(
        "citewell",
        pattern=r"^[\w-]+$",
        description="Starts the collection's name. Each database needs its own.",
    )
    qdrant_shards: int = Field(1, ge=1, description="Shards of a new Qdrant collection.")
    qdrant_replication: int = Field(1, ge=1, description="Copies of each of those shards.")
    sync_schedule: CronLine = Field(
        "*/5 * * * *", description="When `serve` syncs, as a cron line in the machine's time zone."
    )

    @field_validator("qdrant_url")
    @classmethod
    def _is_web_address(cls, url: str | None) -> str | None:
        if url and ("@" in url or not url.startswith(("http://", "https://"))):
            raise ValueError("must look like http://host:6333, with no password in it")
        return url
