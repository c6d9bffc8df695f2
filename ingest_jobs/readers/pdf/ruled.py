"""Finds the tables that are drawn as a grid of lines."""

from bisect import bisect
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import pairwise

from ingest_jobs.readers import tables
from ingest_jobs.readers.pdf import geometry, partly_ruled
from ingest_jobs.readers.pdf.geometry import Line, PageContent, Rule, TextSpan

_SNAP = 3.5  # Lines this close are one line, drawn double or thick.
_MOST_RULES = 1000
_TALLEST_LONE_ROW = 4  # In lines. A grid with one taller row frames text, or rules only columns.

_Cell = tuple[int, int]


def with_tables(page: PageContent) -> list[TextSpan]:
    """The page's words, with each table's words replaced by one stand-in."""
    words = page.words
    for across, down in _grids(_merged(page.across), _merged(page.down)):
        xs = _stops([rule.at for rule in down], across)
        ys = _stops([rule.at for rule in across], down)
        inside, outside = list[TextSpan](), list[TextSpan]()
        for word in words:
            x, y = word.centre
            (inside if xs[0] < x < xs[-1] and ys[0] < y < ys[-1] else outside).append(word)
        down += partly_ruled.missing_posts(inside, xs, ys)
        xs = _stops([rule.at for rule in down], across)
        if inside and (rows := _rows(inside, _owners(xs, ys, across, down), xs, ys)):
            top = min(inside, key=lambda word: word.y)
            words = [*outside, TextSpan("", xs[0], xs[-1], top.y, top.size, table=rows)]
    return words


def _merged(rules: Iterable[Rule]) -> list[Rule]:
    """Join the pieces in which one line is drawn."""
    tracks: list[list[Rule]] = []
    for rule in sorted(rules):
        if not tracks or rule.at - tracks[-1][0].at > _SNAP:
            tracks.append([])
        tracks[-1].append(rule)
    merged: list[Rule] = []
    for track in tracks:
        at = track[0].at
        for rule in sorted(track, key=lambda each: each.start):
            if merged and merged[-1].at == at and rule.start <= merged[-1].end + _SNAP:
                merged[-1] = Rule(at, merged[-1].start, max(merged[-1].end, rule.end))
            else:
                merged.append(Rule(at, rule.start, rule.end))
    merged = [rule for rule in merged if rule.end - rule.start > _SNAP]
    return merged if len(merged) <= _MOST_RULES else []


def _reaches(rule: Rule, point: float) -> bool:
    return rule.start - _SNAP <= point <= rule.end + _SNAP


def _grids(across: list[Rule], down: list[Rule]) -> Iterator[tuple[list[Rule], list[Rule]]]:
    """Sets of lines that cross one another."""
    grids: list[tuple[set[Rule], set[Rule]]] = []
    for post in down:
        bars = {bar for bar in across if _reaches(bar, post.at) and _reaches(post, bar.at)}
        posts = {post}
        for grid in [grid for grid in grids if grid[0] & bars]:
            grids.remove(grid)
            bars, posts = bars | grid[0], posts | grid[1]
        grids.append((bars, posts))
    return ((sorted(bars), sorted(posts)) for bars, posts in grids if len(bars) > 1)


def _stops(positions: list[float], crossing: list[Rule]) -> list[float]:
    """The edges of the columns or rows. A table may be open at its sides."""
    first, last = min(rule.start for rule in crossing), max(rule.end for rule in crossing)
    stops = set(positions)
    stops |= {first} if first < min(positions) - 2 * _SNAP else set()
    stops |= {last} if last > max(positions) + 2 * _SNAP else set()
    return sorted(stops)


def _owners(
    xs: list[float], ys: list[float], across: list[Rule], down: list[Rule]
) -> dict[_Cell, _Cell]:
    """For each place in the grid, the top left place of the merged cell that covers it."""
    bars, posts = defaultdict(list), defaultdict(list)
    for rule in across:
        bars[rule.at].append(rule)
    for rule in down:
        posts[rule.at].append(rule)
    owners: dict[_Cell, _Cell] = {}
    above: set[tuple[int, int]] = set()
    for row, (top, bottom) in enumerate(pairwise(ys)):
        walls = (n for n, x in enumerate(xs) if _drawn(posts[x], (top + bottom) / 2))
        runs = set(pairwise(sorted({0, *walls, len(xs) - 1})))
        for start, end in runs:
            joined = (start, end) in above and not _drawn(bars[top], (xs[start] + xs[end]) / 2)
            owner = owners[row - 1, start] if joined else (row, start)
            owners |= {(row, column): owner for column in range(start, end)}
        above = runs
    return owners


def _drawn(rules: list[Rule], point: float) -> bool:
    return any(rule.start <= point <= rule.end for rule in rules)


def _rows(
    words: list[TextSpan], owners: dict[_Cell, _Cell], xs: list[float], ys: list[float]
) -> list[tables.Row]:
    """The table's rows, or none if the grid is something else, such as a chart or a frame."""
    held = defaultdict(list)
    for word in words:
        x, y = word.centre
        held[owners[bisect(ys, y) - 1, bisect(xs, x) - 1]].append(word)
    cells = {
        owner: [_shares(x, xs) for x in geometry.regroup(inside)] for owner, inside in held.items()
    }
    rows: list[tables.Row] = []
    for row in range(len(ys) - 1):
        texts = [_lines_at(cells.get(owners[row, x], []), x) for x in range(len(xs) - 1)]
        is_body = sum(map(len, texts)) * 3 > sum(map(len, cells.values()))
        rows += [list(map(_text, each)) for each in partly_ruled.rows(texts, xs, is_body=is_body)]
    records = sum(any(row) and not tables.is_label(row) for row in rows)
    tall = max(map(len, cells.values())) > _TALLEST_LONE_ROW
    return rows if records > 2 or (records == 2 and not tall) else []


def _shares(words: Line, xs: list[float]) -> dict[int | None, Line]:
    """A line's words by column, where they keep to columns though no rule parts them there."""
    columns = [bisect(xs, word.centre[0]) - 1 for word in words]
    pairs = zip(pairwise(words), pairwise(columns), strict=True)
    gaps = [(b.left - a.right) / b.size - 0.3 * b.mono for (a, b), (m, n) in pairs if m != n]
    if not gaps or min(gaps) < 0.4:
        return {None: words}
    return {n: [w for w, m in zip(words, columns, strict=True) if m == n] for n in set(columns)}


def _lines_at(cell: list[dict[int | None, Line]], column: int) -> list[Line]:
    shares = (line.get(column) or line.get(None) for line in cell)
    return [geometry.mended(words) for words in shares if words]


def _text(lines: list[Line]) -> str:
    return tables.cell(geometry.unwrap(map(geometry.text_of, lines)))
