"""Planning a test: how warm the pile will get, when to read it, and what each cage of wires would find.

Detection is measured, not assumed: inclusions of growing size are simulated in this pile, read through imperfect
cages and sensors, and given to the same model that checks real piles.
"""

from dataclasses import dataclass, field, replace
from itertools import product
from typing import Any, Literal

import numpy as np
from scipy.optimize import brentq, isotonic_regression

from castwell.concrete.mix import Mix
from castwell.core.display import track
from castwell.core.pile import Pile
from castwell.core.reasons import Number, Record
from castwell.learning.archive import Arrays
from castwell.thermal import messages
from castwell.thermal.cage import Cage
from castwell.thermal.model import inference
from castwell.thermal.model.trained import MARGIN, PileModel, load_model
from castwell.thermal.physics.flaws import Flaw, Pocket
from castwell.thermal.physics.pile import Batch, BuiltPile, Layer, Weather, solve_pile
from castwell.thermal.physics.stack import Array
from castwell.thermal.training import batches, dataset
from castwell.thermal.training.prior import Logging, Stretch, ThermalPrior

Place = Literal["edge", "halfway", "core"]
PLACES: dict[Place, float] = {"edge": 0.9, "halfway": 0.45, "core": 0.0}  # the inclusion's centre, over the radius
WIRES = (4, 6, 8)
LOSSES = np.array([0.02, 0.03, 0.045, 0.07, 0.1, 0.14, 0.2, 0.28, 0.4, 0.55])
_LENGTH_M, _TOPS_M = 14.4, (2.5, 6.5, 10.5)
_PILES_PER_LOSS, _CAGES_PER_PILE = 4, 3


@dataclass(frozen=True)
class Setting:
    """The pile that is planned, and for how long it will be logged."""

    diameter_m: float
    cover_m: float = 0.1
    mix: Mix = field(default_factory=Mix)
    soil: Layer = field(default_factory=Layer)
    placing_c: float = 20.0
    ground_c: float = 14.0
    until_h: float = 72.0


class Detection(Record):
    """The smallest loss, by an inclusion 1 m tall, that is found nine times in ten. Null if none up to 55 % is."""

    wires: int
    central: bool
    smallest_loss: dict[Place, Number | None]


class Plan(Record):
    """``best_time_h`` is when a loss of 10 % at each place cools the nearest wire most, by ``dip_k``."""

    version: int = 1
    wire_peak_c: Number
    wire_peak_h: Number
    core_peak_c: Number
    core_peak_h: Number
    best_time_h: dict[Place, Number]
    dip_k: dict[Place, Number]
    detection: tuple[Detection, ...]
    model: str


def plan(setting: Setting, *, seed: int = 1, model: PileModel | None = None) -> Plan:
    """How warm a planned pile will get, when to read it, and what each cage of wires would find.

    Parameters
    ----------
    setting
        The pile, its mix and its ground, in metres, °C and hours.
    seed
        For the bores, the cages and the sensors' errors that are drawn. The smallest losses move a little with it.
    model
        One from `load_model`, in place of the model that ships with castwell.
    """
    model = model or load_model()
    for name, value in (("diameter", setting.diameter_m), ("cover", setting.cover_m)):
        low, high = model.ranges[f"{name}_m"]
        if not low / MARGIN <= value <= high * MARGIN:
            raise messages.PLAN_UNTRAINED(name=name, known=(low, high), value=value)
    if setting.cover_m > setting.diameter_m / 3 or setting.until_h < 12:
        raise messages.PLAN_IMPOSSIBLE()
    world = _Planned(np.random.default_rng(seed), setting)
    layouts = list(product(WIRES, (False, True)))
    found = np.zeros((len(LOSSES), len(layouts), len(PLACES)))
    trials = list(product(range(len(LOSSES)), range(_PILES_PER_LOSS)))
    for size, _ in track(trials, "Simulating inclusions", len(trials)):
        for case in world.cases(LOSSES[size]):
            survey = batches.survey(case, world)
            for central, wires in ((True, slice(None)), (False, slice(-1))):
                part = replace(survey, temperature_c=survey.temperature_c[wires], azimuth_rad=survey.azimuth_rad[wires])
                candidates = inference.candidates(inference.read_levels(model.weights, part), part.levels.depth_m)
                alarms = [c for c in candidates if c.score >= model.calibration.alarm_score]
                hits = [any(inference.matches(c.top_m, c.bottom_m, top, top + 1) for c in alarms) for top in _TOPS_M]
                found[size, layouts.index((len(survey.azimuth_rad) - 1, central))] += hits
    found /= _PILES_PER_LOSS * _CAGES_PER_PILE
    detection = [
        Detection(
            wires=wires, central=central, smallest_loss=dict(zip(PLACES, map(_nine_in_ten, rates.T), strict=True))
        )
        for (wires, central), rates in zip(layouts, found.swapaxes(0, 1), strict=True)
    ]
    return Plan(**_temperatures(world), detection=tuple(detection), model=model.identifier)


