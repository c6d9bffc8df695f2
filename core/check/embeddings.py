"""Vectors for semantic support, with what it took to get them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from core.models.network import Floats
from core.types import ModelCall


@dataclass(frozen=True)
class Embedded:
    rows: Floats  # A unit row for each text. Rows of different calls are not comparable.
    calls: tuple[ModelCall, ...] = ()
    notes: tuple[str, ...] = ()


Embed = Callable[[Sequence[str]], Embedded]
