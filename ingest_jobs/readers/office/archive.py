"""Checks the zip archive that an Office file is, before any parser unpacks it."""

import io
import zipfile

from core.errors import UnreadableError
from ingest_jobs.readers import limits

_COMPOUND_FILE = bytes.fromhex("d0cf11e0a1b11ae1")  # Wraps both encrypted and pre-2007 files.


def checked(data: bytes) -> io.BytesIO:
    if data.startswith(_COMPOUND_FILE):
        if "EncryptedPackage".encode("utf-16-le") in data:
            raise UnreadableError(limits.LOCKED)
        raise UnreadableError(
            "It is in the Office 97-2003 format, whatever its name says. "
            "Save it again in the current format."
        )
    stream = io.BytesIO(data)
    with zipfile.ZipFile(stream) as archive:
        # zipfile stops at a member's stated size, so a false one gains nothing.
        unpacked = sum(member.file_size for member in archive.infolist())
    limits.check_size(unpacked, limits.MAX_UNPACKED_BYTES, "unpacks to")
    return stream
