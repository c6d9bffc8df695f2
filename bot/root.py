"""The composition root: builds each part from the settings, on first use."""

from contextlib import ExitStack
from functools import cached_property
from typing import TYPE_CHECKING, Self

from bot.config import sample_folder
from core.settings import Settings
from core.settings.sources import FolderConfig, SourceConfig

if TYPE_CHECKING:
    from core.check.claims import ClaimChecker
    from core.engine import Engine
    from core.library import Library
    from core.models.local import Models
    from core.store.answers import AnswerLog
    from core.store.database import Database
    from ingest_jobs.sync import Syncer

_SAMPLE = "sample"
_SAMPLE_NOTICE = "This comes from Citewell's sample handbook. Set CITEWELL_DOCS to use your own."


class Citewell:
    """Each part imports its libraries when first asked for, so a command pays only for its own."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self._opened = ExitStack()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._opened.close()

    @property
    def uses_sample(self) -> bool:
        return not (self.settings.docs or self.settings.sources)

    @cached_property
    def sources(self) -> tuple[SourceConfig, ...]:
        if self.uses_sample:
            return (FolderConfig(name=_SAMPLE, path=sample_folder()),)
        docs = [FolderConfig(name="docs", path=self.settings.docs)] if self.settings.docs else []
        return (*docs, *self.settings.sources)

    @property
    def source_names(self) -> frozenset[str]:
        return frozenset(source.name for source in self.sources)

    @cached_property
    def database(self) -> "Database":
        from core.store.database import open_database

        database = open_database(self.settings)
        self._opened.callback(database.close)
        return database

    @cached_property
    def answers(self) -> "AnswerLog":
        from core.store.answers import AnswerLog

        return AnswerLog(self.database)

    @cached_property
    def models(self) -> "Models":
        from core.models.local import Models

        return Models(self.settings)

    @cached_property
    def library(self) -> "Library":
        from core.library import open_library

        library = open_library(self.settings, self.database, self.models.embedder)
        self._opened.callback(library.close)
        return library

    @cached_property
    def checker(self) -> "ClaimChecker":
        from core.check.claims import ClaimChecker

        return ClaimChecker(self.models, self.settings)

    @cached_property
    def engine(self) -> "Engine":
        raise NotImplementedError

    def syncer(self, background: bool = False) -> "Syncer":
        from ingest_jobs.sync import Syncer

        return Syncer(self.settings, self.sources, self.database, self.models, background)
