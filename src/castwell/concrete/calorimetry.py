"""Fitting a mix's heat of hydration to calorimetry at one temperature or several, or to an insulated sample."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from scipy.integrate import cumulative_trapezoid
from scipy.optimize import least_squares

from castwell.concrete import messages
from castwell.concrete.calorimeter_file import Array, HeatCurve, SampleLog, read_record
from castwell.concrete.kinetics import REFERENCE_C, ageing_rate
from castwell.concrete.mix import Mix
from castwell.core.display import current_system
from castwell.core.result import checking

WETTING_H = 0.75
"""Heat before this is the wetting of the cement, which is over before concrete is placed."""
LEAST_HYDRATED = 0.5
"""Of Qmax, by the end of the record. With less, Qmax is a guess."""
WORST_MISFIT = 0.05
"""Of a record's span. The measured pastes and blends in the verification cases fit within 3 %."""
ONE_PEAK_MISFIT, SECOND_PEAK_GAIN = 0.015, 0.95
"""A second peak is tried where one leaves this misfit, and kept if it leaves no more than this share of it."""
SPREAD_K = 5.0
"""The least range of temperatures from which an activation energy is fitted."""
LEAST_COOLED = 0.2
"""Of a sample's rise, by the end of its record. With less, its heat loss can't be told from a smaller heat."""

_POINTS = 80
_START_K = 4.6  # the most that a sample's fitted start may differ from its first reading
_UNKNOWNS = {  # the least, the first guess and the most
    "q_max_kj_kg": (20, 350, 900),
    "tau_h": (1, 15, 300),
    "beta": (0.15, 1, 5),
    "activation_kj_mol": (10, 38, 90),
    "slow_share": (0.02, 0.4, 0.95),
    "slow_ratio": (1.5, 5, 15),
    "cooling_h": (0.6, 60, 60_000),
}
_CURVE = ("q_max_kj_kg", "tau_h", "beta")


@dataclass(frozen=True)
class MixFit:
    """A fitted mix, the ``fitted`` attributes of it, and the root-mean-square misfit.

    That is in kJ/kg for a calorimeter's heat, and in K for a temperature.
    """

    mix: Mix
    fitted: tuple[str, ...]
    misfit: float
    unit: str
    cooling_h: float | None = None


def heat_errors(mix: Mix, curve: HeatCurve) -> Array:
    """The mix's heat less the measured heat, in kJ/kg, at times that are evenly spaced in their square root.

    Both count from the end of wetting. So spaced, the peak and the long tail weigh alike however the file was logged.
    """
    time = np.linspace(np.sqrt(max(curve.time_h[0], WETTING_H)), np.sqrt(curve.time_h[-1]), _POINTS) ** 2
    bath_c = REFERENCE_C if curve.temperature_c is None else curve.temperature_c
    # Plain floats would give single precision, which is too coarse for the fit's slopes.
    errors = mix.released_kj_kg(time * ageing_rate(np.float64(bath_c), np.float64(mix.activation_kj_mol)))
    errors -= np.interp(time, curve.time_h, curve.heat_kj_kg)
    return errors - errors[0]


def fit_isothermal(curves: Sequence[HeatCurve], mix: Mix, *, activation_known: bool = False) -> MixFit:
    """``mix`` with the one law that fits all the curves, each weighed by its own final heat.

    Parameters
    ----------
    curves
        Of one binder. One with no temperature is taken to be at 20 °C.
    mix
        It gives what is not fitted.
    activation_known
        Keep the mix's activation energy, although the curves span enough temperatures to fit it.
    """
    baths = np.array([REFERENCE_C if each.temperature_c is None else each.temperature_c for each in curves])
    names: tuple[str, ...] = (
        (*_CURVE, "activation_kj_mol") if np.ptp(baths) >= SPREAD_K and not activation_known else _CURVE
    )

    def residual(values: dict[str, float]) -> Array:
        trial = replace(mix, **values)
        return np.concatenate([heat_errors(trial, each) / max(np.ptp(each.heat_kj_kg), 1e-9) for each in curves])

    found, misfit = _fit(names, residual)
    if misfit > ONE_PEAK_MISFIT:
        two_peaks, less = _fit((*names, "slow_share", "slow_ratio"), residual)
        if less < SECOND_PEAK_GAIN * misfit:
            found, misfit = two_peaks, less
    fitted = replace(mix, **found)
    ages = [each.time_h[-1] for each in curves] * ageing_rate(baths, fitted.activation_kj_mol)
    _require_sound(fitted, misfit, ages.max())
    errors = np.concatenate([heat_errors(fitted, each) for each in curves])
    return MixFit(fitted, tuple(found), float(np.sqrt(np.mean(errors**2))), "kJ/kg")