def _nine_in_ten(rates: Array) -> float | None:
    rates = isotonic_regression(rates).x
    if rates[-1] < 0.9:
        return None
    first = int((rates >= 0.9).argmax())
    pair = slice(max(first - 1, 0), first + 1)
    return float(np.interp(0.9, rates[pair], LOSSES[pair]))


def _temperatures(world: "_Planned") -> dict[str, Any]:
    """From a perfect pile, with and without the inclusions, read by a wire in line with them and one on the axis."""
    setting, hours = world.setting, np.arange(0, 168.5, 0.5)
    radius = setting.diameter_m / 2
    sound = replace(world.ideal(), bore_m=lambda azimuth, depth: radius + 0 * depth)

    def solve(pile: BuiltPile) -> Array:
        solution = solve_pile(
            pile, lambda depth: np.outer([radius - setting.cover_m, 0j], np.ones_like(depth)), hours[-1]
        )
        return solution.at(np.add(_TOPS_M, 0.5), hours)

    curves = solve(sound)
    dips = (curves - solve(replace(sound, flaws=[replace(f, azimuth_rad=0.0) for f in world.inclusions(0.1)])))[0]
    wire, core = curves[:, 1]
    return {
        "wire_peak_c": wire.max(),
        "wire_peak_h": hours[wire.argmax()],
        "core_peak_c": core.max(),
        "core_peak_h": hours[core.argmax()],
        "best_time_h": dict(zip(PLACES, hours[dips.argmax(1)], strict=True)),
        "dip_k": dict(zip(PLACES, dips.max(1), strict=True)),
    }


class _Planned(ThermalPrior):
    """The planned pile. Its bore, its cage's wandering and its sensors' errors are drawn as in the training."""

    def __init__(self, rng: np.random.Generator, setting: Setting) -> None:
        super().__init__(rng)
        self.setting, self.wires = setting, WIRES[0]
        self.pile = Pile.trusted(diameter_m=setting.diameter_m, design_length_m=_LENGTH_M)

    def ideal(self) -> BuiltPile:
        setting = self.setting
        return BuiltPile(
            length_m=_LENGTH_M,
            bore_m=self.bore(self.pile, (0, _LENGTH_M)),
            batches=[Batch(setting.mix, setting.placing_c)],
            ground_c=lambda depth: np.full_like(depth, setting.ground_c),
            layers=[setting.soil],
            weather=Weather(setting.ground_c),
        )

    def inclusions(self, loss: float) -> list[Flaw]:
        radius = self.setting.diameter_m / 2

        def inclusion(top: float, out: float) -> Flaw:
            def sized(size: float) -> Flaw:
                return Flaw("inclusion", top, top + 1, Pocket(size, out * radius), azimuth)

            azimuth = self.between(0, 2 * np.pi)
            return sized(brentq(lambda size: sized(size).measure(radius).loss - loss, 0, 2 * radius, xtol=1e-4))

        return [inclusion(top, out) for top, out in zip(_TOPS_M, PLACES.values(), strict=True)]

    def cases(self, loss: float) -> list[Arrays]:
        """One pile with an inclusion at each place, read by several cages of each size. The last wire is central."""
        whole: Stretch = (0.0, _LENGTH_M)
        wirings = []
        for self.wires in WIRES * _CAGES_PER_PILE:
            wirings.append(replace(self.wiring(self.pile, whole, 0.3), blur_m=0.0))
        return dataset.solve_cases(self.pile, replace(self.ideal(), flaws=self.inclusions(loss)), wirings, whole, 0.3)

    def cage(self, pile: Pile) -> Cage:
        azimuth = np.append(2 * np.pi * (np.arange(self.wires) + self.rng.random()) / self.wires, np.nan)
        return Cage(azimuth, pile.diameter_m / 2 - self.setting.cover_m, self.setting.cover_m)

    def logging(self, fibre: bool) -> Logging:
        return replace(super().logging(fibre), interval_h=0.25, start_h=1.0, end_h=self.setting.until_h)

    def lose(self, readings: Array, hours: Array) -> None:
        """A plan supposes that every wire works."""
