"""Finds the template syntax in a page: Liquid, Jinja, Hugo, MDX, and the boxes of MkDocs."""

import re
from dataclasses import dataclass
from typing import Literal

from ingest_jobs.readers.sites.code import CODE, LIST_MARKER
from ingest_jobs.readers.sites.tags import Tag, pairs

Kind = Literal["code", "literal", "comment", "variable", "opening", "closing", "single", "indented"]

_ANCHOR = r"\{\#[^\s{}]++(?<!\#)\}"  # A heading's, which starts as Jinja's comments do.
_END_COMMENT = r"\{%-?\s*endcomment\s*-?%\}"
_START_COMMENT = r"\{%-?\s*comment\b[^{}%]*%\}"
_COMMENT = rf"""
    {_START_COMMENT}(?:{_START_COMMENT}.*?(?:{_END_COMMENT}|\Z)|.)*?(?:{_END_COMMENT}|\Z)
    | \{{%-?\s*\#(?:(?!\{{%).)*?%\}}
    | (?!{_ANCHOR})\{{\#(?:{_ANCHOR}|(?!\{{\#).)*?\#\}}
    | \{{\{{-?\s*/\*.*?(?:\*/\s*-?\}}\}}|\Z) | \{{\s*/\*.*?(?:\*/(?!\s*/\*)(?:\s*\}})?|\Z)
    | \{{::comment\}}.*?(?:\{{:/(?:comment)?\}}|\Z) | \{{>>.*?(?:<<\}}|\Z)
    | <!--(?:(?!<!--).)*?--> | ^\ {{0,3}}<!--.*?(?:-->|\Z)
    | (?<!\d)%%(?:(?!%%|\n[ \t]*\n).)*%%  # Obsidian's span paragraphs only from a line's edge.
    | ^[ \t]*%%(?:(?!%%).)*%% | (?<!\d)%%(?:(?!%%).)*%%[ \t]*$ | ^%%(?:\ (?:(?!%%).)*|\n.*)\Z
    | ^import\s+(?:(?:[\w*,\s]|\{{[^{{}}]*\}}){{1,200}}?\sfrom\s+)?['"][^'"\n]+['"];?[ \t]*$
    | ^export\s+(?:const\s+\w+\s*=|default\s+\w+[\s;(]|function\s+\w+\(|\{{)[^\n]*(?:\n[^\n]+)*
"""
_BRACES = r"\{(?:[^{}]++|\{(?:[^{}]++|\{[^{}]*\})*+\})*+\}"
_SYNTAX = re.compile(
    rf"""(?:^|(?=[`\\{{<%]))(?:
    (?P<code>{CODE} | <pre\b(?:(?!<pre\b).)*?</pre> | <code>[^<]*</code>)
    | \{{%-?\s*(?:raw|verbatim)\s*-?%\}}(?P<literal>.*?)(?:\{{%-?\s*end(?:raw|verbatim)\s*-?%\}}|\Z)
    | (?P<escaped>\{{\{{[<%]/\*[^{{}}]*\*/[>%]\}}\}})
    | (?P<comment>{_COMMENT})
    | \{{\{{[<%]\s*(?P<hugo>(?:(?!\{{\{{[<%]).){{1,5000}}?)\s*[>%]\}}\}}
    | \{{%[-+]?\s*(?P<liquid>(?:(?!\{{%).){{1,5000}}?)\s*-?%\}}
    | \{{\{{\{{?-?\s*(?P<variable>[A-Za-z_"'.$](?:(?!\{{\{{|\n\n).){{0,500}}?)-?\}}\}}\}}?
    | <code\ class="expression">(?P<gitbook>[^<]*)</code>
    | \{{(?P<script>\s*(?:[A-Za-z_][\w.]*|"[^"\n]*"|'[^'\n]*')\s*)\}}
    | <(?P<component>/?[A-Z][a-z][\w.]*
       (?:\s(?:"[^"]*"|'[^']*'|{_BRACES}|[^<>{{}}"']++){{0,200}}+|/)?)>
    | ^(?P<margin>[ \t]*+)(?P<indented>(?:!!!|\?\?\?\+?)\ *[A-Za-z][^\n]*|===[!+]*\ +"[^\n]*)
      (?P<body>(?:\n(?:[ \t]*\n)*+(?P=margin)(?:\ \ |\t)[^\n]*)*+)
    | ^[ \t]*+(?:{LIST_MARKER})?(?P<colons>:{{3,}}+[^\n]*)
    )""",
    re.VERBOSE | re.MULTILINE | re.DOTALL,
)
_SIGNS = ("{", "<", "%%", "!!!", "???", "===", ":::", "import ", "export ")
_NAME = re.compile(r"\s*(/?)\s*\{?\.?([\w./-]*)\}?(.*?)(/?)\s*", re.DOTALL)


