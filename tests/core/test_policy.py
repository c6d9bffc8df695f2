"""Which of two overlapping sources shows a document."""

import pytest

from core.access.policy import Policy, Whereabouts
from core.settings import Settings

FILES = {"a.md", "hr/pay.md", "hr/secret.md", "public/faq.md"}
LIMITED = {"channels": "C1"}


@pytest.mark.parametrize(
    ("first", "restricted", "shown"),
    [
        # What a restricted source leaves out is not thereby published.
        ({}, {"path": "hr", "exclude": "secret.md"}, {"a.md", "public/faq.md"}),
        ({}, {"path": "hr", "include": "pay.md"}, {"a.md", "public/faq.md"}),
        ({}, {"include": "hr/", "exclude": "secret.md"}, {"a.md", "public/faq.md"}),
        (
            {"include": "*.md"},
            {"include": "hr/", "exclude": "secret.md"},
            {"a.md", "public/faq.md"},
        ),
        ({}, {"exclude": "secret.md"}, set()),
        # Unless the open source singles it out.
        ({"include": "public/"}, {"exclude": "public/"}, {"public/faq.md"}),
        ({"path": "public"}, {"exclude": "public/"}, {"public/faq.md"}),
        ({"path": "public"}, {}, set()),
        # Between two audiences, the inner folder's holds.
        (LIMITED, {"path": "hr"}, {"a.md", "public/faq.md"}),
        (LIMITED | {"path": "hr"}, {}, {"hr/pay.md", "hr/secret.md"}),
        (LIMITED, {}, FILES),
        # A name that merely starts the same is another folder, but letter case makes none.
        ({}, {"path": "h"}, FILES),
        ({}, {"path": "public/../HR"}, {"a.md", "public/faq.md"}),
    ],
)
def test_what_the_first_source_shows(tmp_path, first, restricted, shown):
    tables = [{"name": "first"} | first, {"name": "second"} | LIMITED | restricted]
    sources = [table | {"path": tmp_path / table.get("path", "")} for table in tables]
    policy = Policy(Settings(sources=sources).sources)
    root = f"{first['path']}/" if "path" in first else ""
    held = {path: Whereabouts("first", path.removeprefix(root)) for path in FILES}
    assert {p for p in FILES if p.startswith(root) and not policy.omission(held[p])} == shown
