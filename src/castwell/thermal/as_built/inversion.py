r"""The fit of a whole pile to its readings.

Gauss-Newton steps minimise :math:`\sum_z r_z^T C_z^{-1} r_z + (x - \mu)^T P (x - \mu)`. Here r is the mean of a
level's wires less the model's, at a dozen ages; C allows for the sensors' offsets and the wires' places; and P is the
prior's precision. The radius, the ground and the trucks act at different ages, which is what tells them apart. The
volume placed is one more reading.
"""

from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np
from scipy.linalg import cho_solve, lapack, solve_triangular

from castwell.thermal.as_built.forward import (
    COPIED,
    FIRST_WIRE,
    INWARD,
    INWARD_M,
    REACH,
    RING,
    SCALARS,
    SOLVED,
    Design,
    Fields,
    Forward,
    Profiles,
    Scalars,
)
from castwell.thermal.as_built.priors import NEAR_M, ORDINARY, RICH, TOE, FitPrior, Weights, Zone, bulge_m, near_any
from castwell.thermal.as_built.sides import ASTRAY_M, CAGE_M, HEIGHT_M, OFFSET_K, Patterns, Sides, WireFit
from castwell.thermal.physics.stack import Array
from castwell.thermal.processing.history import MOST_ROUNDS

# The model's own errors, as standard deviations.
_WHITE_K, _WHITE_OF_RISE = 0.02, 0.0005  # at each level and age
_AGE_K, _AGE_OF_RISE = 0.05, 0.003  # at each age, all along the pile: no mix follows its formula exactly
_WHITE_HEIGHT_M = 0.004  # times the gradient along the pile, which the slices resolve only so well
_UNREAD_K2 = 1e6  # the variance of a level at an age when most of its sensors gave nothing
_PACE = 0.004  # of the logarithm of tau, from level to level
_TAILS = 6.0  # degrees of freedom of a level's errors
_VOLUME, _FAR_VOLUME_SD = 0.018, 4.0  # of the volume placed; and how far off it must be to get half its weight
_STEPS, _MORE_ROUNDS = 3, 3  # in each round; and the most rounds that are added for a fit that has not settled
_DAMPING, _PROBE_DAMPING = 1.0, 40.0  # over the prior's precision, for a logged pile and for a probe's few ages
_DAMPED = Scalars._fields.index("air_c")  # the scalars before this one
_SUPPOSED = 0.8  # the share of the network's loss that the fit starts from
_LARGEST_RISE = 1.5  # of the cost, in a step that is still taken: the next one usually mends it
_SETTLED = 0.25  # of the cost: the most that one more step would remove
_LARGEST_STEP = np.array([0.06, 0.7, 0.5, 5, 3, 0.2, 0.2, 0.5, 0.3, 5, 0.12, 0.5])  # of each field, in one round


