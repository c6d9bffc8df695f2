"""The media types of documents, for sources that state a type in place of a suffix."""

_OFFICE = "application/vnd.openxmlformats-officedocument."
_OPENDOCUMENT = "application/vnd.oasis.opendocument."
MEDIA_TYPES = {
    ".html": "text/html",
    ".md": "text/markdown",
    ".txt": "text/plain",
    ".csv": "text/csv",
    ".pdf": "application/pdf",
    ".docx": _OFFICE + "wordprocessingml.document",
    ".pptx": _OFFICE + "presentationml.presentation",
    ".xlsx": _OFFICE + "spreadsheetml.sheet",
    ".xls": "application/vnd.ms-excel",
    ".rtf": "application/rtf",
    ".odt": _OPENDOCUMENT + "text",
    ".ods": _OPENDOCUMENT + "spreadsheet",
    ".odp": _OPENDOCUMENT + "presentation",
}
_SUFFIXES = {media: suffix for suffix, media in MEDIA_TYPES.items()}
_SUFFIXES |= {"application/xhtml+xml": ".html", "text/rtf": ".rtf"}


def suffix_for(media_type: str) -> str:
    """Empty for a type that is no document's."""
    return _SUFFIXES.get(media_type.partition(";")[0].strip().lower(), "")
