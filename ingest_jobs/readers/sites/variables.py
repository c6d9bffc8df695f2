"""The values of a page's template variables, as far as the page itself gives them."""

import re

from ingest_jobs.readers.sites.front_matter import FrontMatter

_LITERAL = re.compile(r"\"([^\"]*)\"|'([^']*)'|(true|false|-?\d+(?:\.\d+)?)", re.IGNORECASE)
_PAGE_FIELD = re.compile(r"(?:page\.meta\.|page\.|\$?front[mM]atter\.|\.Params\.)?([\w-]+)")
_SITE_ROOT = re.compile(r"\w+\.(?:base_?url)|site\.url", re.IGNORECASE)
# These leave the words as they are. Any other filter, such as `times: 2`, may change them.
_PLAIN_FILTERS = re.compile(
    r"(?:\|\s*(?:\w*url|markdownify|safe|escape|strip|trim|prepend:\s*site\.\w*url)\s*)+$"
)
_COMPARISON = re.compile(r"(.+?)(==|!=)(.+)")
_MAX_FILLED = 1_000_000  # Characters in all, since variables made of variables can double.


class TemplateVariables:
    def __init__(self, front: FrontMatter) -> None:
        self._front = front
        self._assigned: dict[str, str | None] = {}
        self._filled = 0

    def assign(self, name: str, value: str | None) -> None:
        self._assigned[name.strip()] = value

    def value(self, expression: str) -> str | None:
        """None if it depends on the site's settings or data."""
        expression = _PLAIN_FILTERS.sub("", expression.strip()).strip()
        if literal := _LITERAL.fullmatch(expression):
            return literal[literal.lastindex or 0]
        if _SITE_ROOT.fullmatch(expression):
            return ""
        field = _PAGE_FIELD.fullmatch(expression)
        value = self._assigned.get(expression, (field and self._front.get(field[1])) or None)
        self._filled += len(value or "")
        return value if self._filled <= _MAX_FILLED else None

    def is_true(self, condition: str) -> bool | None:
        """None if that is not known."""
        if comparison := _COMPARISON.fullmatch(condition.strip()):
            left, right = self.value(comparison[1]), self.value(comparison[3])
            return None if None in (left, right) else (left == right) == (comparison[2] == "==")
        value = self.value(condition)
        return None if value is None else value.lower() != "false"
