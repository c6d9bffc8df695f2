"""Marks a slide's speaker notes, which a reading keeps only on request."""

from dataclasses import dataclass

from core.documents import Part


@dataclass(frozen=True)
class SpeakerNotes(Part):
    """The notes of the slide in the part before this one."""
