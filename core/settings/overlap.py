"""Keep a limited folder out of the wider folder that it lies in."""

import glob
from collections.abc import Iterator, Sequence

from core.settings.sources import FolderConfig, SourceConfig


def keep_apart(sources: Sequence[SourceConfig]) -> tuple[SourceConfig, ...]:
    """Otherwise `handbook` would publish `handbook/people`, whatever audience that names."""
    limited = [s for s in sources if isinstance(s, FolderConfig) and not s.is_open]
    return tuple(
        source.model_copy(update={"exclude": (*source.exclude, *_inside(source, limited))})
        if isinstance(source, FolderConfig)
        else source
        for source in sources
    )


def _inside(outer: FolderConfig, limited: Sequence[FolderConfig]) -> Iterator[str]:
    root = outer.path.expanduser().resolve()
    for inner in limited:
        path = inner.path.expanduser().resolve()
        if path == root:
            yield from (inner.include or ("*",)) if outer.is_open else ()
        elif path.is_relative_to(root):
            yield f"/{glob.escape(path.relative_to(root).as_posix())}/"