class Inversion:
    """One pile's fit. It is built, and then `run`; more zones may be added and the fit run on.

    Attributes
    ----------
    fields, scalars
        The unknowns: `Fields` as (field, node); and `Scalars`, then each planned step's move, then how low all the
        wires hang, a fibre's blur, and an error for each age. The first ``solved`` scalars go to the solver.
    doubt, trust
        The variance of each ordinary field's steps; and each level's weight, which falls where it fits badly.
    weights, factor
        After a run, the prior as it was revised, and the Cholesky factor of the unknowns' precision.
    """

    profiles: Profiles
    sides: Sides
    weights: Weights
    factor: Array

    def __init__(self, model: Forward, prior: FitPrior, wires: WireFit, volume_m3: float | None) -> None:
        self.model, self.prior, self.wires, self.volume_m3 = model, prior, wires, volume_m3
        self.zones: list[Zone] = []
        self.fields, self.scalars = prior.mean.copy(), prior.start.copy()
        self.solved = SCALARS + len(model.steps_m)
        self.doubt: Array = prior.vague()
        self.trust = np.ones(len(model.nodes_m))
        self.nearest = np.abs(wires.depth_m[:, None] - model.nodes_m).argmin(1)
        self.gather = 1.0 * (self.nearest == np.arange(len(model.nodes_m))[:, None])
        self.counts = self.gather @ wires.counted.sum(0)
        self.begun = False
        self.damping = self.least_damping = _PROBE_DAMPING if len(model.ages_h) <= MOST_ROUNDS else _DAMPING
        self.means_c = self._level_means(np.where(wires.counted, wires.readings_c, 0))

    def _level_means(self, values: Array) -> Array:
        return self.gather @ (np.nan_to_num(values) * self.wires.counted).sum(0) / np.maximum(self.counts, 1)

    @property
    def hang_m(self) -> float:
        """How far below their stated depths all the wires hang."""
        return float(self.scalars[self.solved])

    def suppose(self, zone: Zone, loss: float) -> None:
        """Start from a loss that is spread round the pile, as a share of the section. The next `run` needs its zone."""
        along, share = self.along, zone.share(self.model.nodes_m)
        if zone.kind == "neck":
            along.neck_m[:] -= share * self.design.radius_m * (1 - (1 - _SUPPOSED * loss) ** (1 / self.model.power))
        elif zone.kind != "inclusion":
            along.weak[:] -= share * _SUPPOSED * loss

    def suppose_long(self, zone: Zone) -> None:
        """Start again with the usual overbreak, so that what a long zone lacks becomes a neck or weak concrete."""
        along, usual, near = self.along, self.prior.mean[0].min(), zone.near(self.model.nodes_m)
        bore = along.radius_m - max(np.quantile(along.radius_m, 0.8) - usual, 0)
        narrower = np.minimum(bore - usual, 0) * near
        if zone.kind == "neck":
            along.neck_m[:] += narrower
        else:
            richer = np.quantile(along.cement, RICH)
            along.weak[:] += np.minimum(along.cement - richer, 0) * near + narrower / self.design.radius_m
            along.cement[near] = richer
        along.radius_m[:] = np.maximum(bore, np.where(near, usual, 0))
        self.begun, self.doubt = False, self.prior.vague()

    def suppose_warmed(self) -> None:
        """Start the bore, the ground and the trucks again, and let the ground's temperature change with depth."""
        self.fields[:ORDINARY] = self.prior.mean[:ORDINARY]
        self.prior.warmed, self.begun, self.doubt = True, False, self.prior.vague()

    def run(self, zones: Sequence[Zone], rounds: int) -> None:
        """In each round: find the derivatives anew, fit the wires, and step. A fit that has not settled goes on."""
        self.zones = list(zones)
        self.fields = self.fields * (self.prior.weights(self.fields, self.scalars, zones, self.doubt).level > 0)
        self.profiles = self.model.profiles(self.fields, self.scalars[: self.solved])
        for number in range(rounds + _MORE_ROUNDS):
            last = number >= rounds - 1
            count = SOLVED if last or self.prior.warmed else ORDINARY + bool(zones)  # a zone needs the core's too
            self.derivatives = self.model.derivatives(self.fields, self.scalars[: self.solved], count)
            if self.begun:
                self._fit_wires(2)
            self._whiten()
            gains = [self._step() for _ in range(_STEPS)]
            self.begun = True
            if last and gains[-1] < _SETTLED:
                break
        self._fit_wires(1)
        self.weights = self._weights()
        self.factor, _ = self._posterior(self.weights, *self._normal_equations(self.trust))

    def scores(self, weights: Weights, shapes: Array, fields: Sequence[str]) -> tuple[Array, Array]:
        """The score test of some losses that the prior ``weights`` leave no room for.

        Each of ``shapes`` (shape, node) is taken from each of the named fields. Any zone that ``weights`` lacks is
        first taken out of the fit. The result is how many standard deviations each loss stands clear of all that the
        prior allows, and its likeliest size, both as (field, shape).
        """
        information, pull = self._normal_equations(self.trust)
        starts, free = (np.arange(shapes.shape[1]) + REACH) * SOLVED, weights.level > 0
        for row in np.flatnonzero((self.fields * ~free).any(1)):
            pull += information[:, starts + COPIED[row]] @ (self.fields[row] * ~free[row])
        factor, rest = self._posterior(weights, information, pull)
        (places, factors), rest = self._columns(free), solve_triangular(factor, rest, lower=True, check_finite=False)
        told, known = [], []
        for name in fields:
            own = starts + COPIED[Fields._fields.index(name)]
            cross = information[:, own] @ shapes.T
            shared = solve_triangular(factor, factors[:, None] * cross[places], lower=True, check_finite=False)
            told.append(rest @ shared - shapes @ pull[own])
            known.append((shapes.T * cross[own]).sum(0) - (shared**2).sum(0))
        precision = np.maximum(known, 1e-9)
        return told / np.sqrt(precision), told / precision

    def spread(self, slopes: Array, scalar_slopes: Array | None = None) -> Array:
        """At each node, the standard deviation of a sum of its fields times ``slopes`` (field, node).

        ``scalar_slopes`` (node, scalar) adds the scalars.
        """
        free = self.weights.level > 0
        field, node = np.nonzero(free)
        rows = np.zeros((len(self.factor), free.shape[1]))
        rows[np.arange(len(node)), node] = slopes[field, node]
        if scalar_slopes is not None:
            rows[len(node) :] = scalar_slopes.T
        return np.linalg.norm(solve_triangular(self.factor, rows, lower=True, check_finite=False), axis=0)

    @property
    def state(self) -> tuple[Array, Array, Array, bool]:
        """What a trial may change, for going back to after it. A `run` must follow."""
        return self.fields.copy(), self.scalars, self.doubt, self.prior.warmed

    @state.setter
    def state(self, state: tuple[Array, Array, Array, bool]) -> None:
        self.fields, self.scalars, self.doubt, self.prior.warmed = state

    @property
    def along(self) -> Fields:
        """The rows of ``fields`` by name. They are views, so writing to one changes the fit."""
        return Fields(*self.fields)

    @property
    def whole(self) -> Scalars:
        return Scalars(*self.scalars[:SCALARS])

    @property
    def moved_m(self) -> Array:
        """How far below its stated depth each planned step lies."""
        return self.scalars[SCALARS : self.solved]

    @property
    def scalar_sd(self) -> Array:
        count = len(self.scalars)
        return np.linalg.norm(np.linalg.inv(np.tril(self.factor[-count:, -count:])), axis=0)

    def within(self, zones: Iterable[Zone], margin_m: float = NEAR_M) -> Array:
        """Which nodes lie in or near any of these zones."""
        return near_any(zones, self.model.nodes_m, margin_m)

    @property
    def rise_k(self) -> float:
        """How far the warmest age lies above the placing temperature or the coolest age, at the usual level."""
        usual = np.median(self.model.at_nodes(self.profiles), 0)
        return float(usual.max() - min(usual.min(), self.whole.placing_c))

    def _patterns(self, profiles: Profiles) -> Patterns:
        depth, ages_h = self.wires.depth_m, self.model.ages_h
        ring = profiles.at(depth, RING)
        outward = (ring - profiles.at(depth, INWARD)) / INWARD_M
        warming = np.gradient(ring, ages_h, axis=1) if len(ages_h) > MOST_ROUNDS else 0 * ring
        fields = Fields(*(each[self.nearest] for each in self.derivatives.uniform))
        return Patterns(outward, warming, ring - self.whole.ground_c, fields)

    def _fit_wires(self, rounds: int) -> None:
        """Fit each wire, and then take what runs its whole length out of the levels' means."""
        model, wires = self.model, self.wires
        solved = (
            model.wires(self.fields, self.scalars[: self.solved])
            if model.cage.layout == "panel"
            else model.each_wire(self.profiles)
        )
        bulge = np.maximum(bulge_m(self.along.radius_m) - 0.005, 0)[self.nearest]
        patterns = self._patterns(solved)
        self.sides = sides = wires.update(solved, self.hang_m, patterns, bulge, self.zones, rounds)
        plain = solved.at(wires.depth_m + self.hang_m, FIRST_WIRE + np.arange(len(wires.read))[:, None])
        left = wires.readings_c - plain - sides.moved_k - sides.late_k - sides.lasting_k
        left -= sides.path_m[..., None] * patterns.outward
        self.means_c = model.at_nodes(self.profiles, self.hang_m) + self._level_means(left)

    def _whiten(self) -> None:
        """Set the levels' covariances, and the normal equations of each level."""
        model, counts = self.model, self.counts
        plain = model.at_nodes(self.profiles)
        above, below = (model.at_nodes(self.profiles, shift) for shift in (-0.1, 0.1))
        slope, bend = (below - above) / 0.2, (above + below - 2 * plain) / 0.02
        outward = (plain - model.at_nodes(self.profiles, inward=True)) / INWARD_M
        rise = self.rise_k
        sensors = np.maximum(counts.max(1), 1)[:, None]
        missing = 1 - np.minimum(sensors / np.median(sensors[counts.any(1)]), 1)
        astray = np.hypot(ASTRAY_M / np.sqrt(sensors), CAGE_M * missing)
        patterns = [
            OFFSET_K / np.sqrt(sensors) + 0 * plain,
            astray * outward,
            HEIGHT_M * slope,
            _PACE * self.derivatives.whole[..., Scalars._fields.index("tau")],
        ]
        factors = np.stack(patterns, -1)
        white = (
            self.wires.noise_k**2 / np.maximum(counts, 1)
            + (_WHITE_K + _WHITE_OF_RISE * rise) ** 2
            + (_WHITE_HEIGHT_M * slope) ** 2
        )
        white = np.where(counts > sensors / 2, white, _UNREAD_K2)
        covariance = factors @ factors.swapaxes(1, 2) + white[..., None] * np.eye(white.shape[1])
        self.read = white < _UNREAD_K2
        self.whitening = np.linalg.inv(np.linalg.cholesky(covariance))
        by_age = (_AGE_K + _AGE_OF_RISE * rise) * np.eye(white.shape[1]) * np.ones((len(plain), 1, 1))
        self.linear = np.concatenate([bend[..., None], by_age], 2)
        band = self.derivatives.band.reshape(*plain.shape, -1)
        self.rows = self.whitening @ np.concatenate([band, self.derivatives.whole, slope[..., None], self.linear], 2)
        self.blocks = self.rows.swapaxes(1, 2) @ self.rows

    def residual_k(self, profiles: Profiles | None = None, scalars: Array | None = None) -> Array:
        """The levels' means less the model's, as (node, age)."""
        scalars = self.scalars if scalars is None else scalars
        model = self.model.at_nodes(profiles or self.profiles, scalars[self.solved])
        return (self.means_c - model - self.linear @ scalars[self.solved + 1 :]) * self.read

    def _whitened(self, profiles: Profiles | None = None, scalars: Array | None = None) -> Array:
        return np.einsum("nab,nb->na", self.whitening, self.residual_k(profiles, scalars))

    def radius_m(self, fields: Array | None = None) -> Array:
        """The bore's radius at each node, less any neck."""
        along, design = self.along if fields is None else Fields(*fields), self.design
        return design.radius_m + along.radius_m * (1 - design.cased) + along.neck_m

    @property
    def design(self) -> Design:
        return self.model.design(self.model.nodes_m, self.model.step_m, self.moved_m)

    @cached_property
    def lengths_m(self) -> Array:
        """Of the pile, about each node."""
        nodes = self.model.nodes_m
        return np.diff(
            [0, *np.minimum((nodes[1:] + nodes[:-1]) / 2, self.model.pile.length_m), self.model.pile.length_m]
        )

    def _volume(self, fields: Array) -> tuple[float, Array]:
        """The volume placed less the model's, and its derivative by each node's radius, over its uncertainty."""
        if self.volume_m3 is None:
            return 0.0, np.zeros(fields.shape[1])
        radius = np.maximum(self.radius_m(fields), 0.01)
        area = self.model.area_m2(radius)
        slope = self.model.power * area / radius
        spread = _VOLUME * self.volume_m3
        return (self.volume_m3 - area @ self.lengths_m) / spread, slope * self.lengths_m / spread

    def _normal_equations(self, trust: Array) -> tuple[Array, Array]:
        """The readings' information and pull, on every solved field at every node and then on the scalars."""
        count, width = len(trust), (2 * REACH + 1) * SOLVED
        size = (count + 2 * REACH) * SOLVED
        information = np.zeros((size + len(self.scalars),) * 2)
        pull = np.zeros(len(information))
        pulls = np.einsum("nak,na->nk", self.rows, self._whitened() * trust[:, None])
        for node in np.flatnonzero(self.read.any(1)):
            own, block = slice(node * SOLVED, node * SOLVED + width), self.blocks[node, :width] * trust[node]
            information[own, own] += block[:, :width]
            information[own, size:] += block[:, width:]
            pull[own] += pulls[node, :width]
        information[size:, :size] = information[:size, size:].T
        information[size:, size:] = np.tensordot(trust, self.blocks[:, width:, width:], 1)
        pull[size:] = pulls[:, width:].sum(0)
        short, slope = self._volume(self.fields)
        radii, weight = (np.arange(count) + REACH) * SOLVED, self._volume_weight
        information[np.ix_(radii, radii)] += weight * np.outer(slope, slope)
        pull[radii] += weight * short * slope
        return information, pull

    @property
    def _volume_weight(self) -> float:
        """Tickets count what was spilt and what went back, so a volume far from the fit's is given little weight."""
        return 1 / (1 + (self._volume(self.fields)[0] / _FAR_VOLUME_SD) ** 4)

    def _columns(self, free: Array) -> tuple[Array, Array]:
        """For the unknowns, field by field and then the scalars: their places in `_normal_equations`, and factors."""
        field, node = np.nonzero(free)
        size = (free.shape[1] + 2 * REACH) * SOLVED
        places = np.append((node + REACH) * SOLVED + COPIED[field], size + np.arange(len(self.scalars)))
        return places, np.append(np.where(field == 0, 1 - self.design.cased[node], 1), np.ones(len(self.scalars)))

    def _posterior(
        self, weights: Weights, information: Array, pull: Array, damping: Array | float = 0.0
    ) -> tuple[Array, Array]:
        """The Cholesky factor of the unknowns' precision, and the pull on them with the prior's."""
        free = weights.level > 0
        places, factors = self._columns(free)
        precision = information[places][:, places]
        radii = free.shape[1]
        precision[:radii] *= factors[:radii, None]
        precision[:, :radii] *= factors[:radii]
        precision[:radii, :radii] -= np.outer(weights.common, weights.common)
        after, before = np.pad(weights.steps, ((0, 0), (0, 1))), np.pad(weights.steps, ((0, 0), (1, 0)))
        own = np.arange(len(places))
        precision[own, own] += np.append((weights.level + before + after)[free], weights.scalars + damping)
        linked = own[: free.sum() - 1]
        precision[linked + 1, linked] -= after[free][:-1]
        precision[linked, linked + 1] -= after[free][:-1]
        tension = np.pad(weights.steps * np.diff(self.fields - self.prior.mean), ((0, 0), (1, 1)))
        back = weights.level * (self.fields - weights.centre) - np.diff(tension)
        back = np.append(back[free], weights.scalars * (self.scalars - self.prior.scalar_mean))
        return lapack.dpotrf(precision.T, lower=True, overwrite_a=True)[0], factors * pull[places] - back

    def _cost(self, weights: Weights, fields: Array, scalars: Array, profiles: Profiles) -> float:
        prior = (weights.level * (fields - weights.centre) ** 2).sum()
        prior += (weights.steps * np.diff(fields - self.prior.mean) ** 2).sum()
        prior += weights.scalars @ (scalars - self.prior.scalar_mean) ** 2
        prior += self._volume_weight * self._volume(fields)[0] ** 2
        return prior + self.trust @ (self._whitened(profiles, scalars) ** 2).sum(1)

    def _weights(self) -> Weights:
        """The prior's weights; and the levels' ``trust``, which is revised with them."""
        squares, ages = (self._whitened() ** 2).sum(1), self.read.sum(1)
        self.trust, fields = np.minimum((_TAILS + ages) / (_TAILS + squares), 1), self.fields
        if not self.begun:  # far from the answer, the levels that fit worst have the most to tell
            self.trust = np.full_like(squares, np.median(self.trust[ages > 0]))
            fields = np.vstack([self.fields[:1], self.prior.mean[1:]])
        return self.prior.weights(fields, self.scalars, self.zones, self.doubt)

    def _step(self) -> float:
        """One step of Gauss-Newton. It gives the share of the cost that the step was expected to remove.

        The mix's unknowns make up for one another, but only to first order, so their steps are damped.
        """
        weights = self._weights()
        damping = self.damping * (np.arange(len(self.scalars)) < _DAMPED) / self.prior.scalar_sd**2
        factor, pull = self._posterior(weights, *self._normal_equations(self.trust), damping)
        change, free = cho_solve((factor, True), pull, check_finite=False), weights.level > 0
        fields = np.zeros_like(self.fields)
        fields[free], scalars = change[: free.sum()], change[free.sum() :]
        sizes = np.append(np.abs(fields).max(1) / _LARGEST_STEP, (np.abs(scalars) / self.prior.scalar_sd)[:TOE] / 2)
        cost = self._cost(weights, self.fields, self.scalars, self.profiles)
        for part in np.array([1, 0.4, 0.12]) / max(sizes.max(), 1):
            trial = self.fields + part * fields, self.scalars + part * scalars
            profiles = self.model.profiles(trial[0], trial[1][: self.solved])
            rise = self._cost(weights, *trial, profiles) / cost
            self.damping = 4 * self.damping if rise > 1 else max(self.damping / 2, self.least_damping)
            if rise < _LARGEST_RISE:
                (self.fields, self.scalars), self.profiles = trial, profiles
                break
        if self.begun:
            roots = lapack.dtrtri(factor, lower=True, overwrite_c=True)[0].T[: ORDINARY * fields.shape[1]]
            steps = np.diff(roots.reshape(ORDINARY, fields.shape[1], -1), axis=1)
            self.doubt = np.einsum("fnk,fnk->fn", steps, steps)
        return float(pull @ change / cost)
