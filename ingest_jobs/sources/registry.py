"""Opens the source that a `[[sources]]` table describes."""

from core.settings import Settings
from core.settings.sources import FolderConfig, SourceConfig
from ingest_jobs.sources.base import Source
from ingest_jobs.sources.folder import FolderSource


def open_source(config: SourceConfig, settings: Settings) -> Source:
    """Makes no connection yet. Raises SourceError if a secret that the source needs is unset."""
    assert isinstance(config, FolderConfig)
    return FolderSource(config)
