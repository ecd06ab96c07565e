"""The live forecast on simulated pours that differ from their plans, and on one measured block.

Usage: slab_forecast.py [POURS [SEED]]

Each simulated pour has another heat curve, retarder, conductivity, placing temperature, covers, wind and weather than
its plan says. Half have a second peak of heat, of a form that the fit doesn't have. The sensors have noise and an
offset, the core's lies at mid-height, and half of the pours log the air. Seeds below 20 were used in development.
"""

import sys
from dataclasses import replace
from operator import attrgetter
from pathlib import Path

import numpy as np
import pandas as pd

from castwell.slab.forecast import CORE_ERROR_K, FACE_ERROR_K, NINETY_NINE, fit_pour
from castwell.slab.io.pour_table import plan_from
from castwell.slab.io.readings import LoggedSensor, PourReadings
from castwell.slab.monitoring import PourLog
from castwell.slab.prediction.pour import Cover
from castwell.slab.prediction.simulation import solve

BLOCK = Path(__file__).parents[2] / "shared/data/slab/blocks/gatech_block1_uncooled.csv"
SHARES = (0.25, 0.5, 0.75)


def pours(rng):
    """A plan, and the pour as it was built."""
    air, size = rng.uniform(5, 28), rng.uniform(1, 3)
    keys = {
        "thickness": f"{size} m",
        "strength": "32 MPa",
        "duration": f"{rng.uniform(2, 8)} h",
        "placing": f"{np.clip(air + rng.uniform(0, 7), 10, 32)} degC",
        "air": f"{air} degC",
        "insulation": f"{rng.uniform(0.1, 1)} m2 K/W",
        "binder": f"{rng.uniform(300, 420)} kg/m3",
    } | [{}, {"fly_ash": rng.uniform(0.15, 0.35)}, {"slag": rng.uniform(0.3, 0.7)}][rng.integers(3)]
    if rng.random() < 0.25:
        keys |= {"shape": "cap", "width": f"{size * rng.uniform(1, 2)} m", "formwork": "plywood"}
    planned = plan_from(None, keys).pour
    days = air + rng.normal(0, 2) + np.convolve(rng.normal(0, 1.5, 32), np.ones(3), "valid")
    swing = rng.uniform(2, 8, 30)
    weather = {"air": None, "low": [f"{c} degC" for c in days - swing], "high": [f"{c} degC" for c in days + swing]}
    built = plan_from(None, keys | weather | {"wind": f"{rng.uniform(1, 8)} m/s"}).pour

    def factor(most):
        return np.exp(rng.uniform(-1, 1) * np.log(most))

    mix, second = built.mix, rng.random() < 0.5
    mix = replace(
        mix,
        q_max_kj_kg=mix.q_max_kj_kg * factor(1.25),
        tau_h=mix.tau_h * factor(1.5) * (0.7 if second else 1),
        beta=mix.beta * factor(1.35) * (1.5 if second else 1),
        slow_share=rng.uniform(0.15, 0.4) if second else 0.0,
        slow_ratio=rng.uniform(4, 7),
        activation_kj_mol=mix.activation_kj_mol * factor(1.2),
        delay_h=rng.choice([0, rng.uniform(0, 5)]),
        conductivity_w_mk=mix.conductivity_w_mk * factor(1.25),
        capacity_mj_m3k=mix.capacity_mj_m3k * factor(1.06),
    )
    leaks = {face: factor(2) for face in built.member.faces}
    covers = [
        replace(cover, faces=(face,), resistance_m2k_w=cover.resistance_m2k_w * leaks[face])
        for cover in built.covers
        for face in cover.faces
    ]
    placing = built.placing_c + rng.uniform(-3, 3)
    return planned, replace(built, mix=mix, covers=tuple(covers), placing_c=placing, sensor_m=rng.uniform(0.035, 0.07))


