"""The handbook set is built from repositories, which here are local ones."""

import json
from dataclasses import replace

import pytest

from benchmarks.handbook import QUESTIONS, REPOSITORIES, build_handbook
from benchmarks.processes import BenchmarkError, run_program
from benchmarks.question_set import QuestionSet
from tests.bot.slack.harness import write_files

LEAVE = "---\ntitle: Leave\n---\nAsk {% slack_channel 'hr' %}.\n"


def commit(folder, files):
    write_files(folder, files)
    author = ("-c", "user.name=Test", "-c", "user.email=test@example.org")
    for command in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "Add pages"]):
        run_program("git", *author, *command, folder=folder)
    return run_program("git", "rev-parse", "HEAD", folder=folder).strip()


@pytest.fixture
def repositories(tmp_path):
    contents = [
        {
            "pages/travel-and-leave/leave.md": LEAVE,
            "pages/CONTRIBUTING.md": "Open a pull request.",
            "pages/redirects/old.md": "---\nredirect_to: /new/\n---\n\n",
            "pages/search.html": "<p>Search</p>",
            "README.md": "Not a page.",
        },
        {"docs/index.md": "Page the commander.\n---\n"},
    ]
    local = []
    for real, files in zip(REPOSITORIES, contents, strict=True):
        origin = tmp_path / real.prefix
        local.append(replace(real, url=origin.as_uri(), commit=commit(origin, files)))
        commit(origin, {f"{real.folder}/later.md": "Written after the pinned commit."})
    return local


def test_lays_out_the_pages_of_the_pinned_commits(tmp_path, repositories):
    built = QuestionSet.read(build_handbook(tmp_path / "work/handbook", repositories))
    assert {page.name: page.read_text() for page in built.docs.iterdir()} == {
        "tts--travel-and-leave--leave.md": LEAVE,
        "pd--index.md": "Page the commander.\n---\n",
    }
    assert len(built.questions) == 240


def test_fetches_all_the_pages_or_none_and_only_once(tmp_path, repositories):
    folder = tmp_path / "handbook"
    broken = [repositories[0], replace(repositories[1], commit="0" * 39 + "1")]
    with pytest.raises(BenchmarkError, match="git fetch"):
        build_handbook(folder, broken)
    assert list(folder.iterdir()) == []
    build_handbook(folder, repositories)
    assert len(list((build_handbook(folder, broken) / "docs").iterdir())) == 2


def test_the_questions_hold_no_passages_of_the_handbooks():
    assert not any("evidence" in json.loads(line) for line in QUESTIONS.read_bytes().splitlines())
