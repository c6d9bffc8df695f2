"""Readers for OpenDocument files, as LibreOffice saves them."""
