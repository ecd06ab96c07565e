"""A load test, packed to be shared."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from castwell.core.descriptions import validate
from castwell.core.limits import is_set_aside
from castwell.core.names import name_key
from castwell.core.pile import Pile, PileFile
from castwell.core.reasons import Message, Record
from castwell.load.checking import analyse_record
from castwell.load.config import LoadSchedule, LoadTest, SoilName, gauge_name, level_of, offset_mm, stage_kn
from castwell.load.io.files import read_recording
from castwell.load.model.trained import LoadModel
from castwell.load.processing.ground import choose_hole, head_depth
from castwell.load.processing.plausibility import lapsed_calibrations
from castwell.load.processing.schedule import read_schedule
from castwell.load.recording import Borehole, DirectionClue, LoadRecord, Movements, Strains, TwoCells
from castwell.load.result import LoadResult
from castwell.report.sharing import Numbers, PackedTest, amount, plain_keys

_MOVEMENTS = ("load_kn", "down_mm", "up_mm", "minutes")
_DEEPEST_M = 1000.0  # for a stratum whose bottom is not known, as JSON has no infinity
_SPT = ("depth_m", "blows", "refusal", "energy")


class LoadFacts(Record):
    """What a `LoadRecord` holds beside its tables; and the specified schedule, as its file would have it.

    ``surely_tension`` is null unless the record itself suggests a tension test.
    """

    held: bool
    surely_tension: bool | None
    gauge_depths: dict[str, float]
    strata: tuple[tuple[float, float, SoilName], ...]
    schedule: dict[str, Any] | None


def pack(file: PileFile, **settings: Any) -> PackedTest:
    """Dials, telltales and levels of gauges are numbered from 1. Only the pile's own borehole is packed."""
    test = file.section("load", LoadTest)
    pile = test.pile_as_tested(file.pile)
    record, schedule = read_recording(test, pile), read_schedule(test)
    moved, said = record.movements, [*record.messages, *lapsed_calibrations(test, record.movements)]
    gauges = _gauge_names(name for table in record.strains for name in table.microstrain)
    telltales = {name: name if name in ("HEAD", "TOE") else f"TT{n}" for n, name in enumerate(moved.telltales, 1)}

    def in_kn(formula: str) -> str:
        return amount(stage_kn(formula, test.working_kn, test.verification_kn), "kN")

    def renamed(names: Mapping[str, str], unit: str) -> Any:
        return lambda given: {names[name]: amount(value, unit) for name, value in given.items() if name in names}

    def known_gauges(given: Iterable[str]) -> list[str]:
        return [gauges[name] for name in given if name in gauges]

    words: dict[str, Any] = {
        "leave_out": known_gauges,
        "keep": known_gauges,
        "residual_load": renamed(gauges, "kN"),
        "telltale_depths": renamed(telltales, "m"),
        "stage": lambda rows: None,
        "davisson_offset": lambda formula: amount(offset_mm(formula, pile.diameter_m), "mm"),
        "fit_points": lambda given: {criterion: list(points) for criterion, points in given.items()},
        "spt_factors": lambda given: {formula: amount(factor, "kPa") for formula, factor in given.items()},
        "set_aside": lambda given: _set_aside(given, gauges, len(schedule.stages) if schedule else 0),
    }
    keys = {name: value for name, value in plain_keys(test, words).items() if name != "calibration"}
    movements = {name: values for name in _MOVEMENTS if (values := getattr(moved, name)) is not None}
    movements |= moved.cells._asdict() if moved.cells else {}
    movements |= {f"dial_{number}": values for number, values in enumerate(moved.dials.values(), 1)}
    movements |= {f"telltale_{telltales[name]}": values for name, values in moved.telltales.items()}
    tables: dict[str, Numbers] = {"movements": movements}
    for number, table in enumerate(record.strains, 1):
        tables[f"strains_{number}"] = {"load_kn": table.load_kn} | {gauges[k]: v for k, v in table.microstrain.items()}
    if hole := choose_hole(record.boreholes, test.borehole, said):
        tables["spt"] = {name: getattr(hole, name).astype(float) for name in _SPT}
        keys["head_depth"] = amount(head_depth(hole, test, pile, list[Message]()), "m")
    facts = LoadFacts(
        held=moved.held,
        surely_tension=moved.tension.certain if moved.tension else None,
        gauge_depths={gauges[level]: depth for level, depth in record.gauge_depths.items() if level in gauges},
        strata=tuple((top, min(bottom, _DEEPEST_M), soil) for top, bottom, soil in hole.strata) if hole else (),
        schedule=schedule and plain_keys(schedule, {"load": in_kn, "proof_load": in_kn}),
    )
    return PackedTest(keys, facts.model_dump(mode="json"), tables, said)


def _gauge_names(names: Iterable[str]) -> dict[str, str]:
    """For each gauge and each level, a name that keeps only the order of the levels and the gauge's letter."""
    gauges = sorted(names, key=name_key)
    levels = {level: f"GL{number}" for number, level in enumerate(dict.fromkeys(map(level_of, gauges)), 1)}
    return levels | {name: levels[level_of(name)] + name.removeprefix(level_of(name)) for name in gauges}


def _set_aside(given: tuple[str, ...], gauges: Mapping[str, str], stages: int) -> list[str]:
    """The stages and the levels. Columns that were set aside are not packed."""
    numbered = (f"stage {number}" for number in range(1, stages + 1))
    named = [new for old, new in gauges.items() if is_set_aside(old, given) or old in map(gauge_name, given)]
    return [*dict.fromkeys([*(each for each in numbered if is_set_aside(each, given)), *named])]


def check(
    pile: Pile, test: LoadTest, facts: Mapping[str, Any], tables: Mapping[str, Numbers], model: LoadModel | None = None
) -> LoadResult:
    held, columns = LoadFacts.model_validate(facts), {name: dict(table) for name, table in tables.items()}
    moved: dict[str, Any] = columns["movements"]
    if not (np.isfinite(moved["load_kn"]).all() and np.isfinite(moved["down_mm"]).all()):
        raise ValueError("loads or movements are missing")

    def family(prefix: str) -> dict[str, Any]:
        return {name.removeprefix(prefix): values for name, values in moved.items() if name.startswith(prefix)}

    movements = Movements(
        **{name: moved[name] for name in _MOVEMENTS if name in moved},
        telltales=family("telltale_"),
        dials=family("dial_"),
        held=held.held,
        cells=TwoCells(*(moved[name] for name in TwoCells._fields)) if "upper_kn" in moved else None,
        tension=None if held.surely_tension is None else DirectionClue("its files said so", held.surely_tension),
    )
    strains: Any = (table for name, table in columns.items() if name.startswith("strains_"))
    holes = []
    if "spt" in columns:
        spt: Any = columns["spt"] | {"refusal": columns["spt"]["refusal"] > 0}
        holes.append(Borehole("1", **spt, strata=held.strata, descriptions=tuple(soil for *_, soil in held.strata)))
    gauged = tuple(Strains(table.pop("load_kn"), table) for table in strains)
    record = LoadRecord(movements, gauged, held.gauge_depths, tuple(holes))
    schedule = validate(held.schedule, LoadSchedule, Path("schedule")) if held.schedule else None
    return analyse_record(pile, test, record, schedule, model).result
