"""Changes that would make a pour pass and that can be built, with the smallest first."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from castwell.concrete.strength import usual_binder
from castwell.core import display
from castwell.core.display import current_system, say, shown
from castwell.core.names import capitalised
from castwell.core.units import convert
from castwell.slab import messages
from castwell.slab.config import LATEST_STRIPPING_D, MATERIALS, LimitsDescription
from castwell.slab.io.pour_file import PourPlan, with_concrete
from castwell.slab.messages import joined
from castwell.slab.physics.crack_width import Bars
from castwell.slab.physics.pipes import Pipes
from castwell.slab.prediction.cracks import restrained, spacing_needed
from castwell.slab.prediction.pour import Lift, Pour
from castwell.slab.prediction.simulation import simulate
from castwell.slab.result import Change, Name
from castwell.slab.rules import broken, earliest_strip_day, first_passing, passes

COLDEST_C, MOST_COOLING_K = 7.0, 12
"""Chilled water and ice seldom do more, and colder concrete sets too slowly."""
MOST_SLAG, MOST_FLY_ASH = 0.7, 0.4
"""The usual shares in low-heat structural concrete."""
TO_FETCH_H = 2.0
"""How soon more blankets can be on a pour that is under way."""
MOST_CHANGES = 5

_COVERED_DAYS = (28, 60, LATEST_STRIPPING_D)
_BLANKETS = {"si": (0.01, 0.025, 0.05, 0.075, 0.1), "us": (0.0127, 0.0254, 0.0508, 0.0762, 0.1016)}
_PIPE_SPACINGS = {"si": (1.5, 1.2, 1.0, 0.8, 0.6), "us": (1.524, 1.2192, 0.9144, 0.762, 0.6096)}
_BARS = {"si": (0.016, 0.02, 0.025, 0.032, 0.04), "us": (0.015875, 0.01905, 0.0254, 0.032258, 0.035814)}
_CIRCUITS = {"si": (20.0, 200.0, 0.032), "us": (20.82, 182.88, 0.033)}  # the flow, the length and the diameter
BAR_STEP_M = {"si": 0.025, "us": 0.0254}
_EASY_SPACING_M, _LIFT_DAYS, _THINNEST_LIFT_M, _INLET_C = 0.15, 7, 0.75, 15.0
_CRACKS: set[Name] = {"cracking", "daily_stress", "crack_width", "steel"}


class _Step(NamedTuple):
    """One thing to do. ``size`` orders the changes by their trouble on site, where a blanket of 25 mm counts 1.5."""

    apply: Callable[[Pour], Pour]
    size: float
    words: str
    values: dict[str, Any]


def smallest_changes(plan: PourPlan, pour: Pour, limits: LimitsDescription, now_h: float | None = None) -> list[Change]:
    """Alternatives, each solved and found to pass: one measure, with any steel and blankets that it needs.

    Once the pour is under way, at ``now_h``, only its covers can change. A change that only just passes would need its
    covers for months, so those that let them off within four weeks come first.
    """
    for days in _COVERED_DAYS:
        if changes := _Search(plan, pour, limits, now_h, days).changes():
            return changes
    return []


class _Search:
    """Covers with no time stay on for ``days`` after the last lift starts."""

    def __init__(self, plan: PourPlan, pour: Pour, limits: LimitsDescription, now_h: float | None, days: int) -> None:
        self.plan, self.pour, self.limits, self.now_h = plan, pour, limits, now_h
        self.off_h = max(pour.lifts[-1].start_h, now_h or 0) + 24.0 * days
        self.aims = broken(self._timed(pour), limits) if days == _COVERED_DAYS[0] else broken(pour, limits)

    def _timed(self, pour: Pour) -> Pour:
        later_h = pour.lifts[-1].start_h - self.pour.lifts[-1].start_h
        return pour.stripped_at(self.off_h + later_h) if pour.has_untimed_covers else pour

    def _passes(self, steps: Sequence[_Step]) -> bool:
        return passes(self._timed(self._after(steps)), self.limits)

    def _after(self, steps: Sequence[_Step]) -> Pour:
        pour = self.pour
        for step in steps:
            pour = step.apply(pour)
        return pour

    def changes(self) -> list[Change]:
        found = [steps for measures in self._measures() if (steps := self._completed(measures))]
        if not found and self.now_h is None:
            cooler, blends = self._cooler()[-1:], (self._blended("slag") or self._blended("fly_ash"))[-1:]
            with_more = ([[*first, step] for step in ladder] for first, ladder in self._pairs(cooler, blends))
            found = [steps for measures in with_more if (steps := self._completed(measures))]
        ranked = sorted(found, key=lambda steps: sum(step.size for step in steps))
        words = [{step.words for step in steps} for steps in ranked]
        lean = [steps for n, steps in enumerate(ranked) if not any(other <= words[n] for other in words[:n])]
        return [change for change in map(self._described, lean[:MOST_CHANGES]) if change]

    def _measures(self) -> Iterator[list[list[_Step]]]:
        """Ladders of ever stronger measures. The first does nothing but what `_completed` adds."""
        yield [[]]
        if self.now_h is None:
            ladders = [self._cooler(), self._leaner(), self._blended("slag"), self._blended("fly_ash")]
            if set(self.aims) - _CRACKS:
                ladders += [self._in_lifts(), self._piped()]
            yield from ([[step] for step in ladder] for ladder in ladders if ladder)

    def _pairs(self, cooler: list[_Step], blends: list[_Step]) -> Iterator[tuple[list[_Step], list[_Step]]]:
        yield blends, self._cooler()
        yield [*blends, *cooler], self._in_lifts()
        yield [*blends, *cooler], self._piped()

    def _completed(self, ladder: list[list[_Step]]) -> list[_Step] | None:
        """The lowest rung that passes: alone if any does, or else with longer covers, blankets and bars as needed."""
        for helps in self._helps():
            works = cache(lambda rung, helps=helps: self._passes([*ladder[rung], *helps]))
            if not ladder or not (ladder[0] or helps) or not works(len(ladder) - 1):
                continue
            steps = ladder[first_passing(works, [len(ladder) - 1], -1) or 0]
            return self._trimmed(steps, helps)
        return None

    def _helps(self) -> Iterator[list[_Step]]:
        """None, and then ever more of what may go with any measure."""
        yield []
        bars = [self._any_bars()] if self.now_h is None and _CRACKS & set(self.aims) else []
        longer = []
        if self.pour.covers and (self.pour.last_covers[0].off_h or 0) > (self.now_h or 0):
            longer = [_Step(lambda pour: pour.stripped_at(None), 0.5, "", {})]
            yield longer
        blankets = self._blankets()
        yield [*longer, blankets[2]]
        if bars:
            yield [*longer, *bars]
            yield [*longer, blankets[2], *bars]
        yield [*longer, blankets[-1], *bars]

    def _trimmed(self, steps: list[_Step], helps: list[_Step]) -> list[_Step] | None:
        """With the thinnest blanket that will do, and real bars in place of any."""
        blankets = self._blankets()
        at = next((n for n, step in enumerate(helps) if "insulation_m" in step.values), None)
        if at is not None:
            tried = ([*helps[:at], blanket, *helps[at + 1 :]] for blanket in blankets)
            helps = next(each for each in tried if self._passes([*steps, *each]))
        steps = [*steps, *helps]
        if not helps or "bar_m" not in helps[-1].values:
            return steps
        bars = self._bars(self._timed(self._after(steps)))
        return [*steps[:-1], bars] if bars else None

    def _described(self, steps: list[_Step]) -> Change | None:
        """None if the covers could then never come off."""
        changed, words = self._after(steps), [step.words for step in steps if step.words]
        values = {name: value for step in steps for name, value in step.values.items()}
        if changed.has_untimed_covers:
            day = earliest_strip_day(changed, self.limits, self.now_h or 0)
            if day is None or not passes(changed := changed.stripped_at(24.0 * day), self.limits):
                return None
            values["strip_day"] = day
            words.append(messages.KEEP_ON.format(covers=joined(cover.name for cover in changed.last_covers), day=day))
        if changed.pipes and "pipe_spacing_m" in values:
            values["water_off_h"] = (simulate(changed).pour.pipes or changed.pipes).off_h
        aims = list(dict.fromkeys("cracking" if name == "daily_stress" else name for name in self.aims))
        doing = "; ".join(words[:-1]) + ("; and " if len(words) > 1 else "") + words[-1]
        text = messages.CHANGE.format(
            doing=capitalised(doing), aims=joined(messages.LIMIT_NAMES[name] for name in aims)
        )
        return Change(text=text, aims=tuple(aims), **values)

    def _blankets(self) -> list[_Step]:
        since_h = 0.0 if self.now_h is None else self.now_h + TO_FETCH_H
        wording, faces = messages.INSULATE_NOW if since_h else messages.INSULATE, joined(self.pour.member.faces)

        def step(thickness_m: float) -> _Step:
            added = thickness_m / MATERIALS["blanket"][0]
            words = wording.format(thickness=say(thickness_m, "small"), added=say(added, "resistance"), faces=faces)
            values = {"insulation_m": thickness_m, "added_insulation_m2k_w": added}
            return _Step(lambda pour: pour.insulated(added, since_h), 1 + 20 * thickness_m, words, values)

        return [step(thickness) for thickness in _BLANKETS[current_system()]]

    def _cooler(self) -> list[_Step]:
        """In whole degrees of the scale that is shown."""

        def step(placing_c: float) -> _Step:
            words = messages.PLACE_AT.format(placing=say(placing_c, "temperature", 0))
            size = 0.8 + 0.4 * (self.pour.placing_c - placing_c)
            return _Step(lambda pour: replace(pour, placing_c=placing_c), size, words, {"placing_c": placing_c})

        coldest, planned = display.values(
            [max(COLDEST_C, self.pour.placing_c - MOST_COOLING_K), self.pour.placing_c], "temperature"
        )
        degrees = np.arange(np.ceil(planned - 1e-6) - 1, coldest - 0.5, -1)
        return [step(each) for each in convert(degrees, shown("temperature").unit, "degC").tolist()]

    def _least_binder(self, blended: float) -> float:
        return self.plan.given.concrete.least_binder_kg_m3 or usual_binder(self.pour.solid.specified_mpa, blended)

    def _leaner(self) -> list[_Step]:
        concrete, planned = self.plan.given.concrete, self.pour.mix.cement_kg_m3

        def step(binder: float) -> _Step:
            words = messages.LESS_BINDER.format(binder=say(binder, "binder"))
            return _Step(
                lambda pour: pour.with_binder(binder), 2 + (planned - binder) / 20, words, {"binder_kg_m3": binder}
            )

        least = self._least_binder((concrete.slag or 0) + (concrete.fly_ash or 0))
        return [step(10.0 * tens) for tens in range(int(np.ceil(planned / 10)) - 1, int(np.ceil(least / 10)) - 1, -1)]

    def _blended(self, kind: str) -> list[_Step]:
        """More slag or more fly ash, with the binder raised as far as the strength usually needs."""
        concrete = self.plan.given.concrete
        own, other = (getattr(concrete, name) or 0.0 for name in (kind, "slag" if kind == "fly_ash" else "fly_ash"))
        if concrete.mix or concrete.rate or concrete.heat_mj_m3 or (other and not own):
            return []
        strength, planned = self.pour.solid.specified_mpa, self.pour.mix.cement_kg_m3

        def step(share: float) -> _Step:
            usual = usual_binder(strength, share + other)
            in_proportion = planned * usual / usual_binder(strength, own + other)
            binder = max(planned, 5 * float(np.ceil(min(in_proportion, usual) / 5 - 1e-6)))
            blend = concrete.model_copy(update={kind: share, "binder_kg_m3": binder})
            words = messages.BLEND.format(
                share=f"{100 * share:.0f} %", kind=kind.replace("_", " "), binder=say(binder, "binder")
            )
            values = {kind: share, "binder_kg_m3": binder}
            return _Step(lambda pour: with_concrete(pour, blend), 2 + 4 * (share - own), words, values)

        most = min(MOST_SLAG if kind == "slag" else MOST_FLY_ASH, MOST_SLAG - other)
        return [step(tenths / 10) for tenths in range(int(10 * own + 1e-6) + 1, int(10 * most + 1e-6) + 1)]

    def _in_lifts(self) -> list[_Step]:
        def step(count: int) -> _Step:
            lifts = tuple(Lift(24.0 * _LIFT_DAYS * number, 1 / count) for number in range(count))
            words = messages.IN_LIFTS.format(
                count=count, height=say(self.pour.member.up_m / count, "length", 2), days=_LIFT_DAYS
            )
            return _Step(
                lambda pour: replace(pour.stripped_at(None), lifts=lifts),
                2 + 2 * count,
                words,
                {"lifts": count},
            )

        if len(self.pour.lifts) > 1 or self.pour.member.shape not in ("slab", "cap"):
            return []
        return [step(count) for count in (2, 3, 4) if self.pour.member.up_m / count >= _THINNEST_LIFT_M]

    def _piped(self) -> list[_Step]:
        """New pipes take water from the mains, which is about as warm as the ground."""
        had = self.pour.pipes or Pipes(
            np.inf, np.inf, max(_INLET_C, float(np.ceil(self.pour.ground_c))), *_CIRCUITS[current_system()]
        )

        def step(spacing_m: float) -> _Step:
            pipes = replace(had, spacing_m=spacing_m, vertical_m=min(spacing_m, had.vertical_m), off_h=None)
            words = messages.PIPES.format(
                diameter=say(pipes.diameter_m, "small"),
                spacing=say(spacing_m, "length"),
                length=say(pipes.length_m, "length", 0),
                flow=say(pipes.flow_l_min, "flow"),
                inlet=say(pipes.inlet_c, "temperature", 0),
            )
            values = {"pipe_spacing_m": spacing_m, "pipe_diameter_m": pipes.diameter_m, "pipe_length_m": pipes.length_m}
            values |= {"flow_l_min": pipes.flow_l_min, "inlet_c": pipes.inlet_c}
            return _Step(
                lambda pour: replace(pour, pipes=pipes), (2 if self.pour.pipes else 6) + 1 / spacing_m**2, words, values
            )

        return [
            step(each)
            for each in _PIPE_SPACINGS[current_system()]
            if each < min(had.spacing_m, self.pour.member.thickness_m)
        ]

    def _any_bars(self) -> _Step:
        """As much steel as can be fixed in two layers."""
        bars = replace(self.pour.bars or Bars(0.04), diameter_m=_BARS[current_system()][-1], spacing_m=None, layers=2)
        return _Step(lambda pour: replace(pour, bars=bars), 0, "", {"bar_m": bars.diameter_m})

    def _bars(self, pour: Pour) -> _Step | None:
        """The lightest bars that control the cracks, at a spacing that is easy to fix if there is one."""
        assert pour.bars
        strains = restrained(simulate(pour), pour.bars, *self.limits.allowances)
        least = self.pour.bars or Bars(0.0)
        kinds = [
            replace(pour.bars, diameter_m=diameter, layers=layers)
            for layers in range(least.layers, max(least.layers, 2) + 1)
            for diameter in {least.diameter_m, *_BARS[current_system()]}
            if diameter >= max(least.diameter_m, 0.008)
        ]
        step_m = BAR_STEP_M[current_system()]
        spaced = [
            replace(bars, spacing_m=spacing_needed(pour, bars, strains, self.limits.crack_mm, step_m)) for bars in kinds
        ]
        bars = min(
            (each for each in spaced if each.spacing_m),
            key=lambda each: (
                each.layers,
                (each.spacing_m or 0) < min(_EASY_SPACING_M, least.spacing_m or 1) - 0.03,
                each.area_mm2_m,
            ),
            default=None,
        )
        if bars is None:
            return None
        words = messages.REINFORCE.format(bars=messages.bars_in_words(bars), width=say(self.limits.crack_mm, "crack"))
        values = {
            "bar_m": bars.diameter_m,
            "bar_spacing_m": bars.spacing_m,
            "bar_layers": bars.layers,
            "bar_cover_m": bars.cover_m,
        }
        added = bars.area_mm2_m - (self.pour.bars.area_mm2_m if self.pour.bars else 0)
        return _Step(lambda changed: replace(changed, bars=bars), 1.5 + max(added, 0) / 2000, words, values)
