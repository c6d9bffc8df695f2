"""Words what a reader left out on purpose."""

from collections.abc import Mapping


def counted(counts: Mapping[str, int]) -> tuple[str, ...]:
    """Turns {"hidden sheet": 2} into ("2 hidden sheets",). A count of 0 gives no phrase."""
    return tuple(f"{n:,} {noun}{'s' if n > 1 else ''}" for noun, n in counts.items() if n)
