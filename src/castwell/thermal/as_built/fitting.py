"""Setting up the fit of a whole pile."""

from dataclasses import replace

import numpy as np

from castwell.concrete.mix import Mix
from castwell.core.pile import Pile
from castwell.thermal.as_built.forward import Forward
from castwell.thermal.as_built.inversion import Inversion
from castwell.thermal.as_built.priors import FitPrior, placed_h
from castwell.thermal.as_built.sides import NOISE_K, WireFit
from castwell.thermal.cage import Cage
from castwell.thermal.model.features import KNOTS_H, level_step_m, median
from castwell.thermal.physics.pile import SoilBed
from castwell.thermal.physics.radial import Cylinder
from castwell.thermal.processing.fit import Fit
from castwell.thermal.processing.history import TemperatureHistory
from castwell.thermal.processing.known import Known

_MOST_AGES = 12
_FEWEST_LEVELS, _MOST_NODES = 5, 540  # the most are those of the longest pile and the closest levels in the training
_FIBRE_SPACING_M = 0.26  # sensors that are closer than this are most likely points on a fibre


def prepare(
    pile: Pile, cage: Cage, history: TemperatureHistory, fit: Fit, stated: Mix | None, known: Known
) -> Inversion | None:
    """A fit that has not yet been run. None if too few levels were read, or the pile is too long to fit."""
    if history.probe:
        used = np.flatnonzero((history.hours >= KNOTS_H[0]) & (history.hours <= KNOTS_H[-1]))
        readings, ages = history.hourly_c[..., used].astype(float), history.hours[used]
    else:
        counts = (~np.isnan(history.knots_c)).sum((0, 1))
        used = np.flatnonzero(counts >= counts.max() / 2)
        used = used[np.unique(np.linspace(0, len(used) - 1, _MOST_AGES).round().astype(int))]
        readings, ages = history.knots_c[..., used].astype(float), KNOTS_H[used]
    readings[~history.alive] = np.nan
    fixed = np.isin(history.wires, known.fixed_wires)
    wires = WireFit(cage, readings, history.depth_m, ages, fixed, _noise_k(history))

    step, anchor = level_step_m(history.spacing_m), history.depth_m[len(history.depth_m) // 2]
    nodes = anchor + step * np.arange(np.ceil((0.04 - anchor) / step), np.ceil((pile.length_m - anchor) / step) + 1)
    if wires.counted.any((0, 2)).sum() < _FEWEST_LEVELS or not _FEWEST_LEVELS <= len(nodes) <= _MOST_NODES:
        return None
    central_only = np.any(wires.counted[cage.central], axis=(0, 2))
    on_axis = central_only[np.abs(nodes[:, None] - history.depth_m).argmin(1)] | (cage.layout == "axis")

    mix = replace(stated or Mix(), cement_kg_m3=pile.concrete.cement_kg_m3 or (stated or Mix()).cement_kg_m3)
    measured = [truck.placing_c for truck in known.trucks if truck.placing_c is not None]
    stated_c = 20.0 if pile.concrete.placing_c is None else pile.concrete.placing_c
    placing = float(np.mean(measured or stated_c))
    usual = Cylinder(0.0, mix, SoilBed(), placing, placing - 5)
    start, early = fit.cylinder, placed_h(pile, known, nodes)
    begun = replace(start.mix, delay_h=start.mix.delay_h + np.median(early))  # the cylinder's clock starts at zero
    model = Forward(pile, cage, begun, nodes, ages, early, on_axis)
    prior = FitPrior(model, known, start, usual, history.spacing_m < _FIBRE_SPACING_M)
    return Inversion(model, prior, wires, pile.concrete.volume_m3)


def _noise_k(history: TemperatureHistory) -> float:
    """Differences through time and along the wire remove the concrete's heat, and multiply the noise's size by 7.4."""
    kinks = np.abs(np.diff(np.diff(history.knots_c[..., 4:14], 3, axis=2), 2, axis=1))
    return max(NOISE_K, float(np.nan_to_num(median(kinks.ravel(), 0))) / 7.4) if kinks.size else NOISE_K
