"""Citewell in Slack."""
