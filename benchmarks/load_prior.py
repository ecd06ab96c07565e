"""The prior's mean curves over the paper's range of piles, against the paper's: python benchmarks/load_prior.py

The paper is doi:10.1007/s11440-022-01736-w. Besides its two hyperbolas, it says that at 20 mm the base takes about 10 %
of the load, and over 30 % where the load is within 10 m of the toe.
"""

from dataclasses import replace

import numpy as np

from castwell.load.model.springs import DIMENSIONS, springs_of
from castwell.load.physics.hyperbolas import PUBLISHED
from castwell.load.physics.transfer import Places, end_movements
from castwell.load.training.prior import LoadPrior

MOVEMENTS_MM = {"head_down": np.array([5.0, 10, 20, 30, 40, 50]), "bidirectional": np.array([2.0, 5, 10, 15, 20])}


def compare(kind, settings, rng, plain=False, softer=1.0):
    """The mean load over the paper's; and the base's mean share at the last movement, far from the toe and near it."""
    movement, stress, share = MOVEMENTS_MM[kind], [], []
    for setting in settings:
        piles = springs_of(setting, setting.slices(24), rng.standard_normal((8, DIMENSIONS)), plain=plain)
        response = replace(piles, stiffness=softer * piles.stiffness).down(end_movements(60, 40))
        places = Places(response.movement_mm[-1], movement)
        load, base = (places(response.force_kn[end]).mean(0) for end in (-1, 0))
        stress.append(load / setting.pile.area_m2)
        share.append(base[-1] / load[-1])
    near = np.array([setting.to_toe_m < 10 for setting in settings])
    shares = [np.mean(np.array(share)[rows]) for rows in (~near, near) if rows.any()]
    return np.mean(stress, axis=0) / PUBLISHED[kind].stress_kpa(movement), shares


def main():
    rng = np.random.default_rng(7)
    drawn = [LoadPrior(rng).setting() for _ in range(1000)]
    for kind, movement in MOVEMENTS_MM.items():
        settings = [each for each in drawn if (each.cell_m > 0) == (kind == "bidirectional")]
        print(f"{kind}: {len(settings)} piles, at {movement} mm")
        for name, piles, options in (
            ("the prior", settings, {}),
            ("  with no pile grouted", [replace(each, grouted_m=None) for each in settings], {}),
            ("  all grouted over 40 m", [replace(s, grouted_m=(s.pile.length_m - 40, 200)) for s in settings], {}),
            ("the SPT rules as they stand", settings, {"plain": True}),
            ("  with EA a tenth lower", settings, {"plain": True, "softer": 0.9}),
        ):
            ratios, shares = compare(kind, piles, rng, **options)
            print(f"  {name:28}", *(f"{each - 1:+5.0%}" for each in ratios), "  base:", *(f"{s:.0%}" for s in shares))


if __name__ == "__main__":
    main()
