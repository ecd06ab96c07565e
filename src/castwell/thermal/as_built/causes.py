"""Questions put to a fitted pile: does it need a defect here, is one missing, and what is left unexplained?"""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from castwell.thermal.as_built.forward import Fields
from castwell.thermal.as_built.inversion import Inversion
from castwell.thermal.as_built.priors import RICH, TOE, Zone, near_any
from castwell.thermal.io.record import runs
from castwell.thermal.physics.slices import CORE
from castwell.thermal.physics.stack import Array

Cause = Literal["ground", "truck", "bore", "wire", "cage", "boulder"]
"""The ordinary reasons for a cool spot."""

_LONG_M = (1.8, 3.0, 5.0, 8.0, 13.0, 20.0)  # the heights at which a long loss is looked for
_WORTH_TRYING_SD, _WORTH_TRYING_LOSS, _WORTH_TRYING_LEAN = 3.5, 0.06, 0.12
_LONGEST_NECK = 0.8  # of the length that was read: the rest is needed to compare it with
_SHORTEST_LEAN_M = 1.0  # a shorter weak length makes a dip, which the network sees
_STILL_WORTH_SD = 2.0  # once the ground and the trucks have been let loose
_PRESSED_M = 0.008  # a neck leaves a bore of 1 m with no more overbreak than this
_MOSTLY_NEW = 0.35  # the largest share of a long loss that may lie in a casing or in the zones that the fit has
_AQUIFER_M = 3.0  # flowing groundwater is tried in the place of a zone that is this tall
_WARMED_K, _WARMED_SD = (
    2.0,
    3.0,
)  # the least change of the ground's temperature that is believed, and how clear it must be
_FLANK_M = 1.2  # a cool spot is measured against this length above and below it
_UNEXPLAINED_K, _UNEXPLAINED_OF_RISE = 0.3, 0.025  # rms through time; sound simulated piles stay under their sum
_WEATHER_M = 0.9  # to this depth, a day's sun or rain can outweigh the model's smooth air
_EXPOSED_FACTOR = 3  # on the misfit that is allowed there, and in water or air
_SHORTEST_UNEXPLAINED_M = 0.2  # from the first level to the last, so that one bad sensor is not enough
_THINNEST_TOE_M, _THICKEST_TOE_M = 0.2, 1.2  # less is within a sounding's error; more is no assessment of the base
_TOE_SD, _TOE_MODEL_M = 3.0, 0.03  # how clearly the toe must end short, and the model's own error there
_NINE_IN_TEN = 1.28  # standard deviations


def need(fit: Inversion, zone: Zone, boulder: bool = False) -> float:
    """By how many standard deviations a zone is cooler than all the ordinary causes together can make it.

    The ground and the trucks may change at any level near the zone, the bore may widen, each wire may slip and the
    cage may wander. Groundwater may flow past a long zone. With ``boulder``, each wire may also have its own ground.
    """
    nodes, others = fit.model.nodes_m, [each for each in fit.zones if each != zone]
    if zone.height_m >= _AQUIFER_M:
        others.append(zone._replace(kind="seepage"))
    opened = zone.near(nodes[1:] - fit.model.step_m / 2, 0.5)
    weights = fit.prior.weights(fit.fields, fit.scalars, others, fit.doubt, opened)
    shapes = np.array([zone.share(nodes), _rounded(zone, nodes)])
    clear, _ = fit.scores(weights, shapes, ("neck_m", "weak", "core"))
    return max(float(clear.max()), fit.wires.evidence(zone, boulder))


def _rounded(zone: Zone, nodes_m: Array) -> Array:
    middle, half = (zone.top_m + zone.bottom_m) / 2, (zone.bottom_m - zone.top_m) / 2 + 0.2
    return np.maximum(1 - ((nodes_m - middle) / half) ** 2, 0)


def lost_share(fit: Inversion) -> Array:
    """At each node, the share of the design section's cement that is missing. A truck's own leanness is left out."""
    area = (fit.radius_m() / fit.design.radius_m) ** fit.model.power
    return 1 - np.minimum(area, 1) * cement_left(fit).clip(0)


def cement_left(fit: Inversion) -> Array:
    """The share of the bore's cement that the defects leave."""
    return 1 + fit.along.weak + CORE**fit.model.power * fit.along.core


def lean_length(fit: Inversion) -> Zone | None:
    """The longest run of trucks that are leaner than the rest, and that give far less heat.

    The fit may have put some of the difference down to a wider bore elsewhere, so that counts too.
    """
    nodes, cement, read = fit.model.nodes_m, 1 + fit.along.cement, fit.read.any(1)
    heat = cement * (1 + fit.along.radius_m * (1 - fit.design.cased) / fit.design.radius_m)
    lean, cool = (1 - each / np.quantile(each[read], RICH) for each in (cement, heat))
    worst = np.maximum(lean, cool)
    found = [nodes[run] for run in runs(lean > _WORTH_TRYING_LEAN / 2) if np.median(worst[run]) > _WORTH_TRYING_LEAN]
    longest = max(found, key=len, default=nodes[:1])
    return Zone("weak_concrete", float(longest[0]), float(longest[-1])) if np.ptp(longest) > _SHORTEST_LEAN_M else None


