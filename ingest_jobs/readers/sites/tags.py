"""What a site's tags, shortcodes, components and boxes show to a reader.

Sites define their own tags, so a tag is understood by the words in its name and by its arguments.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from ingest_jobs.readers import markup

_ARGUMENT = re.compile(
    r"""(?:(?<![\w-])(?P<name>[\w-]++)(?:\s*=\s*|:\s*(?=["']))\{?)?
    (?:(?P<quote>["'`])(?P<quoted>(?:\\.|[^\\])*?)(?P=quote)|(?P<bare>[^\s,"'`{}]+))""",
    re.VERBOSE | re.DOTALL,
)
_PATH = re.compile(r"\S*/\S*|\S+\.(?:md|mdx|html?|njk|liquid|png|jpe?g|gif|svg|pdf|ya?ml|json)")
_TITLE_ARGUMENTS = ("title", "label", "heading", "header", "summary", "caption", "tabname", "pivot")
_TEXT_ARGUMENTS = ("text", "content", "message", "body", "description")
_ADDRESS_ARGUMENTS = ("url", "href", "to", "link", "path")

_BOX_KINDS = (
    *("note", "info", "tip", "hint", "important", "warning", "caution", "danger", "error"),
    *("success", "deprecated", "example"),
)
_PANELS = {"tab", "details", "expand", "collapse", "collapsible", "accordion", "dropdown", "zone"}
_SETS = {"tabs", "tabpane", "tabset", "group", "columns"}  # Their arguments are ids.
_CODE = {"highlight", "codeblock"}
_HIDDEN = {"comment", "hidden", "hide", "draft", "todo", "head", "strike", "del"}
_VARIABLES = {"param", "var", "data", "site", "t", "translate"}
_WORDLESS = {
    *("image", "img", "picture", "figure", "icon", "icons", "emoji", "video", "youtube", "vimeo"),
    *("toc", "include", "import", "render", "partial", "extends", "layout", "br", "anchor"),
}


@dataclass(frozen=True)
class Tag:
    name: str
    source: str  # Its arguments, as they were written.

    @property
    def words(self) -> set[str]:
        """`slack_channel` and `TabItem` each have two."""
        return {word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", self.name)}

    @property
    def positional(self) -> list[str]:
        return [_value(found) for found in _ARGUMENT.finditer(self.source) if not found["name"]]

    @property
    def literals(self) -> list[str]:
        """The positional arguments that are in quotes. A bare one may be a variable."""
        arguments = _ARGUMENT.finditer(self.source)
        return [_value(found) for found in arguments if found["quoted"] and not found["name"]]

    def named(self, *names: str) -> str:
        """The first of these arguments that has a literal value."""
        values = {
            found["name"].lower(): _value(found)
            for found in _ARGUMENT.finditer(self.source)
            if found["name"] and found["quote"]
        }
        return next(filter(None, map(values.get, names)), "")

    @property
    def is_variable(self) -> bool:
        return bool(self.words) and self.words <= _VARIABLES

    @property
    def is_panel(self) -> bool:
        """Whether it is a tab or a fold, whose title says what its content is about."""
        return bool(self.words & _PANELS)

    @property
    def address(self) -> str:
        """What it gives where a link's address is expected."""
        address = self.named(*_ADDRESS_ARGUMENTS) or next(iter(self.positional), "")
        is_from_root = not self.name.endswith("ref") and not re.match(r"[./#]|\w+:", address)
        return ("/" if is_from_root else "") + address.replace(" ", "%20")


def _value(argument: re.Match[str]) -> str:
    return markup.squeeze(argument["bare"] or argument["quoted"].replace('\\"', '"'))


def alone(tag: Tag) -> str | None:
    """The Markdown for a tag that wraps nothing, or None if only the site knows what it shows."""
    labels = [text for text in tag.literals if not _PATH.fullmatch(text)]
    title, text = tag.named(*_TITLE_ARGUMENTS), tag.named(*_TEXT_ARGUMENTS)
    if tag.words & _WORDLESS:
        if "include" not in tag.words:
            return tag.named("caption")
        kinds = [
            kind for kind in _BOX_KINDS if kind in re.split(r"\W", "".join(tag.positional[:1]))
        ]
        return box("".join(kinds[:1]), title, text) if text else ""
    if "channel" in tag.words and len(labels) == 1 and " " not in labels[0]:
        return f"#{labels[0].lstrip('#')}"
    label = ": ".join(filter(None, (title, text))) or "".join(labels[-1:])
    addresses = (each for each in tag.positional if re.match(r"https?://", each))
    address = tag.named(*_ADDRESS_ARGUMENTS) or next(addresses, "")
    label = label or tag.named("name", "value") or (address if "://" in address else "")
    return markup.link(label, address) or None


def around(tag: Tag, body: str) -> str:
    """The Markdown for a tag and the Markdown that it wraps."""
    if tag.words and tag.words <= _HIDDEN:
        return ""
    if tag.words & _SETS:
        return body
    if tag.name.lower() in _CODE and (tag.source.strip() or "\n" in body):
        return markup.fence(body)
    stated = (tag.named("type", "style", "color", "level", "kind"), *tag.positional, tag.name)
    kind = next((each for each in map(str.lower, stated) if each in _BOX_KINDS), "")
    first = next((text for text in tag.positional if text != kind or not kind), "")
    title = tag.named(*_TITLE_ARGUMENTS) or (first if first in tag.literals else "")
    if tag.is_panel:
        title = title or tag.named("name", "value") or " ".join(tag.positional)
        return markup.panel(title, body)
    address = tag.named(*_ADDRESS_ARGUMENTS) or (title if _PATH.fullmatch(title) else "")
    if address and title in ("", address):
        return body if "\n" in body or "](" in body else markup.link(body, address)
    return box(kind, markup.link(title, address), body)


def box(kind: str, title: str, body: str) -> str:
    """An admonition. Its kind opens the first line, as in "Warning: Hot."."""
    is_said = (title or body).lstrip("*_").lower().startswith(kind.lower())
    label = "" if is_said else f"{kind.capitalize()}:"
    return markup.join([f"{label} {title}".strip(), body]) if title else f"{label}\n{body}".strip()


def pairs(tags: list[tuple[str, bool]]) -> Iterator[tuple[int, int]]:
    """The index of each opening tag and of its closing one, for tags of (name, is closing)."""
    unclosed: dict[str, list[int]] = {}
    for index, (name, is_closing) in enumerate(tags):
        if not is_closing:
            unclosed.setdefault(name, []).append(index)
        elif unclosed.get(name):
            yield unclosed[name].pop(), index
