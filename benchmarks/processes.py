"""Runs the programs that a benchmark needs: Citewell's commands, git, pip and the rival."""

import shlex
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path

from core.errors import CitewellError


class BenchmarkError(CitewellError):
    """A step failed, so the figures that depend on it cannot be given."""


def run_program(
    *command: str | Path, folder: Path | None = None, environment: Mapping[str, str] | None = None
) -> str:
    """Returns what the program printed. Raises BenchmarkError, with its last words, if it fails."""
    try:
        done = subprocess.run(
            command, cwd=folder, env=environment, capture_output=True, encoding="utf-8"
        )
    except OSError as error:
        raise BenchmarkError(f"Cannot run {command[0]}: {error.strerror}.") from error
    if done.returncode:
        printed = (done.stdout + done.stderr)[-2000:].strip()
        raise BenchmarkError(f"{shlex.join(map(str, command))} failed:\n{printed}")
    return done.stdout


def announce(step: str) -> None:
    print(f"{step}...", file=sys.stderr)
