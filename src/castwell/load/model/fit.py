"""The load-transfer model fitted to a measured curve: not one best pile, but a sample of all that fit it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from castwell.load.model.case import Case, Estimate, GaugeForces, ShaftSlices, Steps
from castwell.load.model.neighbours import BENDS, SITE_DIMENSIONS, Belief
from castwell.load.model.springs import DIMENSIONS, Springs, springs_of
from castwell.load.physics.laws import HYPERBOLIC, reshaped
from castwell.load.physics.transfer import Array, PileResponse, Places, end_movements

_PILES, _SLICES, _ENDS, _MOST_STEPS, _MOVES, _MOST_STAGES = 384, 20, 22, 10, 4, 40
_ENDS_OF_INTERVAL = (0.05, 0.95)
_GAUGE_STEPS = 5
LEVEL_ERROR, READING_ERROR, GAUGE_FLOOR = 0.06, 0.03, 0.003
"""A level's force is allowed errors beside that of ``EA``: a share that is the same at every step, as from the local
section; a share that is each reading's own; and a share of the load."""
TELLTALE_NOISE, TELLTALE_DRIFT = (0.45, 0.06), (0.3, 0.18)
"""A telltale's error in each reading, and that which is smooth along the test: each in mm, and as a share."""
WORST_MISFIT = 2.0
"""In standard deviations. Beyond it the model does not follow the curve, and its split is not given."""


class CurveErrors(NamedTuple):
    """What a point's load is allowed to differ from the model's.

    ``noise`` is each point's own share, and ``drift`` a share that is smooth along the curve. The other two weigh most
    at its start: the dial's error, and a share of the largest load.
    """

    noise: float
    drift: float
    dial_mm: float
    of_largest: float


LOOSE = CurveErrors(0.018, 0.045, 0.15, 0.006)
"""Several times an instrument's error: a fit that is held to every bend of the curve trusts its own laws too far."""
CLOSE = CurveErrors(0.007, 0.018, 0.075, 0.003)
"""Where gauges on the site have shown how the laws bend, the curve can be followed more closely."""


class LoadBand(NamedTuple):
    """Loads at some movements: the ends of a 90 % interval, and the mean."""

    movement_mm: Array
    low_kn: Array
    load_kn: Array
    high_kn: Array


@dataclass(frozen=True)
class TransferFit:
    """``misfit`` is the root mean square of the residuals, over what they are allowed.

    ``normal`` holds each pile's standard normal numbers, from which its springs are made.
    """

    case: Case
    springs: Springs
    misfit: float
    normal: Array

    def base(self) -> Estimate:
        response, places = self._down()
        kpa = places(response.force_kn[0] / response.force_kn[-1]) * self.case.applied_kpa
        low, high = np.quantile(kpa, _ENDS_OF_INTERVAL, axis=0)
        return Estimate(low, kpa.mean(0), high).stretched(1, self.case.applied_kpa)

    def forces(self) -> tuple[Array, Array]:
        """Depths from the load down to the toe, and the force there as (depth, pile, step)."""
        response, places = self._down()
        shares = np.array([places(force / response.force_kn[-1]) for force in reversed(response.force_kn)])
        return self.springs.slices.edges_m[self.springs.slices.loaded :], shares * self.case.down.load_kn

    def stress_at(self, depth_m: float) -> Array:
        """What a gauge at this depth would give at the last step, over the toe's area: in kPa, for each pile."""
        response, places = self._down()
        return (
            _shares_at(response, places, self.springs.slices, np.array([depth_m]))[0, :, -1] * self.case.applied_kpa[-1]
        )

    def telltale_gain(self) -> float:
        """The share by which a telltale to the toe would narrow the last base's scatter, by a linear regression."""
        response, places = self._down()
        toe, base = (places(each[0])[:, -1] for each in (response.movement_mm, response.force_kn))
        (of_toe, both), (_, of_base) = np.cov(toe, base)
        error = np.hypot(*_telltale_errors(toe.mean()))
        return float(1 - np.sqrt(1 - both**2 / (of_base + 1e-9) / (of_toe + error**2)))

    def top_down(self) -> LoadBand:
        """The whole pile loaded at its head, until its toe has moved as far as it did in the test."""
        tested, places = self._down()
        toe_mm = float(places(tested.movement_mm[0])[:, -1].mean())
        response = self.springs.down(end_movements(4 * toe_mm, 60), from_head=True)
        reach = np.mean([np.interp(toe_mm, response.movement_mm[0][0], row) for row in response.movement_mm[-1]])
        movement = reach * np.linspace(0, 1, 25)[1:] ** 1.3
        load = Places(response.movement_mm[-1], movement)(response.force_kn[-1])
        low, high = np.quantile(load, _ENDS_OF_INTERVAL, axis=0)
        return LoadBand(movement, low, load.mean(0), high)

    def _down(self) -> tuple[PileResponse, Places]:
        response = self.springs.down(_ends(self.case.down, 60))
        return response, _beside(response, self.case.down)