def narrow_length(fit: Inversion) -> Zone | None:
    """The likeliest long neck, among the lengths where the bore has been pressed down to its design.

    The search uses the prior as it was before the fit bent it, since a jump of ground could hide the loss.
    """
    nodes, read = fit.model.nodes_m, fit.model.nodes_m[fit.read.any(1)]
    first, last = read[0] - 0.15, min(read[-1] + 0.15, fit.model.pile.length_m)
    zones = [
        Zone("neck", top, top + height)
        for height in _LONG_M
        if height < _LONGEST_NECK * (last - first)
        for top in np.linspace(first, last - height, int(6 * (last - first) / height)).tolist()
    ]
    shapes = np.reshape([[zone.share(nodes), _rounded(zone, nodes)] for zone in zones], (-1, len(nodes)))
    means = shapes / shapes.sum(1, keepdims=True)
    taken = sum((zone.share(nodes) for zone in fit.zones), fit.design.cased)
    tried = np.flatnonzero((means @ taken < _MOSTLY_NEW) & (means @ fit.along.radius_m < _PRESSED_M * fit.prior.size))
    if not len(tried):
        return None
    weights = fit.prior.unadapted(fit.fields, fit.scalars, fit.zones)
    (clear,), (size,) = fit.scores(weights, shapes[tried], ["neck_m"])
    clear[(size - np.median(weights.centre[0])) * fit.model.power < _WORTH_TRYING_LOSS * fit.design.radius_m.mean()] = 0
    if clear.max() < _WORTH_TRYING_SD:
        return None
    _, top, bottom = zones[tried[clear.argmax()] // 2]
    margin = 0.1 * (bottom - top)
    zone = Zone("neck", max(top - margin, 0), min(bottom + margin, float(nodes[-1])))
    return zone if need(fit, zone) > _STILL_WORTH_SD else None


def warmed_lengths(fit: Inversion) -> list[tuple[Zone, float]]:
    """Where the ground was plainly warmer or cooler than the rest before the pour, and by how many kelvin at most."""
    if not fit.prior.warmed:
        return []
    nodes, change = fit.model.nodes_m, fit.along.ground_k - np.median(fit.along.ground_k)
    slopes = np.zeros_like(fit.fields)
    Fields(*slopes).ground_k[:] = 1
    plain = np.abs(change) > np.maximum(_WARMED_K, _WARMED_SD * fit.spread(slopes))
    return [
        (Zone("ground", nodes[run][0], nodes[run][-1]), float(max(change[run], key=abs)))
        for run in runs(np.abs(change) > _WARMED_K / 2)
        if plain[run].any()
    ]


def cause(fit: Inversion, zone: Zone) -> Cause:
    """The ordinary cause that does most to make a zone cooler than the lengths beside it."""

    def dip(effect_k: Array, depth_m: Array) -> float:
        inside = zone.near(depth_m, 0.2)
        beside = zone.near(depth_m, _FLANK_M) & ~inside
        if not (inside.any() and beside.any()):
            return 0.0
        return float((effect_k[..., beside, :].mean((-2, -1)) - effect_k[..., inside, :].mean((-2, -1))).max())

    nodes, depth, sides = fit.model.nodes_m, fit.wires.depth_m, fit.sides
    each = Fields(*(values[:, None] * slope for values, slope in zip(fit.fields, fit.derivatives.uniform, strict=True)))
    dips: dict[Cause, float] = {
        "ground": dip(each.soil_k + each.soil_c, nodes),
        "truck": dip(each.placing_k + each.delay_h + each.cement + each.pace, nodes),
        "bore": dip(each.radius_m * (1 - fit.design.cased)[:, None], nodes),
        "wire": dip(sides.moved_k, depth),
        "cage": dip(sides.local_k, depth),
    }
    return max(dips, key=lambda name: dips[name])


class Unexplained(NamedTuple):
    """A length whose readings lie ``misfit_k`` rms from the fitted pile's, on the worst wire."""

    top_m: float
    bottom_m: float
    misfit_k: float


def unexplained(fit: Inversion, named: Sequence[Zone]) -> list[Unexplained]:
    """The lengths, apart from the ``named`` ones, where two or more levels together fit badly."""
    depth, wires = fit.wires.depth_m, fit.wires
    gap = fit.sides.left_k + fit.residual_k()[fit.nearest]
    worst = np.sqrt(np.nansum(gap**2, 2) / np.maximum(wires.read.sum(2), 1)).max(0)
    exposed = (depth < _WEATHER_M) | (fit.design.exposed > 0.05)[fit.nearest]
    poor = worst > (_UNEXPLAINED_K + _UNEXPLAINED_OF_RISE * fit.rise_k) * np.where(exposed, _EXPOSED_FACTOR, 1)
    poor &= ~near_any(named, depth, _FLANK_M)
    long_enough = (run for run in runs(poor) if np.ptp(depth[run]) > _SHORTEST_UNEXPLAINED_M)
    return [Unexplained(depth[run][0], depth[run][-1], worst[run].max()) for run in long_enough]


class FittedToe(NamedTuple):
    """How far above the stated toe the concrete ends, by the readings alone, and the uncertainty of that."""

    short_m: float
    sd_m: float

    @property
    def allowed_m(self) -> float:
        return max(_THINNEST_TOE_M, _TOE_SD * self.sd_m)

    @property
    def thinnest_m(self) -> float | None:
        """The thinnest soft toe that passes `allowed_m` nine times in ten. None if the base is out of sight."""
        thinnest = self.allowed_m + _NINE_IN_TEN * self.sd_m
        return thinnest if thinnest < _THICKEST_TOE_M else None


def toe(fit: Inversion) -> FittedToe:
    """The fit's toe, with the prior's pull taken out."""
    variance = fit.scalar_sd[TOE] ** 2
    told = max(1 - variance * fit.weights.scalars[TOE], 1e-6)  # the readings' share of the precision
    return FittedToe(float(-fit.whole.toe_m / told), float(np.hypot(np.sqrt(variance / told), _TOE_MODEL_M)))
