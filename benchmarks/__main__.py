"""Runs `python -m benchmarks`."""

from benchmarks.command import main

main()
