"""What a gauged pile showed of the ground, as a belief about the piles near it.

A pile's ground is the `DIMENSIONS` standard normal numbers of `castwell.load.model.springs`, and two more that bend its
t-z and q-z curves, which only gauges can show. On one site, each number is partly the site's and partly the pile's own.
A gauged pile's fit is taken as a normal likelihood of its numbers, so the belief about a neighbour follows by
conditioning one joint normal.
"""

import hashlib
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from castwell.load.model.case import PileInGround
from castwell.load.model.springs import DIMENSIONS, NAMES
from castwell.load.physics.transfer import Array

BENDS = np.array([0.7, 0.5])
"""The scatter of the logarithm of each factor in `castwell.load.physics.laws.reshaped`: the shaft's, and the base's."""
SITE_DIMENSIONS = DIMENSIONS + len(BENDS)
SHARED = 0.8
"""The share of each number's variance that a site's piles have in common. It is assumed: it leaves bases on one site
a scatter of about a fifth."""
SHARED_SHAPE = 0.97
"""The shape of the curves is the soil's, so the model is wrong about it in the same way for every pile."""
SHARED_BY_NAME = {"soft_toe": 0.2, "stiffness": 0.5, "shaft_form": SHARED_SHAPE, "base_form": SHARED_SHAPE}
"""Less is shared of what the day's workmanship decides."""
NEAR_M, LIKE_LENGTH, MOST_NEIGHBOURS = 200.0, 0.25, 4
"""A gauged pile is used for another within this distance, whose length is within this share of its own."""


class Belief(NamedTuple):
    """A normal distribution of a pile's numbers, which are ``mean + root @ u`` for standard normal ``u``."""

    mean: Array
    root: Array
    names: tuple[str, ...]


class GaugedPile(NamedTuple):
    """The mean and the covariance of a pile's numbers, fitted to its curve and its gauges."""

    setting: PileInGround
    mean: Array
    covariance: Array

    @classmethod
    def of(cls, setting: PileInGround, sample: Array) -> "GaugedPile":
        return cls(setting, sample.mean(0), np.cov(sample.T))


@dataclass(frozen=True)
class SiteEvidence:
    """The gauged piles of one site."""

    piles: tuple[GaugedPile, ...]

    @property
    def identifier(self) -> str:
        """It changes whenever a belief could."""
        said = [
            (s.pile.name, s.pile.position_m, s.pile.length_m, _known(s), m.round(3).tolist()) for s, m, _ in self.piles
        ]
        return hashlib.sha256(repr(said).encode()).hexdigest()

    def belief(self, setting: PileInGround) -> Belief | None:
        """From the nearest gauged piles that are like this one. None if there are none."""
        like = [each for each in self.piles if _is_like(each.setting, setting)]
        like.sort(key=lambda each: _apart_m(each.setting, setting))
        return _conditioned(like[:MOST_NEIGHBOURS]) if like else None


def _known(setting: PileInGround) -> tuple[str, bool, bool]:
    """A number means the same for two piles only if as much is known of the ground at each."""
    return setting.toe_soil, setting.toe_blows is None, setting.profile is None


def _apart_m(one: PileInGround, other: PileInGround) -> float:
    places = one.pile.position_m, other.pile.position_m
    return math.dist(places[0], places[1]) if places[0] and places[1] else 0.0


def _is_like(gauged: PileInGround, other: PileInGround) -> bool:
    alike = _known(gauged) == _known(other) and abs(other.pile.length_m / gauged.pile.length_m - 1) <= LIKE_LENGTH
    return alike and _apart_m(gauged, other) <= NEAR_M


def _conditioned(piles: Sequence[GaugedPile]) -> Belief:
    """Each pile tells of the site's numbers through its own, which differ from them by a known variance."""
    shared, one = np.full(SITE_DIMENSIONS, SHARED), np.eye(SITE_DIMENSIONS)
    shared[: len(NAMES)] = [SHARED_BY_NAME.get(name, SHARED) for name in NAMES]
    shared[DIMENSIONS:] = SHARED_SHAPE
    own, precision, pull = np.diag(1 - shared), np.diag(1 / shared), np.zeros(SITE_DIMENSIONS)
    for pile in piles:
        variance, axes = np.linalg.eigh(pile.covariance)
        inverse = axes / np.clip(variance, 1e-3, 1) @ axes.T  # no fit knows less than the prior
        blurred = np.linalg.inv(one + (inverse - one) @ own)
        precision, pull = precision + blurred @ (inverse - one), pull + blurred @ inverse @ pile.mean
    site = np.linalg.inv(precision)
    return Belief(site @ pull, np.linalg.cholesky(site + own), tuple(pile.setting.pile.name for pile in piles))
