"""Renders a page's template syntax as the Markdown that its readers would see."""

import re
from itertools import pairwise

from ingest_jobs.readers import markup
from ingest_jobs.readers.sites import tags
from ingest_jobs.readers.sites.code import LIST_MARKER
from ingest_jobs.readers.sites.front_matter import FrontMatter
from ingest_jobs.readers.sites.syntax import SyntaxPiece, scan
from ingest_jobs.readers.sites.variables import TemplateVariables

_RAW_IN_CODE = re.compile(
    r"(?:^[ \t]*)?\{%-?\s*(?:end)?raw\s*-?%\}(?:(?<=\n\{% raw %\})\n|(?<=\n\{% endraw %\})\n)?"
    r"|(?<=\{\{[<%])/\*|\*/(?=[>%]\}\})"
)
_VARIABLE_IN_CODE = re.compile(r"\{\{\s*((?:site|page)\.[\w.-]+|\"[^\"]*\")\s*\}\}")
_ADDRESS_EXPECTED = re.compile(r"(?:\]\(\s*|^ *\[[^\]]+\]:\s*|(?:href|src)=[\"']?)/?\Z", re.M)
_MARGIN = re.compile(rf"([ \t>]*)({LIST_MARKER})?")
_BLANK_TO_LINE_END = re.compile(r"[ \t]*(?:\n|\Z)")
_CONDITIONS = ("if", "unless", "ifversion", "case")
_BRANCHES = ("else", "elsif", "elif", "elseif")
_LOOPS = ("for", "tablerow")
_REACH = 200  # How far back the start of a tag's line is looked for.


def render(page: str, front: FrontMatter, *, is_mdx: bool) -> str:
    """What only the site's settings or data could fill in becomes `markup.UNFILLED`."""
    return _Template(page, TemplateVariables(front), is_mdx).render()