def fit_semi_adiabatic(
    hours: Array, temperature_c: Array, ambient_c: Array | float, mix: Mix, cooling_h: float | None = None
) -> MixFit:
    r"""``mix`` with the curve that fits an insulated sample's temperature.

    .. math:: \rho c\,[T - T_0 + \int (T - T_{ambient}) / t_c \, dt] = C\,[Q(t_e) - Q(t_{e,0})]

    The equivalent age comes from the measured temperature. The cooling time :math:`t_c` of the box with its sample
    is fitted too unless it is given, which needs a record that runs well into the cooling.
    """
    rate = ageing_rate(temperature_c, mix.activation_kj_mol)
    age = hours[0] * rate[0] + cumulative_trapezoid(rate, hours, initial=0)
    excess = cumulative_trapezoid(temperature_c - ambient_c, hours, initial=0)
    rise = temperature_c.max() - temperature_c[0]
    if cooling_h is None and temperature_c.max() - temperature_c[-1] < LEAST_COOLED * rise:
        raise messages.NOT_COOLED()

    def with_curve(values: dict[str, float]) -> Mix:
        return replace(mix, **{name: values[name] for name in _CURVE})

    def residual(values: dict[str, float]) -> Array:
        heat = with_curve(values).released_kj_kg(age) * mix.cement_kg_m3 / 1e3
        errors = heat / mix.capacity_mj_m3k - excess / (cooling_h or values["cooling_h"]) - temperature_c
        start = errors[0] - errors.mean()  # T₀ is fitted too, since the first reading is no better than the rest
        return errors - errors[0] + np.clip(start, -_START_K, _START_K)

    found, misfit = _fit(_CURVE if cooling_h else (*_CURVE, "cooling_h"), residual)
    _require_sound(with_curve(found), misfit / max(rise, 1e-9), age[-1])
    return MixFit(with_curve(found), _CURVE, misfit, "K", cooling_h or found["cooling_h"])


def _fit(names: Sequence[str], residual: Callable[[dict[str, float]], Array]) -> tuple[dict[str, float], float]:
    """Least squares over the logarithms of these unknowns. It gives their values, and the root-mean-square residual."""

    def values(logarithms: Array) -> dict[str, float]:
        return dict(zip(names, np.exp(logarithms).tolist(), strict=True))

    low, first, high = np.log([_UNKNOWNS[name] for name in names]).T
    found = least_squares(lambda x: residual(values(x)), first, bounds=(low, high))
    return values(found.x), float(np.sqrt(np.mean(found.fun**2)))


def _require_sound(mix: Mix, misfit: float, last_age_h: float) -> None:
    inside = all(1.01 * _UNKNOWNS[name][0] < getattr(mix, name) < 0.99 * _UNKNOWNS[name][2] for name in _CURVE)
    if not inside or misfit > WORST_MISFIT:
        raise messages.NO_FIT()
    if (share := float(mix.released_kj_kg(last_age_h)) / mix.q_max_kj_kg) < LEAST_HYDRATED:
        raise messages.TOO_EARLY(share=share)


def fit_mix(
    paths: Path | str | Sequence[Path | str],
    mix: Mix,
    *,
    cement_known: bool = True,
    activation_known: bool = False,
    temperature_c: float | Sequence[float] | None = None,
    cooling_h: float | None = None,
    binder_g: float | None = None,
) -> MixFit:
    """Fit one mix to calorimeters' files of heat or heat flow, or to the temperature of one insulated sample.

    Parameters
    ----------
    paths
        One file, or several of the same binder. A file may hold runs at several temperatures.
    mix
        It gives what is not fitted: the activation energy and, for a sample, its cement content and heat capacity.
    cement_known, activation_known
        Whether the mix's own are real. A known activation energy is not fitted.
    temperature_c
        That of the calorimeter, or of the air round the sample: one for all the files, or one for each.
    cooling_h
        The time constant of the sample in its box. Otherwise it is fitted.
    binder_g
        The binder in a calorimeter's ampoule, for a file that gives the heat of the whole sample.
    """
    files = [Path(path) for path in ([paths] if isinstance(paths, Path | str) else paths)]
    stated = [None] if temperature_c is None else np.atleast_1d(temperature_c).tolist()
    if len(stated) not in (1, len(files)):
        raise messages.TEMPERATURE_COUNT(count=len(files))
    records = [read_record(path, binder_g) for path in files]
    with checking(files[0], current_system()):
        if isinstance(sample := records[0], SampleLog) and len(files) == 1:
            if not cement_known:
                raise messages.NO_CEMENT()
            if (ambient := sample.ambient_c if stated[0] is None else stated[0]) is None:
                raise messages.NO_AMBIENT()
            return fit_semi_adiabatic(sample.time_h, sample.temperature_c, ambient, mix, cooling_h)
        curves = []
        for path, runs, given_c in zip(files, records, stated * len(files), strict=False):
            if isinstance(runs, SampleLog):
                raise messages.ONE_SAMPLE(path)
            curves += runs if given_c is None or len(runs) > 1 else [runs[0]._replace(temperature_c=given_c)]
            if len(files) > 1 and curves[-1].temperature_c is None:
                raise messages.NO_TEMPERATURE(path)
        return fit_isothermal(curves, mix, activation_known=activation_known)
