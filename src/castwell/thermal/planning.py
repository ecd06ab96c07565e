"""Planning a test: how warm the foundation will get, when to read it, and what each choice of wires would find.

Detection is measured, not assumed: inclusions of growing size are simulated in this foundation, read through imperfect
cages and sensors, and given to the same network that checks real ones.
"""

from dataclasses import dataclass, field, replace
from itertools import product
from typing import Any, Literal

import numpy as np
from scipy.optimize import isotonic_regression
from threadpoolctl import threadpool_limits

from castwell.concrete.mix import Mix
from castwell.core.display import track
from castwell.core.pile import Pile
from castwell.core.reasons import Interval, Number, Record
from castwell.learning.archive import Arrays
from castwell.thermal import messages
from castwell.thermal.cage import Cage
from castwell.thermal.model import features, inference
from castwell.thermal.model.trained import MARGIN, PileModel, load_model
from castwell.thermal.physics.flaws import Flaw, inclusion_taking
from castwell.thermal.physics.pile import BuiltPile, ConcreteBatch, SoilBed, Weather, solve_pile
from castwell.thermal.physics.stack import Array
from castwell.thermal.rules import EARLIEST_END_H
from castwell.thermal.training import batches, dataset
from castwell.thermal.training.prior import Logging, Stretch, ThermalPrior

Place = Literal["edge", "halfway", "core", "joint"]
WIRES = {2: (0, 0.8), 4: (0, 3.2), 6: (0.38, 9), 8: (0.38, 9), 12: (2.5, 9), 16: (3.2, 9)}  # and for which diameters
FACE_SPACINGS_M = (1.6, 1.1, 0.75)  # between the wires on a panel's face, at most
LOSSES = np.array([0.02, 0.03, 0.045, 0.07, 0.1, 0.14, 0.2, 0.28, 0.4, 0.55])  # in a panel, half of these
_FOUND = 0.9
_SHORTEST_H = 12.0
_OUTER = 0.9  # an inclusion at the edge has its centre at this share of the way out
_FROM_JOINT_M = 0.2  # a panel's last wires
_LENGTH_M, _TOPS_M = 14.4, (2.5, 6.5, 10.5)
_PILES_PER_LOSS, _CAGES_PER_PILE = 4, 3


@dataclass(frozen=True)
class Setting:
    """The foundation that is planned, and how it will be read.

    Attributes
    ----------
    diameter_m, width_m, thickness_m
        The diameter of a round pile, or else the two sides of a panel.
    cover_m
        From the wires to the design edge.
    mix, soil, placing_c, ground_c
        The concrete and the ground, and the temperature of each when the concrete is placed.
    until_h, probe_h
        For how long wires will be logged; or, in place of that, when a probe will be lowered.
    """

    diameter_m: float | None = None
    cover_m: float = 0.1
    mix: Mix = field(default_factory=Mix)
    soil: SoilBed = field(default_factory=SoilBed)
    placing_c: float = 20.0
    ground_c: float = 14.0
    until_h: float = 72.0
    width_m: float | None = None
    thickness_m: float | None = None
    probe_h: float | None = None


class Detection(Record):
    """The smallest loss, by an inclusion 1 m tall, that is found nine times in ten. Null if none that was tried is.

    ``wires`` are those round the cage, or on both faces of a panel.
    """

    wires: int
    central: bool
    smallest_loss: dict[Place, Number | None]


class Plan(Record):
    """What a planned test would show.

    Attributes
    ----------
    wire_peak_c, wire_peak_h, core_peak_c, core_peak_h
        The highest temperatures at the wires and in the core, and their hours after the pour.
    best_time_h, dip_k
        When a loss of 10 % at each place cools the nearest wire most, and by how much.
    detection, tried
        What each choice of wires would find; and the least and the largest loss that were simulated.
    model
        The network's identifier.
    """

    version: int = 1
    wire_peak_c: Number
    wire_peak_h: Number
    core_peak_c: Number
    core_peak_h: Number
    best_time_h: dict[Place, Number]
    dip_k: dict[Place, Number]
    detection: tuple[Detection, ...]
    tried: Interval = (0.02, 0.55)
    model: str


