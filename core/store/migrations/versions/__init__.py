"""Revisions in one chain. A file's name starts with its four-digit revision."""
