"""Keeps on disk what a listing had to download, so that fetching it costs no second request."""

import tempfile

from ingest_jobs.sources.base import Content


class Spool:
    def __init__(self) -> None:
        # It has no name, so even a killed process leaves nothing behind.
        self._file = tempfile.TemporaryFile()  # noqa: SIM115
        self._places: dict[str, tuple[int, int, str]] = {}

    def put(self, version: str, content: Content) -> None:
        self._places[version] = (self._file.seek(0, 2), len(content.data), content.suffix)
        self._file.write(content.data)

    def get(self, version: str) -> Content | None:
        if version not in self._places:
            return None
        start, size, suffix = self._places[version]
        self._file.seek(start)
        return Content(self._file.read(size), suffix)

    def close(self) -> None:
        self._file.close()