class _Template:
    def __init__(self, page: str, variables: TemplateVariables, is_mdx: bool) -> None:
        self._page = page
        self._variables = variables
        self._is_mdx = is_mdx
        self._pieces = scan(page, is_mdx=is_mdx)

    def render(self) -> str:
        return self._between(-1, len(self._pieces))

    def _children(self, after: int, before: int) -> list[tuple[int, int]]:
        """The first and last piece of each thing that lies directly between two pieces."""
        found, index = [], after + 1
        while index < before:
            closer = self._pieces[index].closer
            found.append((index, closer if closer is not None and closer < before else index))
            index = found[-1][1] + 1
        return found

    def _between(self, after: int, before: int) -> str:
        pieces, written = self._pieces, []
        position = pieces[after].end if after >= 0 else 0
        for first, last in self._children(after, before):
            text = self._single(pieces[first]) if first == last else self._paired(first, last)
            gap, position = self._page[position : pieces[first].start], pieces[last].end
            if not text and gap.endswith("\n") and self._page.startswith("\n|", position):
                position += 1  # An empty line would end the table.
            written += [gap, text]
        end = pieces[before].start if before < len(pieces) else len(self._page)
        return "".join(written) + self._page[position:end]

    def _single(self, piece: SyntaxPiece) -> str:
        tag = piece.tag
        match piece.kind:
            case "code":
                return self._code(piece.text)
            case "literal":
                return piece.text
            case "comment" | "closing":
                return ""
            case "variable":
                return self._fill(piece.text)
            case "indented":
                return self._block(piece, self._indented_box(piece))
        if tag.name in ("assign", "set"):
            name, _, expression = tag.source.partition("=")
            self._variables.assign(name, self._variables.value(expression))
            return ""
        if tag.is_variable:
            return self._fill("".join(tag.positional[:1]))
        if _ADDRESS_EXPECTED.search(self._before(piece)):
            return tag.address
        text = tags.alone(tag)
        if self._has_own_lines(piece, piece):
            return self._block(piece, text) if text and "\n" in text else text or ""
        return markup.UNFILLED if text is None else text

    def _paired(self, first: int, last: int) -> str:
        opener, closer = self._pieces[first], self._pieces[last]
        tag, has_own_lines = opener.tag, self._has_own_lines(opener, closer)
        if tag.name in (*_CONDITIONS, *_LOOPS):
            text = self._branch(first, last)
            return ("" if has_own_lines else markup.UNFILLED) if text is None else text
        if tag.name == "highlight":
            body = self._code(self._page[opener.end : closer.start])
        else:
            body = self._between(first, last)
        if tag.name in ("capture", "set", "macro"):
            self._variables.assign(tag.source, body.strip())
            return ""
        text = tags.around(tag, _dedent(body, self._margin(opener)))
        is_block = has_own_lines or tag.is_panel or body.lstrip(" \t").startswith("\n")
        return self._block(opener, text) if is_block and text else text

    def _branch(self, first: int, last: int) -> str | None:
        """The branch of a condition that is published, or None if that is not known."""
        children = (index for index, _ in self._children(first, last))
        forks = [index for index in children if self._pieces[index].tag.name in _BRANCHES]
        for start, end in pairwise([first, *forks, last]):
            tag = self._pieces[start].tag
            is_true = tag.name == "else" or self._variables.is_true(tag.source)
            if is_true is None or tag.name in ("case", *_LOOPS):
                return None
            if is_true != (tag.name == "unless"):
                return self._between(start, end)
        return ""

    def _indented_box(self, piece: SyntaxPiece) -> str:
        """MkDocs writes `!!! tip "Title"`, a fold as `??? tip "Title"`, and `=== "Tab"`."""
        body = _Template(_dedent(piece.text, ""), self._variables, self._is_mdx).render()
        kind, _, rest = piece.tag.source.partition(" ")
        title = "".join(re.findall(r'"(.*)"', piece.tag.source) or [rest.strip()])
        if piece.tag.name == "!!!" or not title:
            return tags.box(kind, title, body)
        return markup.panel(title, body)

    def _code(self, code: str) -> str:
        """A site fills in code too, but most braces in code are another program's."""
        if "{" not in code:
            return code
        if "endraw" in code or "*/>}}" in code or "*/%}}" in code:
            return _RAW_IN_CODE.sub("", code)
        is_inline = "\n" not in code
        return _VARIABLE_IN_CODE.sub(lambda m: self._fill(m[1]), code) if is_inline else code

    def _fill(self, expression: str) -> str:
        value = self._variables.value(expression)
        return markup.UNFILLED if value is None else value

    def _before(self, piece: SyntaxPiece) -> str:
        return self._page[max(0, piece.start - _REACH) : piece.start]

    def _margin(self, piece: SyntaxPiece) -> str:
        """What the later lines of the quote or list item that holds the piece start with."""
        found = _MARGIN.match(self._before(piece).rpartition("\n")[2])
        return found[1] + " " * len(found[2] or "") if found else ""

    def _has_own_lines(self, first: SyntaxPiece, last: SyntaxPiece) -> bool:
        opens_line = _MARGIN.fullmatch(self._before(first).rpartition("\n")[2])
        return bool(opens_line and _BLANK_TO_LINE_END.match(self._page, last.end))

    def _block(self, piece: SyntaxPiece, text: str) -> str:
        """Set Markdown apart from its neighbours, inside the quote or list item that holds it."""
        opening = _MARGIN.fullmatch(self._before(piece).rpartition("\n")[2])
        above = "" if opening and opening[2] else "\n" if opening else "\n\n"
        return f"{above}{text}\n\n".replace("\n", f"\n{self._margin(piece)}")


def _dedent(body: str, margin: str) -> str:
    """Authors indent what a tag wraps, which would make it code."""
    body = body.replace(f"\n{margin.rstrip()}", "\n") if ">" in margin else body
    later = (line for line in body.split("\n")[1:] if line.strip())
    first = next(later, "")
    width = len(first) - len(first.lstrip())
    return re.sub(rf"\n[ \t]{{0,{width}}}", "\n", body).strip()
