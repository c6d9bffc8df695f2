"""The limits on one file, each set well above what a team's documents reach."""

from core.errors import UnreadableError

MB = 1024 * 1024

MAX_FILE_BYTES = 100 * MB
MAX_TEXT_BYTES = 25 * MB  # Markdown, text, HTML and CSV, where every byte is content.
MAX_UNPACKED_BYTES = 500 * MB
MAX_ZIP_FILES = 10_000
MAX_ZIP_DEPTH = 2  # Notion exports a zip of zips.
MAX_PAGES = 3000
MAX_CELLS = 5_000_000
MAX_SCANNED_PAGES = 300
MAX_PIXELS = 100_000_000
MAX_SECONDS = 120
MAX_MEMORY_BYTES = 4096 * MB
LARGE_TEXT = 200_000  # Bytes or characters. More is parsed and cut only in the capped worker.

LOCKED = "It is password-protected. Add an unlocked copy."


def check_size(size: int, limit: int, verb: str = "is") -> None:
    if size > limit:
        raise UnreadableError(
            f"It {verb} {-(-size // MB):,} MB, over the limit of {limit // MB} MB. "
            "Split it into smaller files."
        )


def check_count(count: int, limit: int, unit: str) -> None:
    if count > limit:
        raise UnreadableError(
            f"It is over the limit of {limit:,} {unit}. Split it into smaller files."
        )