@dataclass
class SyntaxPiece:
    """One stretch of syntax. Plain Markdown lies between the pieces."""

    kind: Kind
    start: int
    end: int
    tag: Tag
    text: str = ""  # A literal's text, a variable's expression, or an indented box's content.
    closer: int | None = None  # The index of the piece that closes it.


def scan(page: str, *, is_mdx: bool) -> list[SyntaxPiece]:
    if not any(sign in page for sign in _SIGNS):
        return []
    matches = [found for found in _SYNTAX.finditer(page) if is_mdx or not found["script"]]
    pieces = [_piece(found) for found in matches]
    tags = [n for n, piece in enumerate(pieces) if piece.kind in ("opening", "closing")]
    names = [":" if matches[n]["colons"] else pieces[n].tag.name for n in tags]
    closings = (pieces[n].kind == "closing" for n in tags)
    for opener, closer in pairs(list(zip(names, closings, strict=True))):
        pieces[tags[opener]].closer = tags[closer]
    for piece, found in zip(pieces, matches, strict=True):
        is_unclosed = piece.kind == "opening" and piece.closer is None
        if found["component"] and is_unclosed and not is_mdx:  # Such as List<String>.
            piece.kind, piece.text = "literal", found[0]
    return pieces


def _piece(found: re.Match[str]) -> SyntaxPiece:
    start, end = found.span()
    untagged = Tag("", "")
    if found["code"] or found["comment"]:
        return SyntaxPiece("code" if found["code"] else "comment", start, end, untagged, found[0])
    if found["escaped"] or found["literal"] is not None:
        text = re.sub(r"/\*|\*/", "", found[0]) if found["escaped"] else found["literal"]
        return SyntaxPiece("literal", start, end, untagged, text)
    if found["indented"]:
        marker, _, source = re.sub(r"^([!?=+]+) *", r"\1 ", found["indented"]).partition(" ")
        return SyntaxPiece(
            "indented", found.start("indented"), end, Tag(marker, source), found["body"]
        )
    if found["colons"]:
        return _colon_fence(found)
    source = found["hugo"] or found["liquid"] or found["component"]
    if not source or not (parts := _NAME.fullmatch(source)):
        expression = found["variable"] or found["gitbook"] or found["script"] or ""
        return SyntaxPiece("variable", start, end, untagged, expression)
    slash, name, arguments, self_closing = parts.groups()
    if slash or (found["liquid"] and name.startswith("end")):
        return SyntaxPiece("closing", start, end, Tag(name if slash else name[3:].lstrip("_-"), ""))
    if not found["liquid"] and (self_closing or name.endswith("/")):
        return SyntaxPiece("single", start, end, Tag(name.rstrip("/"), arguments))
    return SyntaxPiece("opening", start, end, Tag(name, arguments + self_closing))


def _colon_fence(found: re.Match[str]) -> SyntaxPiece:
    """Docusaurus writes `:::tip[Title]` or `:::tip Title`, and Microsoft Learn `:::image … :::`."""
    start, end = found.span("colons")
    line = found["colons"].strip()
    parts = re.fullmatch(r"\s*\{?\.?([\w.-]*)\}?\s*(.*?)\s*", line.strip(":"))
    name, rest = parts.groups() if parts else ("", "")
    if name and line.endswith(":::"):
        is_box = rest and "=" not in rest
        return SyntaxPiece(
            "literal", start, end, Tag("", ""), f"{name.title()}: {rest}" if is_box else ""
        )
    if not name or name.endswith("-end"):
        return SyntaxPiece("closing", start, end, Tag("", ""))
    title = re.sub(r"^\[(.*)\]|\{[^{}]*\}$", r"\1", rest).replace('"', '\\"')
    return SyntaxPiece(
        "opening", start, end, Tag(name, rest if '="' in rest else f'title="{title}"')
    )
