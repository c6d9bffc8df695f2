"""Stored requests, the workers that take them, and the posting of replies."""
