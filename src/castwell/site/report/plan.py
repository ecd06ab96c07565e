"""Where each pile is drawn on the site's plan."""

from math import ceil, sqrt
from typing import NamedTuple

from castwell.site.verdict.check import Site


class Spot(NamedTuple):
    pile: str
    standing: str
    x_m: float
    y_m: float


def spots(site: Site) -> tuple[list[Spot], bool]:
    """The piles that have coordinates, and True; or if most have none, all of them in rows, and False."""
    placed = [
        Spot(pile.pile, pile.standing, *entry.file.pile.position_m)
        for entry, pile in zip(site.job.entries, site.piles, strict=True)
        if entry.file and entry.file.pile.position_m
    ]
    if 2 * len(placed) > len(site.piles):
        return placed, True
    across = max(ceil(sqrt(2.5 * len(site.piles))), 8)
    return [Spot(pile.pile, pile.standing, n % across, -(n // across)) for n, pile in enumerate(site.piles)], False