def fit(case: Case, seed: int = 0, *, gauges: GaugeForces | None = None, belief: Belief | None = None) -> TransferFit:
    """Sample the piles that the prior allows and the readings bear out. The same case always gives the same sample.

    Parameters
    ----------
    gauges
        Forces along the pile, to be fitted with its curve.
    belief
        What the site's gauged piles say of the ground, in place of the prior.
    """
    slices = case.setting.slices(_SLICES)
    chosen = _spread(case.down)
    down = Steps(*(each[chosen] for each in case.down))
    up = case.up and Steps(*(each[_spread(case.up)] for each in case.up))
    toe = None if case.toe_mm is None else case.toe_mm[chosen]
    dimensions, allowed = (DIMENSIONS, LOOSE) if gauges is None and belief is None else (SITE_DIMENSIONS, CLOSE)
    whiten_down, whiten_up = _load_whitening(down, allowed), _load_whitening(up or down, allowed)
    whiten_toe = None if toe is None else _whitening(down, *_telltale_errors(toe))
    gauged = np.unique(np.linspace(0, len(chosen) - 1, _GAUGE_STEPS + 1)[1:].round().astype(int))
    read = np.empty((0, len(gauged))) if gauges is None else gauges.share[:, chosen[gauged]]
    whiten_levels = [_level_whitening(level) for level in read]

    def believed(normal: Array) -> Array:
        return normal if belief is None else belief.mean + normal @ belief.root.T

    def residuals(normal: Array) -> Array:
        piles = _springs(case, slices, believed(normal))
        response = piles.down(_ends(down, _ENDS))
        places = _beside(response, down)
        parts = [np.log(places(response.force_kn[-1]) / down.load_kn) @ whiten_down]
        if toe is not None and whiten_toe is not None:
            parts.append((places(response.movement_mm[0]) - toe) @ whiten_toe)
        if gauges is not None:
            found = _shares_at(response, places, slices, gauges.depth_m)[..., gauged] / piles.stiffness
            parts += map(np.matmul, np.nan_to_num(found - read[:, None]), whiten_levels)
        if up is not None:
            response = piles.up(_ends(up, _ENDS))
            parts.append(np.log(_beside(response, up)(response.force_kn[-1]) / up.load_kn) @ whiten_up)
        return np.concatenate(parts, axis=1)

    normal = _sample(lambda normal: 0.5 * np.square(residuals(normal)).sum(1), np.random.default_rng(seed), dimensions)
    typical = np.median(np.square(residuals(normal)).mean(1))
    unusual = np.median(np.square(normal).mean(1))  # a curve that only an outlandish pile follows is not followed
    normal = believed(normal)
    return TransferFit(case, _springs(case, slices, normal), float(np.sqrt(max(typical, unusual))), normal)


def _springs(case: Case, slices: ShaftSlices, normal: Array) -> Springs:
    """Any numbers beyond the prior's own bend the curves."""
    family = HYPERBOLIC
    if normal.shape[1] == SITE_DIMENSIONS:
        family = reshaped(family, *np.exp(BENDS * normal[:, DIMENSIONS:]).T[..., None].astype("f4"))
    return springs_of(case.setting, slices, normal[:, :DIMENSIONS], family)


def _shares_at(response: PileResponse, places: Places, slices: ShaftSlices, depth_m: Array) -> Array:
    """The share of the load at some depths below it, as (depth, pile, step)."""
    edges = slices.edges_m[slices.loaded :][::-1]
    joint = np.interp(-depth_m, -edges, np.arange(len(edges)))
    low = np.minimum(joint.astype(int), len(edges) - 2)
    force = response.force_kn
    between = (
        force[n] + np.float32(part) * (force[n + 1] - force[n]) for n, part in zip(low, joint - low, strict=True)
    )
    return np.array([places(each / force[-1]) for each in between])


