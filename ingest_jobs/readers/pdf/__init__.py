"""Reads PDF: words with their positions, then the layout that those positions imply."""
