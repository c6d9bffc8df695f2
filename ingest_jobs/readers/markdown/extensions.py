"""Rewrites the marks that GitHub, Obsidian, MkDocs and kramdown add to Markdown."""

import re
from collections.abc import Callable
from pathlib import PurePosixPath

from ingest_jobs.readers import markup
from ingest_jobs.readers.sites.code import LIST_MARKER

_ATTRIBUTE = r"""(?:[.#][A-Za-z#][^\s{}]*+|[\w-]++=(?:"[^"\n]*"|'[^'\n]*'|[^\s{}]++))"""
_NOTE = re.compile(
    r"^ {0,3}\[\^([^\]\s]+)\]:(.*(?:\n(?!\[\^)\S.*|\n(?:[ \t]*\n)*+[ \t]{2,}.*)*)", re.M
)
_NOTE_MARK_OR_BLOCK_END = re.compile(r"\[\^([^\[\]\s]+)\]|\n\n(?=\S)|\Z")


def _callout(found: re.Match[str]) -> str:
    margin, kind, fold, title = found.groups()
    if fold and title:
        return f"{margin}###### {title}"
    goes_on = re.match(r"\n[ \t>]*[a-z]", found.string[found.end() : found.end() + 20])
    return f"{margin}{kind.capitalize()}: {title}" + ("" if goes_on or not title else "  ")


def _wikilink(found: re.Match[str]) -> str:
    """Only a path says where the page is. A bare name may be any file's in the vault."""
    target, _, alias = found[2].replace("\\|", "|").partition("|")
    page, _, heading = target.partition("#")
    if found[1] or page.strip("_").lower() == "toc":
        return ""
    names = (page.rpartition("/")[2], "" if heading.startswith("^") else heading)
    label = alias or " > ".join(filter(None, names))
    suffix = "" if PurePosixPath(page).suffix else ".md"
    root = "" if page.startswith((".", "/")) else "/"
    return markup.link(label, f"{root}{page}{suffix}" if "/" in page else "")


def _attributes(found: re.Match[str]) -> str:
    """They style the page, but for a heading's id, which is its anchor."""
    line = found.string[max(0, found.start() - 300) : found.start()].rpartition("\n")[2]
    anchor = re.search(r"[{:\s]#([^\s{}]+)", found[0])
    return f"{{#{anchor[1]}}}" if anchor and re.match(r"[ \t>]*#+ ", line) else ""


def _icon(found: re.Match[str]) -> str:
    """In a table, a tick or a cross is the value."""
    words = re.split(r"[-:]", found[0])
    return "✓" if "check" in words else "✗" if {"close", "x", "xmark"} & {*words} else ""


def _box(found: re.Match[str]) -> str:
    return found[1] + (markup.UNTICKED if found[2] == " " else markup.TICKED)


# Each pattern runs only on a page that holds its sign.
_REWRITES: list[tuple[str, re.Pattern[str], str | Callable[[re.Match[str]], str]]] = [
    (sign, re.compile(pattern, re.MULTILINE), replacement)
    for sign, pattern, replacement in (
        ("[!", r"^([ \t]*>[ \t>]*)\[!([A-Za-z-]+)\]([+-]?)[ \t]*(.*)", _callout),
        ("[!", r"\[!(?:div |VIDEO |INCLUDE ?\[)(?:[^\[\]\n]*\]\()?[^\[\]\n]*\]", ""),
        ("[[", r"(!?)\[\[([^\s\[\]\"'](?:[^\[\]\n]*[^\s\[\]])?)\]\](?![(\]])", _wikilink),
        ("[TOC]", r"^\[TOC\][ \t]*$", ""),
        ("{:toc}", r"^.*\n[ \t]*\{:toc\}", ""),
        ("--8<--", r"^[ \t]*--8<--.*", ""),
        ("{--", r"\{--[^{}]*--\}", ""),
        ("{", r"\{(?:\+\+|==|~~[^{}]*~>)([^{}]*?)(?:\+\+|==|~~)\}", r"\1"),
        ("{", rf"\{{(?::[ \t]*|(?<=[)\]]\{{) *)(?:{_ATTRIBUTE}[ \t]*)+\}}", _attributes),
        ("{", rf"\{{ *(?=[.#]){_ATTRIBUTE}(?: +{_ATTRIBUTE})* *\}}(?=[ \t]*$)", _attributes),
        ("==", r"==(?<![\w=/]==)([^\s=](?:[^=\n]*[^\s=])?)==(?![\w=])", r"\1"),
        # GitHub strikes this out. Before an amount, a tilde means "about".
        ("~", r"~(?<!\S~)[^\s~/.](?:[^~\n]*[^\s~(])?~(?![\w~/$¢-¥₠-₿])", ""),
        (" ^", r" \^[A-Za-z0-9-]{4,}$", ""),  # The id of an Obsidian block.
        ("^[", r"\^\[([^\[\]\n]+)\](?![(\[])", r" (\1)"),
        (":", r":(?:material|octicons|fontawesome|simple)-[a-z0-9-]+:", _icon),
        ("] ", rf"^([ \t>]*{LIST_MARKER})\[([ xX])\](?= )", _box),
    )
]


def rewrite(text: str) -> str:
    """`text` has its code masked."""
    for sign, pattern, replacement in _REWRITES:
        if sign in text:
            text = pattern.sub(replacement, text)
    return _place_footnotes(text) if "[^" in text else text


def _place_footnotes(text: str) -> str:
    """Each note goes below the block that first refers to it, so that it is in that section."""
    notes = {name: markup.squeeze(note) for name, note in _NOTE.findall(text)}
    numbers: dict[str, int] = {}
    waiting: list[str] = []

    def place(found: re.Match[str]) -> str:
        name = found[1]
        if name is None:
            placed = "".join(f"\n\n^{numbers[each]} {notes[each]}" for each in waiting)
            waiting.clear()
            return placed + found[0]
        if name in notes and name not in numbers:
            numbers[name] = len(numbers) + 1
            waiting.append(name)
        return f"^{numbers[name]}" if name in numbers else found[0]

    return _NOTE_MARK_OR_BLOCK_END.sub(place, _NOTE.sub("", text))
