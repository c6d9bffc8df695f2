"""Builds the `handbook` set: pages from two public repositories, and our own questions."""

import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.processes import announce, run_program

QUESTIONS = Path(__file__).parent / "sets/handbook/questions.jsonl"


@dataclass(frozen=True)
class PageRepository:
    url: str
    commit: str
    folder: str  # Its Markdown files are taken.
    prefix: str
    left_out: tuple[str, ...] = ()


REPOSITORIES = (
    PageRepository(
        url="https://github.com/18F/handbook",
        commit="1e4955634d0369f17e5bbc0ebbf8f62e2a3dfe4b",
        folder="pages",
        prefix="tts",
        left_out=("CONTRIBUTING.md",),
    ),
    PageRepository(
        url="https://github.com/PagerDuty/incident-response-docs",
        commit="e8a6182e031ee14526e41eadc42f3b44aaa3397e",
        folder="docs",
        prefix="pd",
    ),
)


def build_handbook(folder: Path, repositories: Sequence[PageRepository] = REPOSITORIES) -> Path:
    """Makes `folder` a set, and returns it. The pages are fetched once, and all or none."""
    folder.mkdir(parents=True, exist_ok=True)
    if not (folder / "docs").exists():
        with TemporaryDirectory(dir=folder) as scratch:
            (docs := Path(scratch, "docs")).mkdir()
            for repository in repositories:
                _clone(repository, clone := Path(scratch, repository.prefix))
                _copy_pages(repository, clone / repository.folder, docs)
            docs.rename(folder / "docs")
    shutil.copyfile(QUESTIONS, folder / "questions.jsonl")
    return folder


def _clone(repository: PageRepository, clone: Path) -> None:
    announce(f"Fetching {repository.url}")
    run_program("git", "init", clone)
    run_program("git", "fetch", "--depth=1", repository.url, repository.commit, folder=clone)
    run_program("git", "-c", "core.autocrlf=false", "checkout", "FETCH_HEAD", folder=clone)


def _copy_pages(repository: PageRepository, pages: Path, docs: Path) -> None:
    for page in pages.rglob("*.md"):
        path = page.relative_to(pages)
        if path.as_posix() not in repository.left_out and _has_body(page):
            shutil.copyfile(page, docs / "--".join((repository.prefix, *path.parts)))


def _has_body(page: Path) -> bool:
    """A page that only redirects has nothing after its front matter."""
    text = page.read_bytes()
    body = text.partition(b"\n---")[2] if text.startswith(b"---") else text
    return bool(body.strip())
