"""`citewell read`: shows the Markdown that Citewell gets from one file."""

from pathlib import Path
from typing import Annotated

import typer

from bot.cli.console import warn
from bot.printable import printable
from core.documents import Reading
from core.errors import InputError, UnreadableError
from ingest_jobs.readers.partial import PartialReading


def register(app: typer.Typer) -> None:
    @app.command()
    def read(
        file: Annotated[Path, typer.Argument(help="The document to read.")],
        speaker_notes: Annotated[
            bool, typer.Option("--speaker-notes", help="Also print the notes of slides.")
        ] = False,
    ) -> None:
        """Print the Markdown that Citewell gets from a file."""
        try:
            reading = _read(file, speaker_notes)
        except UnreadableError as error:
            raise InputError(f"Could not read {file}. {error}") from error
        typer.echo(printable(_render(reading)))
        if isinstance(reading, PartialReading):
            warn(reading.warning)


def _read(file: Path, speaker_notes: bool) -> Reading:
    from ingest_jobs.credentials.masking import mask_reading
    from ingest_jobs.readers import limits, registry

    try:
        limits.check_size(file.stat().st_size, limits.MAX_FILE_BYTES)
        data = file.read_bytes()
    except OSError as error:
        raise UnreadableError(f"{error.strerror}.") from error
    reading = registry.read(data, file.suffix.lower(), speaker_notes=speaker_notes)
    if not reading.parts:
        raise UnreadableError(
            "It is marked as a draft." if reading.is_draft else "It holds no text."
        )
    return mask_reading(reading)


def _render(reading: Reading) -> str:
    """What is said about the text, such as its title and locations, is written as comments."""
    stated = {"title": reading.title, "date": reading.date, "left out": ", ".join(reading.left_out)}
    blocks = [f"<!-- {name}: {value} -->" for name, value in stated.items() if value]
    for part in reading.parts:
        blocks += [f"<!-- {part.location} -->", part.markdown] if part.location else [part.markdown]
    return "\n\n".join(blocks)
