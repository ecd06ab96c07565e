"""A thermal test, packed to be shared."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from pydantic import Field

from castwell.concrete.mix import Mix
from castwell.concrete.mix_file import read_mix
from castwell.core.pile import Pile, PileFile
from castwell.core.reasons import Record
from castwell.report.sharing import Numbers, PackedTest, amount, plain_keys, withheld
from castwell.thermal import rules
from castwell.thermal.checking import analyse_readings
from castwell.thermal.config import MOST_WIRES, Thermal
from castwell.thermal.io import Readings, read_source
from castwell.thermal.io.record import MOST_READINGS, MOST_SENSORS
from castwell.thermal.io.tables import DEEPEST_M
from castwell.thermal.logs.records import read_records
from castwell.thermal.model.trained import PileModel
from castwell.thermal.processing import overrides, splices
from castwell.thermal.processing.known import Truck
from castwell.thermal.result import ThermalResult

_COLUMNS = ("wire", "depth_m", "time_h", "temperature_c")


class ThermalFacts(Record):
    """The wires, in the order in which the table of readings numbers them; the mix; and the concreting log."""

    wires: tuple[str, ...] = Field(min_length=1, max_length=MOST_WIRES)
    mix: Mix | None
    trucks: tuple[Truck, ...]
    volume_m3: float | None = Field(gt=0)


def pack(file: PileFile, **settings: Any) -> PackedTest:
    """Spliced wires are joined first, and the engineer's corrections to the sensors are made."""
    thermal, mix = file.section("thermal", Thermal), file.pile.concrete.mix
    read = read_source(thermal, file.pile)
    readings, spliced = splices.joined(overrides.applied(read, thermal), thermal)
    poured, known, logged = read_records(thermal, file.pile)
    labels = dict(zip(map(str.casefold, readings.wires), thermal.plain_labels(readings.wires), strict=True))
    fixed = overrides.marked(known, thermal, readings).fixed_wires

    def by_wire(given: Mapping[str, Any]) -> dict[str, Any]:
        return {labels[wire.casefold()]: value for wire, value in given.items() if wire.casefold() in labels}

    words: dict[str, Any] = {
        "azimuths": by_wire,
        "positions": lambda given: {wire: [amount(x, "m") for x in place] for wire, place in by_wire(given).items()},
        "leave_out": lambda rows: None,
        "shift": lambda rows: [{"wire": labels[wire.casefold()], "down": "0 m"} for wire in fixed],
        "reason": withheld,
    }
    facts = ThermalFacts(
        wires=tuple(labels.values()),
        mix=mix and read_mix(mix),
        trucks=tuple(replace(truck, label="") for truck in known.trucks),
        volume_m3=poured.concrete.volume_m3,
    )
    reasons = (*read.messages, *spliced, *logged, *rules.misplaced_legs(read.courses))
    return PackedTest(
        plain_keys(thermal, words), facts.model_dump(mode="json"), {"readings": _table(readings)}, reasons
    )


def _table(readings: Readings) -> Numbers:
    """A sensor that gave no reading has one row, with no time and no temperature."""
    silent = np.flatnonzero(np.bincount(readings.sensor, minlength=len(readings.wire)) == 0)
    sensor, blank = np.concatenate([readings.sensor, silent]), np.full(len(silent), np.nan, "f4")
    measured = np.append(readings.hours, blank), np.append(readings.temperature_c, blank)
    columns: list[Any] = [readings.wire[sensor] + 1, readings.depth_m[sensor], *measured]
    return dict(zip(_COLUMNS, columns, strict=True))


def _readings(table: Numbers, wires: tuple[str, ...]) -> Readings:
    wire, depth, hours, temperature = (table[name] for name in _COLUMNS)
    places, sensor = np.unique(wire + 1j * depth, return_inverse=True)
    if len(places) > MOST_SENSORS or len(sensor) > MOST_READINGS or not (np.abs(places.imag) < DEEPEST_M).all():
        raise ValueError("the sensors are too many, or too deep")
    if not np.array_equal(np.unique(places.real), np.arange(len(wires)) + 1):
        raise ValueError("the readings are not those of the wires")
    read = np.flatnonzero(np.isfinite(temperature))
    read = read[np.lexsort((hours[read], sensor[read]))]
    series: Any = sensor[read].astype("i4"), hours[read], temperature[read].astype("f4")
    return Readings(wires, places.real.astype(np.intp) - 1, places.imag.copy(), *series)


def check(
    pile: Pile,
    thermal: Thermal,
    facts: Mapping[str, Any],
    tables: Mapping[str, Numbers],
    model: PileModel | None = None,
) -> ThermalResult:
    held = ThermalFacts.model_validate(facts)
    pile = pile.model_copy(update={"concrete": pile.concrete.model_copy(update={"volume_m3": held.volume_m3})})
    known = replace(read_records(thermal, pile)[1], trucks=held.trucks)
    readings = _readings(tables["readings"], held.wires)
    return analyse_readings(pile, thermal, readings, mix=held.mix, known=known, model=model).result
