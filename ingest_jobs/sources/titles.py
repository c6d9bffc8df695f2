"""For services whose documents have titles, which may repeat or hold slashes, and no files."""

from html import escape


def segment(title: str) -> str:
    return " ".join(title.replace("/", "-").split()) or "Untitled"


def unique(path: str, document_id: str, taken: set[str]) -> str:
    """Claims the path, with the id added if a namesake came first."""
    while path in taken:
        path = f"{path} ({document_id})"
    taken.add(path)
    return path


def titled_html(title: str, body: str) -> bytes:
    head = f'<!doctype html><meta charset="utf-8"><title>{escape(title)}</title>'
    return f"{head}<main><h1>{escape(title)}</h1>{body}</main>".encode()
