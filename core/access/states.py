"""Whether a document is searched, and if not, why."""

from dataclasses import dataclass
from enum import StrEnum


class DocumentState(StrEnum):
    SEARCHABLE = "searchable"
    DRAFT = "draft"
    EMPTY = "empty"
    EXCLUDED = "excluded"  # By a pattern.
    RESTRICTED = "restricted"  # By another source's audience, or by its own service.
    WITHHELD = "withheld"  # Its text stays stored, and answers again once the cause has passed.
    SKIPPED = "skipped"  # By a rule of Citewell's, as for hidden files and links.
    UNKNOWN_KIND = "unknown_kind"
    UNREADABLE = "unreadable"


@dataclass(frozen=True)
class Omission:
    """Why a document is not searched."""

    state: DocumentState
    reason: str
