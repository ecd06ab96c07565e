"""Fitting Qmax, τ and β to an isothermal calorimetry curve or a semi-adiabatic record."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.integrate import cumulative_trapezoid
from scipy.optimize import least_squares

from castwell.concrete.kinetics import REFERENCE_C, ageing_rate
from castwell.concrete.mix import Mix
from castwell.core.errors import InputError
from castwell.core.tables import Column, Table, read_table

Array = NDArray[np.float64]

_COLUMNS = [
    Column("time", "number", ("elapsed time", "age", "hydration time", "t"), "h"),
    Column("flow", "number", ("(?:normali[sz]ed |specific )?heat flow", "power", "heat rate"), "W/kg", required=False),
    Column("heat", "number", ("(?:normali[sz]ed |cumulative |total )heat", "energy", "q"), "kJ/kg", required=False),
    Column("ambient", "number", ("(?:ambient|air|room)(?: temp(?:erature)?)?",), "degC", required=False),
    Column("temperature", "number", ("(?:concrete |sample |core )?temp(?:erature)?",), "degC", required=False),
]
_FEWEST_ROWS = 8
_LEAST_HYDRATED = 0.5  # of Qmax, by the end of the record; with less, Qmax is a guess


@dataclass(frozen=True)
class MixFit:
    """A fitted mix, and the root-mean-square misfit: in kJ/kg for a calorimeter's heat, in K for a temperature."""

    mix: Mix
    misfit: float
    unit: str
    cooling_h: float | None = None


def fit_isothermal(hours: Array, heat_kj_kg: Array, mix: Mix, temperature_c: float = REFERENCE_C) -> MixFit:
    """``mix`` with the curve that fits the heat released at one temperature, by unweighted least squares."""
    age = hours * ageing_rate(temperature_c, mix.activation_kj_mol)
    fitted, _, misfit = _fit(mix, age[-1], lambda trial, _: trial.released_kj_kg(age) - heat_kj_kg, np.ptp(heat_kj_kg))
    return MixFit(fitted, misfit, "kJ/kg")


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
    if cooling_h is None and temperature_c.max() - temperature_c[-1] < 0.2 * rise:
        raise InputError("the sample has hardly begun to cool, so its heat loss is unknown. Give its cooling time.")

    def residual(trial: Mix, extra: Array) -> Array:
        heat = trial.released_kj_kg(age) * trial.cement_kg_m3 / 1e3
        lost = excess / (cooling_h or 60 * np.exp(extra[0]))
        return temperature_c[0] + extra[1] + (heat - heat[0]) / trial.capacity_mj_m3k - lost - temperature_c

    fitted, extra, misfit = _fit(mix, age[-1], residual, rise)
    return MixFit(fitted, misfit, "K", cooling_h or 60 * float(np.exp(extra[0])))


def _fit(mix: Mix, last_age_h: float, residual: Callable[[Mix, Array], Array], span: float) -> tuple[Mix, Array, float]:
    """Least squares over the logarithms of Qmax, τ and β, and two more unknowns that ``residual`` may use."""

    def trial(x: Array) -> Mix:
        q_max, tau, beta = np.exp(x[:3]).tolist()
        return replace(mix, q_max_kj_kg=q_max, tau_h=tau, beta=beta)

    low, high = np.log([[20, 1, 0.15, 0.01, 0.01], [900.0, 300, 5, 1000, 100]])
    found = least_squares(lambda x: residual(trial(x), x[3:]), np.log([350, 15, 1, 1, 1]), bounds=(low, high))
    fitted, misfit = trial(found.x), float(np.sqrt(np.mean(found.fun**2)))
    at_a_bound = (np.minimum(found.x - low, high - found.x)[:3] < 0.01).any()
    if at_a_bound or misfit > 0.05 * span:
        raise InputError("no hydration curve fits this record. Check its units, and that heat is per mass of binder.")
    if (share := float(fitted.released_kj_kg(last_age_h)) / fitted.q_max_kj_kg) < _LEAST_HYDRATED:
        raise InputError(f"the record ends with only {100 * share:.0f} % of the heat out, too early to tell Qmax.")
    return fitted, found.x[3:], misfit


def fit_mix(
    path: Path | str,
    mix: Mix,
    *,
    cement_known: bool = True,
    temperature_c: float | None = None,
    cooling_h: float | None = None,
) -> MixFit:
    """Fit a table of hours since mixing, with a calorimeter's heat or heat flow, or a sample's temperature.

    ``temperature_c`` is the calorimeter's, or that of the air round the sample, where the table doesn't give it.
    ``mix`` gives the activation energy and, for a sample, its cement content and heat capacity.
    """
    table = read_table(path, _COLUMNS)
    kind = next((key for key in ("heat", "flow", "temperature") if key in table.numbers), None)
    if kind is None:
        raise InputError("the table needs a column heat_J_per_g, heat_flow_mW_per_g or temperature_c.", path)
    rows = _usable_rows(table, kind)
    hours, values = table.numbers["time"][rows], table.numbers[kind][rows]
    around = table.numbers.get(
        "ambient" if kind == "temperature" else "temperature", np.full(len(table.lines), np.nan)
    )[rows]
    known = ~np.isnan(around)
    try:
        if kind != "temperature":
            heat = values if kind == "heat" else 3.6 * cumulative_trapezoid(values, hours, initial=0)
            if temperature_c is None:
                temperature_c = float(np.median(around[known])) if known.any() else REFERENCE_C
            return fit_isothermal(hours, heat, mix, temperature_c)
        if not cement_known:
            raise InputError("a record of temperature needs the sample's cement content.")
        if temperature_c is None and not known.any():
            raise InputError("a record of temperature needs that of the air: a column ambient_c, or one value.")
        ambient = np.interp(hours, hours[known], around[known]) if temperature_c is None else temperature_c
        return fit_semi_adiabatic(hours, values, ambient, mix, cooling_h)
    except InputError as error:
        raise InputError(str(error), path) from error


def _usable_rows(table: Table, kind: str) -> NDArray[np.intp]:
    """The rows with a value, from the time of mixing on, in order of time."""
    hours, has_value = table.numbers["time"], ~np.isnan(table.numbers[kind])
    if (untimed := has_value & np.isnan(hours)).any():
        raise InputError("a value has no time.", *table.at(int(untimed.argmax())))
    rows = np.flatnonzero(has_value & (hours >= 0))
    if len(np.unique(hours[rows])) < _FEWEST_ROWS:
        raise InputError(f"a fit needs readings at {_FEWEST_ROWS} times or more.", table.path)
    return rows[np.argsort(hours[rows], kind="stable")]
