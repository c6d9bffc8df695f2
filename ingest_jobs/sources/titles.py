"""For services whose documents have titles, which may repeat or hold slashes, and no files."""

from html import escape

Trail = tuple[str, ...]


def segment(title: str) -> str:
    return " ".join(title.replace("/", "-").split()) or "Untitled"


def unique(path: str, document_id: str, taken: set[str]) -> str:
    """Claims the path, with the id added if a namesake came first."""
    while path in taken:
        path = f"{path} ({document_id})"
    taken.add(path)
    return path


def trail_below(trail: Trail, base: str, name: str) -> Trail:
    """The locators that things inside an item start with, given those of its parent."""
    return (*(f"{above}{name}/" for above in trail), base)


def titled_html(title: str, body: str) -> bytes:
    head = f'<!doctype html><meta charset="utf-8"><title>{escape(title)}</title>'
    return f"{head}<main><h1>{escape(title)}</h1>{body}</main>".encode()
