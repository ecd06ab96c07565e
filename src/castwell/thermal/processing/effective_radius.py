"""The effective-radius analysis, which is the usual way to read thermal profiles.

At one time, R = R_mean × T / T_mean with temperatures in °C, where R_mean is the radius that holds the volume placed.
"""

import numpy as np

from castwell.core.pile import Pile
from castwell.thermal.cage import Cage
from castwell.thermal.config import EffectiveRadiusSettings
from castwell.thermal.model.features import median
from castwell.thermal.physics.stack import Array
from castwell.thermal.processing.coverage import lengths_m
from castwell.thermal.processing.fit import Fit, roll_off_m
from castwell.thermal.processing.history import TemperatureHistory
from castwell.thermal.result import EffectiveRadius, optional

EARLIEST_H = 6.0  # before this, the trucks' own temperatures outweigh the heat of the cement
_OF_PEAK_TIME = 0.75  # the usual choice lies between half the time to the peak and the peak
_ENOUGH_READ = 0.8  # of the sensors
_COLDEST_C = 3.0  # nearer to 0 °C, a ratio of temperatures has no meaning
_STEP_REACH_M = 0.4  # this near to a planned step, the temperature belongs to neither diameter


def effective_radius(
    pile: Pile,
    cage: Cage,
    history: TemperatureHistory,
    fit: Fit | None,
    settings: EffectiveRadiusSettings,
    mudline_m: float | None = None,
) -> EffectiveRadius | None:
    """Unless a time is set, the analysis is made at three quarters of the time to the peak, or at the last reading.

    Each planned diameter is its own reference. A casing holds its own volume and no more, so any extra concrete lies
    in the open bore. Lengths in water or air are left out, down to any fitted ``mudline_m``: the method needs soil.
    So is an end that can't be corrected, since nothing says how warm it is beyond it. The fit gives the ground below
    the toe, but not the air above the head, where a cold night would read as a fifth of the radius lost.
    None if the record has nothing at the time set, is too young, or is at 0 °C, where the ratio has no meaning.
    A panel has none.
    """
    if cage.layout == "panel":
        return None
    ring, depth, profile = cage.ring, history.depth_m, pile.profile(history.depth_m)
    read = history.read_share
    usable = np.flatnonzero(read >= _ENOUGH_READ)
    typical = median(history.hourly_c[ring].reshape(-1, len(history.hours))[:, usable], 0)
    wanted = max(_OF_PEAK_TIME * (fit.peak_h if fit else history.hours[usable[typical.argmax()]]), EARLIEST_H)
    if settings.time_h is not None and not history.snapshot:
        wanted, usable = settings.time_h, np.flatnonzero((read > 0) & (np.abs(history.hours - settings.time_h) <= 1))
        if not len(usable):
            return None
    elif history.hours[usable[-1]] < EARLIEST_H:
        return None
    at = usable[np.abs(history.hours[usable] - wanted).argmin()]
    time, measured = history.time_h(at), history.hourly_c[..., at].astype(float)
    around = [pile.profile(depth + shift) for shift in (-_STEP_REACH_M, 0, _STEP_REACH_M)]
    left_out = np.any([near.water | near.air | (near.radius_m != profile.radius_m) for near in around], axis=0)
    if mudline_m is not None:
        left_out |= depth < mudline_m + _STEP_REACH_M
    wires = np.where(left_out, np.nan, measured[ring])
    if np.isnan(wires).all() or (usual := np.nanmedian(wires)) < _COLDEST_C:
        return None

    # The heat lost through an end has reached about as far as it can diffuse, and no further than the radius allows.
    diffused = min(np.sqrt(1e-6 * 3600 * max(24 if time is None else time, 1)), 0.75 * pile.diameter_m / 2)
    ground_c = fit.cylinder.ground_c if fit else None
    for end, distance, fitted_c in ((settings.head, depth, None), (settings.toe, pile.length_m - depth, ground_c)):
        beyond = fitted_c if end.beyond_c is None else end.beyond_c
        if end.apply and beyond is None:
            left_out |= distance < roll_off_m(pile)
            wires[:, left_out] = np.nan
        elif end.apply:
            wires = wires + (usual - beyond) * (0.5 - 0.5 * np.tanh(distance / (end.scale_m or diffused)))

    mean, swing = _mean_and_swing(wires, cage.direction[ring])
    if np.isnan(mean).all():
        return None
    volume = pile.concrete.volume_m3 or pile.design_volume_m3
    per_degree = np.full(len(depth), np.nan)
    widening = _open_bore_widening(pile, volume)
    for radius, cased in {*zip(profile.radius_m[~np.isnan(mean)], profile.casing[~np.isnan(mean)], strict=True)}:
        own = (profile.radius_m == radius) & (profile.casing == cased)
        per_degree[own] = radius * (1 if cased else widening) / np.nanmean(mean[own])
    per_degree = np.where(profile.casing, np.minimum(per_degree, profile.radius_m / np.maximum(mean, 1)), per_degree)
    return EffectiveRadius(
        time_h=time,
        volume_m3=volume,
        volume_given=pile.concrete.volume_m3 is not None,
        mean_c=np.nanmean(mean),
        depth_m=tuple(depth),
        radius_m=optional(per_degree * mean),
        cover_m=optional(np.maximum(per_degree * np.fmin.reduce(wires, 0) - cage.reach_m(pile, depth), 0)),
        offset_m=optional(per_degree * swing),
        left_out_m=lengths_m(left_out, history, pile.length_m),
    )


def _open_bore_widening(pile: Pile, volume_m3: float) -> float:
    """The mean radius of the uncased lengths, as a share of their design radius."""
    cased = sum(
        np.pi / 4 * (part.diameter_m or pile.diameter_m) ** 2 * (part.bottom_m - part.top_m)
        for part in pile.segments
        if part.casing
    )
    return float(np.sqrt(max(volume_m3 - cased, 0) / max(pile.design_volume_m3 - cased, 1e-6)))


def _mean_and_swing(wires: Array, direction: Array) -> tuple[Array, Array]:
    """At each depth, the mean round the ring and the amplitude of the part that goes once round it.

    With opposite wires these are their mean and half their difference. A fit keeps the mean true when one is lost.
    """
    basis = np.column_stack([np.ones(len(direction)), direction.real, direction.imag])
    read = ~np.isnan(wires)
    normal = np.einsum("wd,wi,wj->dij", read, basis, basis) + np.diag([1e-9, 0.02, 0.02])
    parts = np.linalg.solve(normal, (np.nan_to_num(wires).T @ basis)[..., None])[..., 0]
    return np.where(read.any(0), parts[:, 0], np.nan), np.where(read.sum(0) >= 3, np.hypot(*parts[:, 1:].T), np.nan)