def _ends(steps: Steps, count: int) -> Array:
    return end_movements(2 * float(steps.movement_mm.max()), count)


def _along(load_kn: Array, movement_mm: Array, steps: Steps) -> Array:
    """How far along the measured curve, from 0 to 1. It rises where the pile is stiff, and also where it plunges."""
    return (load_kn / float(steps.load_kn.max()) + movement_mm / float(steps.movement_mm.max())) / 2


def _beside(response: PileResponse, steps: Steps) -> Places:
    return Places(_along(response.force_kn[-1], response.movement_mm[-1], steps), _along(*steps, steps))


def _spread(steps: Steps) -> np.ndarray:
    """A few steps, evenly along the curve: readings taken more often do not tell more."""
    wanted = np.linspace(0, 1, _MOST_STEPS + 1)[1:]
    return np.unique(np.abs(_along(*steps, steps) - wanted[:, None]).argmin(1))


def _load_whitening(steps: Steps, allowed: CurveErrors) -> Array:
    along = _along(*steps, steps)
    early = allowed.dial_mm / float(steps.movement_mm.max()) + allowed.of_largest
    return _whitening(steps, allowed.noise + early / along, np.full(len(along), allowed.drift))


def _telltale_errors(toe_mm: Array) -> tuple[Array, Array]:
    return TELLTALE_NOISE[0] + TELLTALE_NOISE[1] * toe_mm, TELLTALE_DRIFT[0] + TELLTALE_DRIFT[1] * toe_mm


def _level_whitening(shares: Array) -> Array:
    """From a level's errors at every step, to independent ones at the steps that it read."""
    known = ~np.isnan(shares)
    read = np.abs(shares[known])
    covariance = np.diag(np.square(READING_ERROR * read + GAUGE_FLOOR)) + LEVEL_ERROR**2 * np.outer(read, read)
    return np.eye(len(shares))[:, known] @ np.linalg.inv(np.linalg.cholesky(covariance)).T


def _whitening(steps: Steps, noise: Array, drift: Array) -> Array:
    """For errors that are partly each reading's own, and partly smooth along the curve, as a wrong law's are."""
    along = _along(*steps, steps)
    smooth = np.exp(-0.5 * np.square((along - along[:, None]) / 0.3))
    return np.linalg.inv(np.linalg.cholesky(np.diag(noise**2) + np.outer(drift, drift) * smooth)).T


def _sample(cost: Callable[[Array], Array], rng: np.random.Generator, dimensions: int = DIMENSIONS) -> Array:
    """Sequential Monte Carlo from a standard normal prior to the posterior whose log likelihood is −``cost``.

    The likelihood is let in by stages, each of which leaves half of the sample effective. After each, the sample is
    redrawn by weight and shaken by Crank-Nicolson moves about a normal that is fitted to it.
    """
    normal = rng.standard_normal((_PILES, dimensions))
    costs, admitted, stride = cost(normal), 0.0, 0.7
    for _ in range(_MOST_STAGES):
        trials = (1 - admitted) * np.geomspace(1, 1e-7, 80)[:, None]
        weights = np.exp(-trials * (costs - costs.min()))
        weights /= weights.sum(1, keepdims=True)
        boldest = int(np.argmax(np.append(np.square(weights[:-1]).sum(1) < 2 / _PILES, True)))
        admitted += float(trials[boldest, 0])
        drawn = np.searchsorted(np.cumsum(weights[boldest])[:-1], (rng.random() + np.arange(_PILES)) / _PILES)
        normal, costs = normal[drawn], costs[drawn]
        for _ in range(_MOVES * (2 if boldest == 0 else 1)):
            centre = normal.mean(0)
            root = np.linalg.cholesky(1.1 * np.cov(normal.T) + 1e-4 * np.eye(dimensions))
            old = (normal - centre) @ np.linalg.inv(root).T
            new = np.sqrt(1 - stride**2) * old + stride * rng.standard_normal(old.shape)
            proposed = centre + new @ root.T
            proposed_costs = cost(proposed)
            gain = admitted * (costs - proposed_costs) + 0.5 * (normal**2 - proposed**2 + new**2 - old**2).sum(1)
            taken = np.log(rng.random(_PILES)) < gain
            normal[taken], costs[taken] = proposed[taken], proposed_costs[taken]
            stride = float(np.clip(stride * np.exp(taken.mean() - 0.3), 0.05, 1))
        if boldest == 0:
            break
    return normal
