"""The English phrases by which people point at another message, or correct their question."""

import re

_ONLY_POINTS = re.compile(  # Nothing, "^", or the likes of "can you answer this?"
    r"\W*(?:(?:please|c(?:an|ould) you|do you know|answer|help with|(?:take a )?look at|see|fyi"
    r"|any (?:ideas?|thoughts)|thoughts|this|that|one|question|above|below)\b\W*)*",
    re.IGNORECASE,
)
_POINTS = re.compile(
    r"\b(?:this(?! (?:year|quarter|month|week|morning|afternoon|evening)\b)|these|attached"
    r"|screen ?shots?|pictures?|images?|photos?|that (?:error|message|warning|mean)"
    r"|(?:that|here|above|below)(?=\s*(?:[?.!]|$)))\b",
    re.IGNORECASE,
)
_OBJECTION = re.compile(
    r"^(?:(?:no|nope|sorry|oops)[,.!:;–— -]+|(?P<wrong>(?:(?:that|this|it)(?:['’]?s| is) )?"
    r"(?:wrong|incorrect|not (?:right|correct|it|what I (?:meant|asked|wanted)))(?: answer)?)"
    r"(?:\s*[,.!:;…–—-]+\s*|\s*$|\s+(?=I\b))){0,3}",
    re.IGNORECASE,
)
_MEANT = re.compile(
    r"(?:actually,? )?I (?:actually )?(?:meant to (?:ask|say)|meant(?! to\b)|(?P<weak>mean)"
    r"|was asking)(?: about)?\b[\s,:.…]*",
    re.IGNORECASE,
)
_INSTEAD = re.compile(r",? (?:not|rather than|instead of) .*", re.IGNORECASE)


def only_points(text: str) -> bool:
    """Whether the text asks nothing itself, and only points at another message."""
    return bool(_ONLY_POINTS.fullmatch(text))


def points_at_something(text: str) -> bool:
    return only_points(text) or bool(_POINTS.search(text))


def what_was_meant(text: str) -> str | None:
    """Returns what follows "That's wrong, I meant…", or None if the text has no such words."""
    rest = _OBJECTION.sub("", text, count=1)
    meant = _MEANT.match(rest)
    if meant and (not meant["weak"] or rest != text):  # "I mean" alone is only a filler.
        return rest[meant.end() :]
    return None


def only_objects(text: str) -> bool:
    """Whether the text says that a reply was wrong, and no more."""
    objection = _OBJECTION.fullmatch(text)
    return bool(objection and objection["wrong"])


def as_follow_up(subject: str) -> str:
    """Turns "Oslo, not Lisbon" into "What about Oslo?"."""
    return f"What about {_INSTEAD.sub('', subject).rstrip(' .!?')}?"
