"""A world to test on and never to train on."""

from castwell.load.physics.laws import FAMILIES, HYPERBOLIC, Family
from castwell.load.training.prior import LoadPrior


class UnfamiliarLoadPrior(LoadPrior):
    """Its t-z and q-z curves are of the families that castwell neither fits nor trains on."""

    def family(self) -> Family:
        others = [family for family in FAMILIES.values() if family is not HYPERBOLIC]
        return others[self.rng.integers(len(others))]
