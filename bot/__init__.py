"""Citewell's interfaces: Slack and the terminal."""
