"""Turns pages of positioned words, from a PDF or from OCR, into Markdown."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import pairwise

from ingest_jobs.readers import markup, tables
from ingest_jobs.readers.pdf import aligned, columns, geometry, margins, prose, ruled
from ingest_jobs.readers.pdf.geometry import BLACKED_OUT, SOFT_HYPHEN, Line, PageContent
from ingest_jobs.readers.pdf.prose import TextBlock

_SENTENCE = re.compile(r".*?[.!?](?= [A-Z]|$)|.*")
_WORD = re.compile(rf"[\w{SOFT_HYPHEN}-]+")
_BLACKED_OUT = re.compile(rf"{BLACKED_OUT}(?:[. ]?{BLACKED_OUT})*")
_BROKEN_WORD = re.compile(rf"(?<!\w)(\w*){SOFT_HYPHEN}(\w*)")


def to_markdown(pages: Iterable[PageContent]) -> list[str]:
    """One text for each page. Only lines are kept of a page, so that long files fit in memory."""
    sheets, sideways = [], []
    for page in pages:
        sheets.append((geometry.lines(ruled.with_tables(page)), page.height))
        sideways.append(markup.paragraph(page.sideways))
    body_size = _body_size([line for lines, _ in sheets for line in lines])
    laid_out = [_blocks(lines) for lines in margins.without_margins(sheets, body_size)]
    for earlier, later in pairwise(laid_out):
        if earlier and later:
            _carry_header(earlier[-1], later[0])
            _finish_sentence(earlier[-1], later)
    ranks = {block.heading_rank(body_size) for blocks in laid_out for block in blocks}
    levels = {rank: n for n, rank in enumerate(sorted(filter(None, ranks), reverse=True), 1)}
    texts = [
        markup.join([*_write(blocks, levels, body_size), extra])
        for blocks, extra in zip(laid_out, sideways, strict=True)
    ]
    # A sentence with a hole in it is no answer, just as one with an unfilled variable is none.
    return [_BLACKED_OUT.sub(markup.UNFILLED, text) for text in _settle_hyphens(texts)]


def _body_size(lines: list[Line]) -> float:
    """The size of most prose. A file that is all in a typewriter font holds prose, not code."""
    spans = [span for line in lines for span in line if not span.table]
    if sum(len(span.text) * (1 if span.mono else -9) for span in spans) > 0:
        for span in spans:
            span.mono = False
    sizes: Counter[float] = Counter()
    for span in spans:
        sizes[round(span.size, 1)] += len(span.text) ** 2  # Long lines outvote a table's cells.
    return max(sizes, key=sizes.__getitem__, default=10.0)


def _blocks(lines: list[Line]) -> list[TextBlock]:
    found: list[TextBlock] = []
    for flow in columns.flows(lines):
        more = prose.blocks(list(aligned.with_tables(flow)))
        if found and more and _runs_on(found[-1], more[0]):
            rest = more.pop(0)
            found[-1].spans += rest.spans
            found[-1].texts += [geometry.unwrap([found[-1].texts.pop(), rest.texts[0]])]
            found[-1].texts += rest.texts[1:]
        found += more
    return found


def _runs_on(block: TextBlock, following: TextBlock) -> bool:
    if not (block.is_prose and following.is_prose) or following.label is not None:
        return False
    alike = abs(block.first.size - following.first.size) < 0.5
    return alike and block.texts[-1][-1] not in ".!?:" and following.texts[0][0].islower()


def _finish_sentence(block: TextBlock, next_page: list[TextBlock]) -> None:
    """A sentence that crosses a page break is kept whole, on the page where it starts."""
    following = next_page[0]
    if _runs_on(block, following) and (end := _SENTENCE.match(following.texts[0])):
        block.texts[-1] = geometry.unwrap([block.texts[-1], end[0]])
        rest = following.texts[0][end.end() :].strip()
        following.texts[:1] = [rest] if rest else []
        if not following.texts:
            next_page.pop(0)


def _carry_header(block: TextBlock, following: TextBlock) -> None:
    """A table that goes on over a page break gets its header again."""
    above, rows = block.first.table, following.first.table
    if not above or not rows or abs(block.first.left - following.first.left) > 3 * block.first.size:
        return
    has_own = rows[0] in above[:3] or tables.names_numbers(rows[0], rows[1:])
    if len(above[0]) == len(rows[0]) and not has_own:
        rows[:0] = tables.head(above)


def _write(
    blocks: list[TextBlock], levels: dict[tuple[int, bool], int], body_size: float
) -> Iterator[str]:
    outline = markup.Outline()
    for block in blocks:
        rank = block.heading_rank(body_size)
        text = markup.lines("\n".join(block.texts))
        if block.label is not None and not rank:
            yield outline.item(round(block.first.left / 8), block.label, text)
            continue
        outline.close()
        if block.first.table:
            yield tables.arrange(block.first.table).markdown()
        elif rank:
            yield markup.heading(levels[rank], " ".join([block.label or "", *block.texts]))
        else:
            yield prose.code(block) if block.first.mono else text


def _settle_hyphens(texts: list[str]) -> list[str]:
    """Spell a word that a line's end cut as the file spells it elsewhere: "online" or "on-call"."""
    cuts = [
        cut for text in texts if SOFT_HYPHEN in text for cut in _BROKEN_WORD.findall(text.lower())
    ]
    if not cuts:
        return texts
    known = {word for text in texts for word in _WORD.findall(text.lower())}
    # A word processor cuts only at real hyphens. A typesetter also cuts between syllables.
    typeset = any(head + tail in known or not {head, tail} & known for head, tail in cuts)

    def settle(word: re.Match[str]) -> str:
        head, tail = word[1].lower(), word[2].lower()
        compound = f"{head}-{tail}" in known or {head, tail} <= known or not word[2][:1].islower()
        joins = head + tail in known or (typeset and head.isalpha() and not compound)
        return word[1] + ("" if joins else "-") + word[2]

    return [_BROKEN_WORD.sub(settle, text) for text in texts]
