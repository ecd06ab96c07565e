"""Results as the sentences and tables of a terminal, and limits as CSV."""

import re
from collections.abc import Iterator, Sequence

import pandas as pd

from castwell.core import display
from castwell.core.display import age, say
from castwell.report.blocks import Table
from castwell.slab.messages import CURVE, EVEN_CHANCE, LIMIT_NAMES, chance
from castwell.slab.result import Allowed, HeatLimit, PourCheck, PourLimit

_NO_LIMIT = {"none": "none passes", "unbounded": "no limit found"}


def limit_table(result: PourCheck) -> Table:
    """Each limit beside what is predicted and what was measured."""
    measured = {each.name: each for each in result.measured.limits} if result.measured else {}
    rows = []
    for each in result.limits:
        values = (each.amount(value or 0) for value in (each.limit, each.value, each.with_allowance))
        row = [LIMIT_NAMES[each.name].capitalize(), *values, age(each.time_h or 0), each.verdict]
        if measured:
            seen = measured.get(each.name)
            row.append(_reading(seen) if seen else "")
        rows.append(row)
    return Table(rows, ["", "Limit", "Predicted", "With error", "At", "Result", *(["Measured"] if measured else [])])


def _reading(limit: PourLimit) -> str:
    if limit.value is None:
        return "not measured"
    return limit.amount(limit.value) + (" so far" if limit.status == "untested" else f", {limit.verdict}")


def check_lines(results: Sequence[PourCheck]) -> Iterator[str | Table]:
    for result in results:
        yield f"{result.name}: {result.verdict.upper()}. {result.summary} {result.scope}"
        yield from result.reasons
        yield from ("", limit_table(result), "")
        if result.changes:
            yield "Any one of these would pass:"
            yield from (f"  - {change.text}" for change in result.changes)
        if result.control_ends_h is not None:
            yield f"Temperature control is expected to end at {age(result.control_ends_h)}."
        yield from (*result.notes, "")
    if results:
        yield CURVE


def _heat(allowed: Allowed | None) -> str:
    """Rounded inward."""
    if allowed is None or allowed.heat_mj_m3 is None:
        return "does not apply" if allowed is None else _NO_LIMIT[allowed.status]
    lowest, highest = display.values([allowed.lowest_heat_mj_m3 or 0, allowed.heat_mj_m3], "heat")
    start = f"{min(-(-lowest // 1), highest // 1):.0f} to " if allowed.status == "band" else ""
    return f"{start}{highest // 1:.0f} {display.label('heat')}"


def _facts(result: HeatLimit) -> dict[str, str]:
    facts = {
        "allowed 28-day heat": _heat(result),
        "binder": "" if result.binder_kg_m3 is None else say(result.binder_kg_m3, "binder"),
        "governed by": LIMIT_NAMES[result.governs] if result.governs else "",
    }
    if result.method == "published":
        return facts | {"governed by": "stress reaching strength" if result.governs else ""}
    day = result.earliest_strip_day
    return facts | {"covered until": f"day {day}" if day else "", "published limit": _heat(result.published)}


def limit_lines(results: Sequence[HeatLimit]) -> Iterator[str | Table]:
    first = results[0]
    if len(results) == 1:
        yield Table([(name, text) for name, text in _facts(first).items() if text], [first.name, ""])
    else:
        yield Table([[each.name, *_facts(each).values()] for each in results], ["slab", *_facts(first)])
    for result in (result for result in results if result.sensitivity):
        rows = [
            [
                each.input,
                each.change,
                "none" if each.heat_mj_m3 is None else say(each.heat_mj_m3, "heat"),
                "" if each.shift_mj_m3 is None else f"{round(float(display.values(each.shift_mj_m3, 'heat'))):+}",
            ]
            for each in result.sensitivity
        ]
        yield from (
            "",
            Table(rows, [f"{result.name}: input" if len(results) > 1 else "input", "change", "limit", "shift"]),
        )
    yield ""
    notes: dict[str, list[str]] = {}
    for result in results:
        for note in result.notes:
            notes.setdefault(note, []).append(result.name)
    for note, names in notes.items():
        more = f" and {len(names) - 5:,} more" if len(names) > 5 else ""
        yield note if len(results) == 1 else f"{', '.join(names[:5])}{more}: {note}"
    if first.method == "default":
        aims = " or ".join(dict.fromkeys(chance(result.cracking_probability or 0) for result in results))
        yield f"The limit allows for the model's error, and for a {aims} chance of cracking. {CURVE}"
    if any(result.method == "published" or result.published for result in results):
        yield EVEN_CHANCE


def limits_csv(results: Sequence[HeatLimit]) -> str:
    """Metric, with a byte-order mark for Excel, and with no name that a spreadsheet would run as a formula."""
    rows = [
        {"name": re.sub(r"^(?=[=+@\t\r-])", "'", result.name), "method": result.method}
        | result.model_dump(include={*Allowed.model_fields, "earliest_strip_day"})
        | {"published_heat_mj_m3": result.published.heat_mj_m3 if result.published else None}
        | {"notes": " ".join(result.notes)}
        for result in results
    ]
    return "\ufeff" + str(pd.DataFrame(rows).to_csv(index=False, float_format="%.6g"))