def plan(setting: Setting, *, seed: int = 1, model: PileModel | None = None) -> Plan:
    """How warm a planned pile or panel will get, when to read it, and what each choice of wires would find.

    Parameters
    ----------
    setting
        The foundation, its mix and its ground, in metres, °C and hours.
    seed
        For the bores, the cages and the sensors' errors that are drawn. The smallest losses move a little with it.
    model
        One from `load_model`, in place of the model that ships with castwell.

    Returns
    -------
    The peaks, the best times and the smallest losses. All are simulated.

    Raises
    ------
    InputError
        If the model doesn't know such a foundation or such a test.
    """
    model = model or load_model()
    cages = _cages(setting, model)
    planned = _Planned(np.random.default_rng(seed), setting, cages[0])
    losses = LOSSES / 2 if planned.half_width_m else LOSSES
    rates: list[list[Array]] = [[] for _ in cages]  # for each cage, by loss and place
    for loss in track(losses, "Simulating inclusions", len(losses)):
        unsettled = [number for number, own in enumerate(rates) if not _is_settled(own)]
        if unsettled:
            found = _found(planned, [cages[number] for number in unsettled], loss, model)
            for number, rate in zip(unsettled, found, strict=True):
                rates[number].append(rate)
    detection = []
    for cage, own in zip(cages, rates, strict=True):
        smallest = {
            place: _nine_in_ten(each, losses) for place, each in zip(planned.places, np.transpose(own), strict=True)
        }
        detection.append(Detection(wires=(~cage.central).sum(), central=cage.central.any(), smallest_loss=smallest))
    temperatures = _temperatures(planned, cages[-1].radius_m)
    return Plan(**temperatures, detection=detection, tried=losses[[0, -1]], model=model.identifier)


def _is_settled(rates: list[Array]) -> bool:
    """Whether two sizes in a row were found at every place, so that no larger one need be tried."""
    return len(rates) >= 2 and bool(np.min(rates[-2:]) >= _FOUND)


@threadpool_limits.wrap(1, "blas")  # as in a check, the matrices are too small to share
def _found(planned: "_Planned", cages: list[Cage], loss: float, model: PileModel) -> Array:
    """The share of the inclusions of this size that the network finds, as (cage, place)."""
    hits = []
    for _ in range(_PILES_PER_LOSS):
        for case in planned.cases(loss, cages * _CAGES_PER_PILE):
            survey = replace(batches.survey(case, planned), probe=planned.setting.probe_h is not None)
            candidates = inference.candidates(inference.read_levels(model.weights, survey), survey.levels.depth_m)
            alarms = [c for c in candidates if c.score >= model.calibration.of(survey.form).alarm_score]
            hits.append([any(inference.matches(c.top_m, c.bottom_m, top, top + 1) for c in alarms) for top in _TOPS_M])
    return np.reshape(hits, (-1, len(cages), len(_TOPS_M))).mean(0)


