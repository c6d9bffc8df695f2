"""Choose the headings that are shown above a statement."""

from collections.abc import Sequence

from core.documents import Chunk
from core.text.english.documents import OUTDATED
from core.text.words import content_stems, stems


def telling_heading(chunk: Chunk, text: str, question: str, leads: Sequence[str] = ()) -> str:
    """Only what changes the text's meaning, as the whole path is under Sources.

    That is a mark such as "Deprecated", a list's lead-in, and any heading that adds words to the
    text, if it is the nearest one or the words are the question's.
    """
    path = [chunk.title, *chunk.headings]
    shown, asked = stems(" ".join((text, *leads))), content_stems(question)
    kept: list[str] = []
    for heading in reversed(path):
        new = content_stems(heading) - shown
        is_nearest = bool(chunk.headings) and heading is path[-1]
        if OUTDATED.search(heading) or new & asked or (new and is_nearest):
            kept.insert(0, heading)
            shown |= new
    return " > ".join(filter(None, (*kept, *leads)))
