"""The sliders of a mass pour, and the keys of its file that each of them sets."""

from collections.abc import Callable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from castwell.core.display import KINDS, current_system, label, shown, values
from castwell.core.units import convert
from castwell.site.job.keys import Keys, look_up, without

if TYPE_CHECKING:
    from castwell.slab.io.pour_file import PourPlan

Ends = tuple[float, float, float]
_DAY, _DAYS = "day", "days"
_INSULATING = (None, "sheet", "blanket", "foam", "sand")


class Control(NamedTuple):
    """``planned`` is metric. ``kind`` is one of `core.display`'s, "day", "days", or None for per cent.

    ``si`` and ``us`` are the least, the most and the step, as shown. ``keys`` turns a metric value, and the changes
    of the controls before it, into its own.
    """

    name: str
    group: str
    planned: float
    kind: str | None
    si: Ends
    us: Ends
    keys: Callable[[float, Keys], Keys]

    @property
    def ends(self) -> Ends:
        return self.us if current_system() == "us" else self.si

    def as_shown(self, metric: float) -> float:
        return round(float(values(metric, self.kind)) if self.kind in KINDS else metric * (1 if self.kind else 100), 6)

    def as_metric(self, value: float) -> float:
        if self.kind in KINDS and shown(self.kind).unit != KINDS[self.kind].held:
            return float(convert(value, shown(self.kind).unit, KINDS[self.kind].held))
        return value / (1 if self.kind else 100)

    def words(self, value: float) -> str:
        if self.kind == _DAY:
            return f"day {value:.3g}" if value else "when safe"
        if self.kind == _DAYS:
            return f"{value:.3g} days"
        return f"{float(f'{value:.3g}') if value < 1000 else round(value):g} {label(self.kind) if self.kind else '%'}"


def _typed(metric: float, kind: str | None) -> str:
    return f"{round(float(values(metric, kind)), 3):zg} {shown(kind).unit}" if kind else f"{round(100 * metric, 3):g} %"


def controls(plan: "PourPlan", keys: Mapping[str, Any]) -> Iterator[Control]:
    """Those that this pour's file leaves free. A weather file, for one, can't be slid."""
    from castwell.slab.prediction.weather import WIND_M_S

    given, concrete, weather = plan.given, plan.given.concrete, plan.given.weather

    def simple(
        name: str, group: str, key: str, planned: float, kind: str | None, si: Ends, us: Ends | None = None
    ) -> Control:
        return Control(name, group, planned, kind, si, us or si, lambda value, _: {key: _typed(value, kind)})

    yield simple("Thickness", "Member", "thickness", given.thickness_m, "length", (0.5, 5, 0.05), (2, 16, 0.25))
    if concrete.heat_mj_m3:
        yield simple("28-day heat", "Mix", "concrete.heat", concrete.heat_mj_m3, "heat", (40, 250, 1), (1000, 6500, 25))
    else:
        yield simple(
            "Binder", "Mix", "concrete.binder", plan.pour.mix.cement_kg_m3, "binder", (200, 550, 5), (340, 920, 10)
        )
    if concrete.mix is None:
        yield simple("Fly ash", "Mix", "concrete.fly_ash", concrete.fly_ash or 0, None, (0, 60, 5))
        yield simple("Slag", "Mix", "concrete.slag", concrete.slag or 0, None, (0, 80, 5))
    placing = "concrete.placing_temperature"
    yield simple("Placing temperature", "Mix", placing, concrete.placing_c, "temperature", (5, 40, 1), (40, 104, 1))
    if days := {
        key: each for key, each in (("air", weather.air_c), ("low", weather.low_c), ("high", weather.high_c)) if each
    }:
        mean_c = float(np.mean(list(days.values())))

        def shifted(value: float, _: Keys) -> Keys:
            moved = {key: [_typed(day + value - mean_c, "temperature") for day in each] for key, each in days.items()}
            return {f"weather.{key}": each if len(each) > 1 else each[0] for key, each in moved.items()}

        yield Control("Mean air temperature", "Weather", mean_c, "temperature", (-10, 40, 1), (14, 104, 1), shifted)
        if given.surface_w_m2k is None:
            wind = WIND_M_S if weather.wind_m_s is None else weather.wind_m_s
            yield simple("Wind", "Weather", "weather.wind", wind, "wind", (0, 15, 0.5), (0, 35, 1))
    yield from _insulation(plan, look_up(keys, "cover") or [])
    if (bars := given.reinforcement) and bars.spacing_m:
        spacing = "reinforcement.spacing"
        yield simple("Spacing of bars", "Reinforcement", spacing, bars.spacing_m, "small", (75, 300, 25), (3, 12, 0.5))
    if pipes := given.pipes:
        yield simple(
            "Spacing of pipes", "Pipes", "pipes.spacing", pipes.spacing_m, "length", (0.4, 2, 0.1), (1.5, 7, 0.5)
        )
        inlet = "pipes.inlet_temperature"
        yield simple("Water at the inlet", "Pipes", inlet, pipes.inlet_c, "temperature", (4, 30, 1), (40, 86, 1))
        yield simple("Flow in a circuit", "Pipes", "pipes.flow", pipes.flow_l_min, "flow", (5, 60, 1), (1, 16, 0.5))
    if (lifts := given.lifts) and len(lifts.intervals_h) == 1:
        count, days_apart = (1, 6, 1), (1, 28, 1)
        if lifts.count and len(lifts.placing_c or ()) < 2:
            yield Control("Number", "Lifts", lifts.count, "count", count, count, lambda n, _: {"lifts.count": round(n)})
        yield Control(
            "Time between lifts",
            "Lifts",
            lifts.intervals_h[0] / 24,
            _DAYS,
            days_apart,
            days_apart,
            lambda value, _: {"lifts.interval": f"{value:g} days"},
        )


def _insulation(plan: "PourPlan", written: Any) -> Iterator[Control]:
    """The last cover that is no formwork, or else a new blanket. At nothing, there is none."""
    from castwell.slab.config import LATEST_STRIPPING_D, MATERIALS

    covers, tables = plan.given.covers, written if isinstance(written, list) else [written]
    at = max((n for n, cover in enumerate(covers) if cover.material in _INSULATING), default=len(covers))
    cover, table = (covers[at], tables[at]) if at < len(covers) else (None, {"material": "blanket"})
    key, kind = ("resistance", "resistance") if cover and cover.resistance_m2k_w is not None else ("thickness", "small")

    def amount(value: float, _: Keys) -> Keys:
        changed = without(table, key) | {key: _typed(value, kind)}
        return {"cover": [*tables[:at], *([changed] if value else []), *tables[at + 1 :]] or None}

    def stripping(days: float, others: Keys) -> Keys:
        now = others.get("cover", tables) or []
        if len(now) < max(len(tables), at + 1):
            return {}
        return {
            "cover": [*now[:at], without(now[at], "off") | ({"off": f"{days:g} days"} if days else {}), *now[at + 1 :]]
        }

    if cover and cover.resistance_m2k_w is not None:
        yield Control("Resistance", "Insulation", cover.resistance_m2k_w, kind, (0, 4, 0.05), (0, 22, 0.5), amount)
    else:
        material = cover.material or "" if cover else "blanket"
        planned = cover.thickness_m or MATERIALS[material][1] if cover else 0.0
        yield Control(material.capitalize(), "Insulation", planned, kind, (0, 150, 5), (0, 6, 0.25), amount)
    off_h, days = (cover.off_h if cover else None) or 0, (0, LATEST_STRIPPING_D, 1)
    yield Control("Comes off", "Insulation", off_h / 24, _DAY, days, days, stripping)
