"""The smallest changes that would make a pour pass."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from castwell.core.display import say
from castwell.core.names import capitalised
from castwell.slab.allowed_heat import LEANEST_KG_M3
from castwell.slab.config import LATEST_STRIPPING_D, Limits
from castwell.slab.messages import joined
from castwell.slab.prediction.pour import Pour
from castwell.slab.result import Change
from castwell.slab.rules import earliest_strip_day, first_passing, passes

_COVERED_DAYS = (28, 60, LATEST_STRIPPING_D)
_COLDEST_C = 5.0
_INSULATION_STEP, _BINDER_STEP = 0.05, 5.0
_INSULATION = (2, 5, 10, 20, 30, 45, 60)  # in steps
_COMBINED_INSULATION = (0.0, 0.5, 1.0, 2.0)
_COMBINED_COOLING_K = (0.0, 5.0, 10.0)


def smallest_changes(pour: Pour, limits: Limits) -> list[Change]:
    """Alternatives, each solved and found to pass: one change at a time, or several where no single one will do.

    A change that only just passes would need its covers for months, so those that let them off early come first.
    """

    def described(found: Iterable[Pour | None]) -> list[Change]:
        changes = (_described(pour, changed, limits) for changed in found if changed)
        return [change for change in changes if change]

    covered = pour.stripped_at(None)
    longer = described([covered] if covered != pour and passes(covered, limits) else [])
    for days in _COVERED_DAYS:
        search = _Search(pour, limits, days)
        single = described([search.cooler(pour), search.insulated(pour), search.leaner(pour)])
        if changes := [*longer, *single] or described(search.combined()):
            return changes
    return []


class _Search:
    """Each method gives the nearest pour that passes, if there is one. Covers with no time stay on for ``days``."""

    def __init__(self, pour: Pour, limits: Limits, days: int) -> None:
        self.pour, self.limits, self.days = pour, limits, days

    def passes(self, pour: Pour) -> bool:
        return passes(pour.stripped_at(24.0 * self.days) if pour.has_untimed_covers else pour, self.limits)

    def cooler(self, pour: Pour) -> Pour | None:
        def by(kelvin: int) -> Pour:
            return replace(pour, placing_c=pour.placing_c - kelvin)

        kelvin = first_passing(lambda kelvin: self.passes(by(kelvin)), _ladder(pour.placing_c - _COLDEST_C), 0)
        return None if kelvin is None else by(kelvin)

    def insulated(self, pour: Pour) -> Pour | None:
        steps = first_passing(lambda steps: self.passes(pour.insulated(steps * _INSULATION_STEP)), _INSULATION, 0)
        return None if steps is None else pour.insulated(steps * _INSULATION_STEP)

    def leaner(self, pour: Pour) -> Pour | None:
        top = -(-pour.mix.cement_kg_m3 // _BINDER_STEP)

        def by(steps: int) -> Pour:
            return pour.with_binder((top - steps) * _BINDER_STEP)

        steps = first_passing(lambda steps: self.passes(by(steps)), _ladder(top - LEANEST_KG_M3 / _BINDER_STEP), 0)
        return None if steps is None else by(steps)

    def combined(self) -> Iterator[Pour | None]:
        """With the covers kept on and more added: the least cooling, the least cut in binder, or some of each."""
        covered = self.pour.stripped_at(None)
        wrapped = [covered.insulated(resistance) if resistance else covered for resistance in _COMBINED_INSULATION]

        def leanest(pours: list[Pour]) -> Pour | None:
            return max(filter(None, map(self.leaner, pours)), key=lambda pour: pour.mix.cement_kg_m3, default=None)

        cooled = max(filter(None, map(self.cooler, wrapped)), key=lambda pour: pour.placing_c, default=None)
        yield cooled
        richest = 0.0
        for kelvin in (0.0,) if cooled else _COMBINED_COOLING_K:
            placing_c = covered.placing_c - kelvin
            if not kelvin or placing_c >= _COLDEST_C:
                lean = leanest([replace(pour, placing_c=placing_c) for pour in wrapped])
                if lean and lean.mix.cement_kg_m3 > richest:  # cooling must buy something
                    richest = lean.mix.cement_kg_m3
                    yield lean


def _ladder(most: float) -> list[int]:
    return sorted({int(most * quarter / 4) for quarter in range(1, 5)})


def _described(pour: Pour, changed: Pour, limits: Limits) -> Change | None:
    """None if the covers could then never come off."""
    steps: list[str] = []
    values: dict[str, float] = {}
    if changed.placing_c != pour.placing_c:
        values["placing_c"] = changed.placing_c
        steps.append(f"place at {say(changed.placing_c, 'temperature')}")
    if (binder := changed.mix.cement_kg_m3) != pour.mix.cement_kg_m3:
        values["binder_kg_m3"] = binder
        steps.append(f"use {say(binder, 'binder')} of binder at the same strength")
    if len(changed.covers) > len(pour.covers):
        values["added_insulation_m2k_w"] = added = changed.covers[-1].resistance_m2k_w
        steps.append(f"add {say(added, 'resistance')} of insulation to the {joined(pour.member.faces)}")
    if changed.has_untimed_covers:
        if (day := earliest_strip_day(changed, limits)) is None:
            return None
        values["strip_day"] = day
        steps.append(f"keep the {joined(cover.name for cover in changed.last_covers)} on until day {day}")
    text = ", ".join(steps[:-1]) + (", and " if len(steps) > 1 else "") + steps[-1]
    return Change.model_validate({"text": f"{capitalised(text)}.", **values})
