"""Runs the real `citewell` entry point, in an empty working folder and a disposable environment."""

import io
import json
import os
import sys
from dataclasses import dataclass
from unittest import mock

import pytest

from bot.cli.main import main


@dataclass(frozen=True)
class Finished:
    code: int
    out: str
    err: str

    @property
    def rows(self):
        return [json.loads(line) for line in self.out.splitlines()]

    @property
    def words(self):
        """The output without its line wrapping."""
        return " ".join(self.out.split())


@pytest.fixture
def workdir(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with mock.patch.dict(os.environ):
        yield tmp_path


@pytest.fixture
def run(workdir, models, sample, monkeypatch, capsys):
    """Commands see the synced sample, unless a test changes CITEWELL_HOME."""
    os.environ["CITEWELL_HOME"] = str(sample.settings.home)
    monkeypatch.setattr("bot.root.Citewell.models", models)

    def run(*arguments, stdin=""):
        monkeypatch.setattr(sys, "argv", ["citewell", *map(str, arguments)])
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin.encode())))
        with pytest.raises(SystemExit) as stop:
            main()
        return Finished(stop.value.code, *capsys.readouterr())

    return run
