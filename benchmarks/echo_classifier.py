"""The site classifier on defects far larger than the paper's, validated by pile, to choose its default features.

uv run python benchmarks/echo_classifier.py
"""

import numpy as np

from castwell.echo.classifier.learners import LEARNERS, Settings, cross_predict
from castwell.echo.study import piles

KINDS = [
    piles.PileKind(name, share * np.pi * 0.45**2 / 4, 0.3, 1) for name, share in (("0", 0), ("40", 0.4), ("70", 0.7))
]
SITES, PILES = 4, 6


def site(rng):
    cast = [(kind, f"{kind.name}-{n}") for kind in KINDS for n in range(PILES)]
    blows = [
        (blow, kind.name, name) for kind, name in cast for blow in piles.strike(piles.cast(kind, rng, 1), 0, rng)[:6]
    ]
    return [np.array(column) for column in zip(*blows, strict=True)]


if __name__ == "__main__":
    sites = [site(np.random.default_rng(seed)) for seed in range(SITES)]
    print(f"{PILES} piles each with 0, 40 and 70 % of the section lost over 0.3 m; accuracy by pile over {SITES} sites")
    for features in ("bands", "peaks"):
        for learner in LEARNERS:
            right = [cross_predict(Settings(features, 5, learner), *each) == each[1] for each in sites]
            print(f"{features}, {learner}: {100 * np.mean(right):.0f} %")
