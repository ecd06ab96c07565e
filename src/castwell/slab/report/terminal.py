"""Results as the sentences and tables of a terminal, and limits as CSV."""

import re
from collections.abc import Iterator, Sequence

import pandas as pd

from castwell.core import display
from castwell.core.display import age, say
from castwell.report.blocks import Table
from castwell.slab.messages import CURVE, EVEN_CHANCE, LIMIT_NAMES, chance
from castwell.slab.report import tables
from castwell.slab.result import Allowed, HeatLimit, PourCheck

_NO_LIMIT = {"none": "none passes", "unbounded": "no limit found"}


def check_lines(results: Sequence[PourCheck]) -> Iterator[str | Table]:
    for result in results:
        yield f"{result.name}: {result.verdict.upper()}. {result.summary} {result.scope}"
        yield from result.reasons
        yield from ("", tables.limits(result), "")
        if len(result.faces) > 1:
            yield from (tables.faces(result), "")
        if len(result.lifts) > 1:
            yield from (tables.lifts(result), "")
        for table in tables.cracks(result.cracks) if result.cracks else ():
            yield from (table, "")
        if result.changes:
            yield "Any one of these would pass. The smallest comes first:"
            yield from (f"  - {change.text}" for change in result.changes)
        if result.control_ends_h is not None:
            yield f"Temperature control is expected to end at {age(result.control_ends_h)}."
        yield from (*result.notes, "")
    if any(result.cracks is None for result in results):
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
    if chances := [chance(result.cracking_probability) for result in results if result.cracking_probability]:
        aims = " or ".join(dict.fromkeys(chances))
        yield f"The limit allows for the model's error, and for a {aims} chance of cracking. {CURVE}"
    elif first.method == "default":
        yield "The limit allows for the model's error, and for the width of the cracks."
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
