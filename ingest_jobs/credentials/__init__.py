"""Finds and masks the credentials in a document, so that none is stored or quoted."""
