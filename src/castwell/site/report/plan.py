"""Where each pile is drawn on the site's plan."""

from collections.abc import Sequence
from math import ceil, sqrt
from typing import NamedTuple

from castwell.site.job.job import Entry


class Spot(NamedTuple):
    pile: str
    standing: str
    x_m: float
    y_m: float


def spots(entries: Sequence[Entry], standings: Sequence[str]) -> tuple[list[Spot], bool]:
    """The piles that have coordinates, and True; or if most have none, all of them in rows, and False."""
    piles = list(zip(entries, standings, strict=True))
    placed = [
        Spot(entry.name, standing, *entry.file.pile.position_m)
        for entry, standing in piles
        if entry.file and entry.file.pile.position_m
    ]
    if 2 * len(placed) > len(piles):
        return placed, True
    across = max(ceil(sqrt(2.5 * len(piles))), 8)
    return [Spot(entry.name, standing, n % across, -(n // across)) for n, (entry, standing) in enumerate(piles)], False
