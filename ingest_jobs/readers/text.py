"""Turns bytes into text, and plain text into Markdown that means the same."""

import re
from itertools import islice, zip_longest

from core.documents import Part, Reading
from core.errors import UnreadableError
from ingest_jobs.readers import markup

_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256", "cp874"),
    *("koi8-r", "cp932", "euc-jp", "gb18030", "big5", "cp949"),
)
_CENTRAL_EUROPEAN = ("cp1250", "cp1257", "iso8859-2")
_WESTERN = "…‘’“”•–—\xa0®™µßáäçéíïóöúü".encode("cp1252")  # No evidence for another code page.
# Any other byte inside a word of small letters, where it is likely to be an accented one.
_ACCENT = re.compile(rb"[^\0-\x7f%s](?:(?<=[a-z].)|(?=[a-z]{2}))" % _WESTERN)
_MAC_ACCENT_OR_QUOTE = re.compile(rb"[\x87-\x90\x98\x9a-\x9f\xd0-\xd5](?<=[a-z].)")
# "£3", "m³" or "½", which Windows-1250 would read as "Ł3", "mł" or "˝".
_QUANTITY = re.compile(rb"(?<![A-Za-z\x80-\xff])(?:[\xa3\xa5] ?\d|(?:m[\xb2\xb3]|\xbd)(?![a-z]))")
_ACCENTS_IN_A_PAGE = 30
_NOT_TEXT = "It is not text in any one encoding. Save it again as UTF-8."
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1f\x7f\ufeff](?:(?<=\x1b)\[[\d;]*m)?")
_ITEM = re.compile(r"(?:[-*+•◦▪]|(\d{1,9}[.)]))\s+(?=\S)")
_UNDERLINE = re.compile(r"={3,}|-{3,}")
_NARROWEST_WRAP = 60


def decode(data: bytes) -> str:
    """The text of a file, with Unix line ends. Raises UnreadableError if it is not text."""
    import chardet

    found = chardet.detect(
        data, max_bytes=len(data) or 1, include_encodings=_candidates(data), prefer_superset=True
    )
    try:
        text = data.decode(found["encoding"] or "utf-8")
    except UnicodeError as error:
        raise UnreadableError(_NOT_TEXT) from error
    if (text and not text.strip("\0")) or _is_broken_utf8(data):
        raise UnreadableError(_NOT_TEXT)
    return without_controls(text)


def _candidates(data: bytes) -> tuple[str, ...]:
    """Other Latin code pages fit English as well as Windows-1252, so each needs some evidence."""
    accents = len(list(islice(_ACCENT.finditer(data), _ACCENTS_IN_A_PAGE)))
    may_be_central = accents == _ACCENTS_IN_A_PAGE or (accents and not _QUANTITY.search(data))
    central = _CENTRAL_EUROPEAN if may_be_central else ()
    mac = ("mac-roman",) if _MAC_ACCENT_OR_QUOTE.search(data) else ()
    return (*_ENCODINGS, *central, *mac)


def without_controls(text: str) -> str:
    """With Unix line ends, and without a terminal's colour codes or other control characters."""
    return _CONTROL.sub("", text.replace("\r\n", "\n").replace("\r", "\n"))


def _is_broken_utf8(data: bytes) -> bool:
    """UTF-8 but for a stray byte. Any code page would take it, and garble every accent."""
    text = data.decode("utf-8", "replace")
    stray = len(data) - len(data.decode("utf-8", "ignore").encode())
    return 0 < stray * 4 < len(data) - len(text)


def read(data: bytes) -> Reading:
    return Reading((Part(to_markdown(decode(data))),))


def to_markdown(text: str) -> str:
    """Underlined headings and typed lists become real ones; all else stays literal."""
    stanzas = re.split(r"\n\s*\n", text.expandtabs(4))
    return markup.join(_stanza([x for x in each.splitlines() if x.strip()]) for each in stanzas)


def _stanza(lines: list[str]) -> str:
    if len(lines) > 1 and _UNDERLINE.fullmatch(lines[1].strip()):
        level = 1 if "=" in lines[1] else 2
        return markup.join([markup.heading(level, lines[0]), _lines(lines[2:])])
    return _lines(lines)


def _lines(lines: list[str]) -> str:
    width = max([_NARROWEST_WRAP, *(len(line.rstrip()) for line in lines)])
    written = []
    outline = markup.Outline()
    for line, following in zip_longest(lines, lines[1:], fillvalue=""):
        text = line.strip()
        if item := _ITEM.match(text):
            indent = len(line) - len(line.lstrip())
            written.append(
                outline.item(indent, item[1] or "", markup.paragraph(text[item.end() :]))
            )
        else:
            written.append(markup.paragraph(text))
        written.append(_line_end(line, following.strip(), width, in_list=bool(outline)))
    return "".join(written)


def _line_end(line: str, following: str, width: int, *, in_list: bool) -> str:
    if not following:
        return ""
    if _ITEM.match(following):
        return "\n" if in_list else "\n\n"
    # A line that had room for the next word was ended on purpose.
    had_room = len(line.rstrip()) + len(following.split()[0]) < width * 0.85
    return markup.HARD_BREAK if had_room and not following[0].islower() else "\n"