def _cages(setting: Setting, model: PileModel) -> list[Cage]:
    """The choices of wires that suit the foundation, and that the model knows."""
    diameter, width, thickness, cover = setting.diameter_m, setting.width_m, setting.thickness_m, setting.cover_m
    ranges = model.ranges

    def knows(name: str, value: float) -> bool:
        low, high = ranges.get(name, ranges["diameter_m"])
        return low / MARGIN <= value <= high * MARGIN

    def require(**sizes: float) -> None:
        for name, value in sizes.items():
            if not knows(f"{name}_m", value):
                raise messages.PLAN_UNTRAINED(name=name, known=ranges[f"{name}_m"], value=value)

    if [size is not None for size in (diameter, width, thickness)] not in ([True, False, False], [False, True, True]):
        raise messages.PLAN_SECTION()
    if not model.calibration.knows("panel" if width else "cage") or (
        setting.probe_h is not None and not model.calibration.knows("probe")
    ):
        raise messages.PLAN_UNTRAINED_FORM()
    cages = []
    if width and thickness:
        require(width=width, thickness=thickness, cover=cover)
        counts = {min(int(np.ceil(width / apart)) + 1, int(ranges["wires"][1]) // 2) for apart in FACE_SPACINGS_M}
        for count in sorted(counts):
            face = np.linspace(-1, 1, count) * (width / 2 - _FROM_JOINT_M) + 1j * (thickness / 2 - cover)
            cages.append(Cage.of_panel(np.append(face, -face), width / 2, thickness / 2))
    elif diameter:
        require(diameter=diameter)
        if model.calibration.knows("axis") and knows("axis_diameter_m", diameter):
            cages.append(Cage.on_axis(diameter / 2))
        if knows("cage_diameter_m", diameter) and cover <= diameter / 3:
            require(cover=cover)
            for (count, (least, most)), central in product(WIRES.items(), ([], [np.nan])):
                if least <= diameter <= most and knows("wires", count):
                    azimuth = np.append(2 * np.pi * np.arange(count) / count, central)
                    cages.append(Cage(azimuth, diameter / 2 - cover, cover))
    if not cages or cover > (thickness or np.inf) / 3 or min(setting.until_h, setting.probe_h or np.inf) < _SHORTEST_H:
        raise messages.PLAN_IMPOSSIBLE()
    return cages


def _nine_in_ten(rates: Array, losses: Array) -> float | None:
    rates = isotonic_regression(rates).x
    if rates[-1] < _FOUND:
        return None
    first = int((rates >= _FOUND).argmax())
    pair = slice(max(first - 1, 0), first + 1)
    return float(np.interp(_FOUND, rates[pair], losses[pair]))


def _temperatures(planned: "_Planned", reach_m: float) -> dict[str, Any]:
    """From a perfect foundation, with and without the inclusions, read by wires in line with them and in the core."""
    hours = np.arange(0, 168.5, 0.5)
    sound = replace(planned.ideal(), bore_m=lambda azimuth, depth: planned.edge_m + 0 * depth)
    wires = [1j * reach_m, planned.half_width_m - _FROM_JOINT_M + 1j * reach_m] if planned.half_width_m else [reach_m]

    def solve(pile: BuiltPile) -> Array:
        solution = solve_pile(pile, lambda depth: np.outer([*wires, 0j], np.ones_like(depth)), hours[-1])
        return solution.at(np.add(_TOPS_M, 0.5), hours)

    curves = solve(sound)
    dips = (curves - solve(replace(sound, flaws=planned.inclusions(0.1, in_line=True))))[:-1].max(0)
    dips[:, hours < EARLIEST_END_H] = 0  # at first an inclusion is cool only because it is as cold as the ground
    wire, core = curves[[0, -1], 1]
    return {
        "wire_peak_c": wire.max(),
        "wire_peak_h": hours[wire.argmax()],
        "core_peak_c": core.max(),
        "core_peak_h": hours[core.argmax()],
        "best_time_h": dict(zip(planned.places, hours[dips.argmax(1)], strict=True)),
        "dip_k": dict(zip(planned.places, dips.max(1), strict=True)),
    }


class _Planned(ThermalPrior):
    """The planned foundation. Its bore, its cage's wandering and its sensors' errors are drawn as in the training."""

    def __init__(self, rng: np.random.Generator, setting: Setting, cage: Cage) -> None:
        super().__init__(rng)
        self.setting, self.chosen = setting, cage
        self.edge_m, self.half_width_m = cage.radius_m + cage.cover_m, cage.half_width_m
        self.places: tuple[Place, ...] = ("edge", "joint" if self.half_width_m else "halfway", "core")
        diameter = setting.diameter_m or 4 * np.sqrt(self.half_width_m * self.edge_m / np.pi)
        sides = {"diameter_m": diameter, "width_m": setting.width_m, "thickness_m": setting.thickness_m}
        self.pile = Pile.trusted(**sides, design_length_m=_LENGTH_M)

    def ideal(self) -> BuiltPile:
        setting = self.setting
        return BuiltPile(
            length_m=_LENGTH_M,
            bore_m=self.bore(self.pile, (0, _LENGTH_M)),
            batches=[ConcreteBatch(setting.mix, setting.placing_c)],
            ground_c=lambda depth: np.full_like(depth, setting.ground_c),
            layers=[setting.soil],
            weather=Weather(setting.ground_c),
            half_width_m=self.half_width_m,
        )

    def inclusions(self, loss: float, in_line: bool = False) -> list[Flaw]:
        """One at each place. Unless they are ``in_line`` with a wire, they lie anywhere round the edge."""
        edge, half_width = self.edge_m, self.half_width_m
        anywhere = np.zeros(3) if in_line else self.rng.uniform(-1, 1, 3)
        centres = np.array([_OUTER, _OUTER / 2, 0]) * edge * np.exp(1j * np.pi * anywhere)
        if half_width:
            along = anywhere * (half_width - edge)
            centres = np.array([along[0] + 1j * _OUTER * edge, half_width + 1j * anywhere[1] * edge, along[2]])
        return [
            inclusion_taking(loss, at, top, top + 1, edge, half_width) for top, at in zip(_TOPS_M, centres, strict=True)
        ]

    def cases(self, loss: float, cages: list[Cage]) -> list[Arrays]:
        """One foundation with an inclusion at each place, read by each of the cages in turn."""
        whole: Stretch = (0.0, _LENGTH_M)
        wirings = []
        for cage in cages:
            self.chosen = cage
            wirings.append(replace(self.wiring(self.pile, whole, 0.3), blur_m=0.0))
        return dataset.solve_cases(self.pile, replace(self.ideal(), flaws=self.inclusions(loss)), wirings, whole, 0.3)

    def cage(self, pile: Pile) -> Cage:
        if self.half_width_m:
            return self.chosen
        return replace(self.chosen, azimuth_rad=(self.chosen.azimuth_rad + self.between(0, 2 * np.pi)) % (2 * np.pi))

    def logging(self, fibre: bool) -> Logging:
        usual = super().logging(fibre)
        if self.setting.probe_h is None:
            return replace(usual, interval_h=0.25, start_h=1.0, end_h=self.setting.until_h)
        once = features.KNOTS_H[np.abs(features.KNOTS_H - self.setting.probe_h).argmin()]
        return replace(usual, interval_h=np.inf, start_h=once, end_h=once)

    def lose(self, readings: Array, hours: Array) -> None:
        """A plan supposes that every wire works."""