def logged(built, run, rng):
    hours = np.arange(built.duration_h, 28 * 24, 0.5)
    series = {("core", "core"): run.at(built.member.up_m / 2)}
    series |= {(face, "surface"): np.nan_to_num(values) for face, values in run.surface_c.items()}
    if rng.random() < 0.5:
        series["air", "air"] = built.weather.hourly(run.time_h).air_c
    noisy = {
        key: np.interp(hours, run.time_h[run.time_h >= hours[0]], values[run.time_h >= hours[0]])
        + rng.normal(0, 0.3)
        + rng.normal(0, 0.1, len(hours))
        for key, values in series.items()
    }
    return [LoggedSensor(name, role, hours, values) for (name, role), values in noisy.items()]


def until(sensors, hour):
    kept = [
        s._replace(time_h=s.time_h[s.time_h <= hour], temperature_c=s.temperature_c[s.time_h <= hour]) for s in sensors
    ]
    return PourReadings(tuple(kept), ())


def simulated(count, seed, shares=SHARES):
    rows = []
    for number in range(count):
        rng = np.random.default_rng([seed, number])
        planned, built = pours(rng)
        run = solve(built)
        peak_c, peak_h, sensors = run.core_c.max(), run.time_h[run.core_c.argmax()], logged(built, run, rng)
        for share in shares:
            if fitted := fit_pour(PourLog(until(sensors, max(share * peak_h, built.duration_h + 4)), planned, {})):
                peak, _ = fitted.largest(attrgetter("core_c"), CORE_ERROR_K)
                gap, _ = fitted.largest(attrgetter("difference_k"), FACE_ERROR_K, fitted.until_h)
                true_gap = run.difference_k[run.time_h >= fitted.until_h].max()
                rows.append(
                    {
                        "share of the time to the peak": share,
                        "plan's error, K": abs(solve(planned).core_c.max() - peak_c),
                        "forecast's error, K": abs(peak.value - peak_c),
                        "bias, K": peak.value - peak_c,
                        "width of the interval, K": np.ptp(peak.interval),
                        "interval holds the peak": peak.interval[0] <= peak_c <= peak.interval[1],
                        "peak above the allowance": peak_c > peak.value + NINETY_NINE * peak.deviation,
                        "allowance": NINETY_NINE * peak.deviation / (peak.value - fitted.pour.placing_c),
                        "difference's error, K": abs(gap.value - true_gap),
                        "interval holds the difference": gap.interval[0] <= true_gap <= gap.interval[1],
                        "forecast used": fitted.trusted,
                    }
                )
    return pd.DataFrame(rows).groupby("share of the time to the peak").mean().T.round(2)


def block(hours=18, **concrete):
    """Georgia Tech's uncooled block, planned from its size, covers and cement content, with the default cement."""
    keys = {"shape": "cap", "thickness": "1.829 m", "width": "1.219 m", "base": "air", "strength": "30 MPa"}
    keys |= {"placing": "13.3 degC", "low": "19 degC", "high": "19 degC", "wind": "0.5 m/s", "binder": "413.5 kg/m3"}
    pour = plan_from(None, keys | {"water_ratio": 0.445} | concrete).pour
    pour = replace(pour, covers=(Cover("foam", ("sides", "bottom"), 1 / 0.181),))
    time_h, core_c = pd.read_csv(BLOCK).to_numpy().T[:2]
    fitted = fit_pour(PourLog(until([LoggedSensor("core", "core", time_h, core_c)], hours), pour, {"core": 0.66}))
    peak, peak_h = fitted.largest(attrgetter("core_c"), CORE_ERROR_K)
    return solve(pour).core_c.max(), peak, peak_h


def main(count=200, seed=20):
    print("The measured block peaked at 67.0 °C at 40 h.")
    for hours in (12, 16, 18, 20, 24, 30):
        planned_c, peak, peak_h = block(hours)
        low, high = peak.interval
        print(f"From its first {hours} h: {peak.value:.1f} °C ({low:.1f} to {high:.1f}) at {peak_h:.0f} h")
    print(f"From its plan alone: {planned_c:.1f} °C\n\nMeans over {count} simulated pours")
    print(simulated(count, seed))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
