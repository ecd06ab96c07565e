"""The tables of a pour's result, which the terminal, the control plan and the app share."""

from castwell.core.display import age, say, span
from castwell.report.blocks import Table
from castwell.slab.messages import LIMIT_NAMES
from castwell.slab.result import CrackControl, Forecast, PourCheck, PourLimit


def limits(result: PourCheck) -> Table:
    """Each limit beside what is predicted and what was measured."""
    measured = {each.name: each for each in result.measured.limits} if result.measured else {}
    rows = []
    for each in result.limits:
        limit, *values = (each.amount(value or 0) for value in (each.limit, each.value, each.at_worst))
        row = [LIMIT_NAMES[each.name].capitalize(), f"{limit} given" if each.name == "steel" else limit, *values]
        row += [age(each.time_h) if each.time_h else "", each.verdict]
        if measured:
            row.append(_reading(measured[each.name]) if each.name in measured else "")
        rows.append(row)
    header = ["", "Limit", result.limits[0].source.capitalize(), "With error", "At", "Result"]
    return Table(rows, [*header, "Measured"] if measured else header)


def _reading(limit: PourLimit) -> str:
    if limit.value is None:
        return "not measured"
    return limit.amount(limit.value) + (" so far" if limit.status == "untested" else f", {limit.verdict}")


def faces(result: PourCheck) -> Table:
    rows = [
        [each.face.capitalize(), say(each.difference_k, "difference"), age(each.time_h), "yes" if each.judged else "no"]
        for each in result.faces
    ]
    return Table(rows, ["Face", "Most below the core", "At", "Judged"])


def lifts(result: PourCheck) -> Table:
    rows = [
        [
            str(number),
            say(each.height_m, "length", 2),
            age(each.start_h),
            say(each.peak_c, "temperature"),
            age(each.peak_time_h),
        ]
        for number, each in enumerate(result.lifts, 1)
    ]
    return Table(rows, ["Lift", "Height", "Starts at", "Peak", "At"])


def forecast(found: Forecast, strip_day: int | None) -> Table:
    rows = [
        [
            "Peak temperature",
            f"{say(found.peak_c, 'temperature')} at {age(found.peak_time_h)}",
            span(*found.peak_interval_c, "temperature"),
        ],
        [
            "Largest difference to come, if the covers stay",
            f"{say(found.difference_k, 'difference')} at {age(found.difference_time_h)}",
            span(*found.difference_interval_k, "difference"),
        ],
    ]
    if strip_day and (days := found.strip_day_interval):
        rows.append(["Earliest safe stripping", f"day {strip_day}", f"day {days[0]} to {days[1]}"])
    return Table(rows, [f"From the readings until {age(found.from_h)}", "Forecast", "90 % interval"])


def cracks(found: CrackControl) -> tuple[Table, Table]:
    """The strains and widths, without the allowances; and the steel."""
    early, seasonal = found.early_drop_k, found.seasonal_drop_k
    stages = [
        ["Drop in temperature", say(early, "difference"), say(early + seasonal, "difference")],
        ["Strain restrained from outside", *map(_strain, (found.early_strain, found.long_term_strain))],
        ["Strain of a face held by the core", _strain(found.internal_strain), ""],
        ["Strain that cracks the concrete", *map(_strain, (found.early_capacity, found.long_term_capacity))],
        ["Crack width", say(found.early_width_mm, "crack"), say(found.long_term_width_mm, "crack")],
    ]
    needed = "more than these bars can give"
    if found.needed_mm2_m and found.needed_spacing_m:
        needed = f"{say(found.needed_mm2_m, 'steel')}, which is these bars at {say(found.needed_spacing_m, 'small')}"
    steel = [
        ["Restraint", f"{found.restraint:.2f}"],
        ["Cracks apart, at most", say(found.crack_spacing_m, "length", 2)],
        ["Least steel in each face", say(found.least_mm2_m, "steel")],
        ["Steel needed, with the model's error", needed],
        ["Steel given", say(found.provided_mm2_m, "steel")],
    ]
    return Table(stages, ["", "Early", "Long term"]), Table(steel, ["Restraint and steel", ""])


def _strain(millionths: float) -> str:
    return f"{millionths:.0f} × 10⁻⁶"
