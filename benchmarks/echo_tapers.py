"""Piles of the training's kind that lose 35 to 45 % of their impedance in a smooth taper, 7 to 12 m long.

Each is as long as its design and has no other flaw. As many piles without the taper show what the check's care costs.

uv run python benchmarks/echo_tapers.py [SEED]
"""

import sys
from collections import Counter

import numpy as np

from castwell.echo.training.evaluation import check_case
from castwell.echo.training.prior import EchoPrior, FlawShape, SimulatedEcho

COUNT = 300


class Sound(EchoPrior):
    def shapes(self, length):
        return []

    def case(self):
        self.plain, diameter = self.chance(self.PLAIN), self.between(0.5, 1.25)
        length = self.between(14, min(30, 35 * diameter))
        bar, flaws = self.bar(diameter, length)
        return SimulatedEcho(bar, length, flaws, self.test(bar, length, self.chance(0.5), None))


class Tapered(Sound):
    def shapes(self, length):
        height = self.between(7, 12)
        top = self.between(0.5, length - height - 0.7)
        return [FlawShape(top, top + height, self.between(0.55, 0.65), self.spread(0.7, 1.5))]


if __name__ == "__main__":
    rng = np.random.default_rng(int(sys.argv[1]) if sys.argv[1:] else 1)
    for world in (Tapered, Sound):
        counts = Counter(check_case(world(rng).case()).verdict for _ in range(COUNT))
        said = ", ".join(f"{count} {verdict}" for verdict, count in sorted(counts.items()))
        print(f"{COUNT} {world.__name__.lower()}: {said}")
