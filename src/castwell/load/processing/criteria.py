"""Criteria of capacity, on the curve of first loading. Loads ``Q`` are in kN and settlements ``s`` in mm."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from castwell.core.display import say
from castwell.load import messages
from castwell.load.processing.curve import APPLIED, Curve, at, crossing
from castwell.load.recording import Array
from castwell.load.result import Criterion, FittedLine, Hold

TITLES = {
    "davisson": "Davisson",
    "chin": "Chin-Kondner",
    "decourt": "Decourt",
    "brinch_hansen": "Brinch Hansen 80 %",
    "de_beer": "De Beer",
    "ten_percent": "10 % of the diameter",
    "plunge": "Plunge",
}
FURTHEST = 1.5
"""No extrapolation beyond this many times the largest load is a capacity."""
_STRAIGHT = {"chin": 0.95, "decourt": 0.8, "brinch_hansen": 0.8}  # the least R²

EXTRAPOLATED = tuple(_STRAIGHT)

Points = tuple[int, ...]


class Plunge(NamedTuple):
    """The load under which a pile gave way, the largest that it had held, and how far it went."""

    load_kn: float
    held_kn: float
    moved_mm: float


def plunge(curve: Curve, diameter_m: float, holds: Sequence[Hold] = (), cycle: ArrayLike = 1) -> Plunge | None:
    """Where the pile first gave way, if it did. ``cycle`` is that of each point of the curve.

    It has given way when it sheds load as it sinks; when the last tenth of the load doubles its movement, which is
    Brinch Hansen's 90 % rule, here written as a slope so that it serves coarse steps too; or when it still moves fast
    at the end of a hold. Lest a small slip count, either movement is held against Davisson's usual offset.
    """
    (load, moved), least_mm = curve, 3.81 + 1e3 * diameter_m / 120
    cycles, highest = np.broadcast_to(cycle, load.shape), np.maximum.accumulate(load)
    before = np.maximum(np.searchsorted(highest, 0.9 * load, side="right") - 1, 0)
    gained, added = moved - moved[before], load - load[before]
    gave = (gained > 1.5 * least_mm) & (load[before] > 0) & (gained * load[before] >= 9 * added * moved[before])
    for hold in holds:
        if hold.last_mm > least_mm / 2:
            gave[np.abs(moved - (hold.settlement_mm or 0)).argmin()] = True
    sustained_kn, shed = curve.sustained()
    gave[-1] |= shed
    if not gave.any():
        return None
    point = int(gave.argmax())
    under = load[: point + 1][cycles[: point + 1] == cycles[point]].max()
    held = load[:point][load[:point] < APPLIED * under].max(initial=0)
    return Plunge(float(under), max(float(held), sustained_kn if shed and sustained_kn < under else 0), moved.max())


def as_criterion(found: Plunge | None) -> Criterion:
    if found is None:
        return Criterion(why="the pile did not give way under any load")
    why = f"the pile gave way under this load; it had held {say(found.held_kn, 'force')}"
    return Criterion(load_kn=found.load_kn, settlement_mm=found.moved_mm, status="measured", why=why)


def assess(
    curve: Curve, flexibility_mm_kn: float, offset_mm: float, failure_mm: float, chosen: Mapping[str, Sequence[int]]
) -> dict[str, Criterion]:
    """Every criterion. ``chosen`` gives the numbers of the points that any of them is to fit."""
    usable = np.flatnonzero((curve.load_kn > 0) & (curve.movement_mm > 0))
    last = usable[curve.movement_mm[usable] >= 0.6 * curve.movement_mm.max()]
    default = dict.fromkeys(_STRAIGHT, last if len(last) > 4 else usable[-4:]) | {"de_beer": usable}
    points = {name: tuple(sorted(set(chosen.get(name, each.tolist())))) for name, each in default.items()}
    for name, numbers in chosen.items():
        if wrong := sorted(set(numbers) - set(usable.tolist())):
            raise messages.NO_SUCH_POINT(None, f"load.fit_points.{name}", number=wrong[0], last=len(curve.load_kn) - 1)
    found = {"davisson": davisson(curve, flexibility_mm_kn, offset_mm)}
    failure = _at_settlement(curve, failure_mm)
    yielded = "measured" in (found["davisson"].status, failure.status)
    for name, fitted in (("chin", chin), ("decourt", decourt), ("brinch_hansen", brinch_hansen)):
        few = Criterion(points=points[name], why="a line needs at least 3 points")
        found[name] = _borne(name, fitted(curve, points[name]), curve, yielded) if len(points[name]) >= 3 else few
    found["de_beer"] = de_beer(curve, points["de_beer"])
    if found["de_beer"].load_kn and curve.movement_mm.max() < offset_mm:
        found["de_beer"] = _withheld(found["de_beer"], "the pile moved too little for a break to mean yield")
    found["ten_percent"] = failure if failure.load_kn else _along_hyperbola(failure, found["chin"], curve, failure_mm)
    return found


def davisson(curve: Curve, flexibility_mm_kn: float, offset_mm: float) -> Criterion:
    """Where the curve crosses s = Q L/EA + offset. It is never extrapolated."""
    excess = curve.movement_mm - flexibility_mm_kn * curve.load_kn - offset_mm
    lines, offset = (FittedLine(slope=flexibility_mm_kn, intercept=offset_mm, r2=1),), say(offset_mm, "movement")
    if (place := crossing(excess)) is None:
        short = say(-excess[-1], "movement")
        return Criterion(lines=lines, why=f"the test ended {short} short of the line, whose offset is {offset}")
    return Criterion(
        load_kn=at(curve.load_kn, place),
        settlement_mm=at(curve.movement_mm, place),
        status="measured",
        lines=lines,
        why=f"the curve crosses the elastic line, offset by {offset}",
    )


def chin(curve: Curve, points: Points) -> Criterion:
    """The asymptote 1/b of the line s/Q = a + b s."""
    load, moved = (each[list(points)] for each in curve)
    line = straight(moved, moved / load)
    return _extrapolated(points, line, 1 / line.slope if line.slope > 0 else None)


def decourt(curve: Curve, points: Points) -> Criterion:
    """The load at which the line Q/s = C2 + C1 Q falls to zero."""
    load, moved = (each[list(points)] for each in curve)
    line = straight(load, load / moved)
    return _extrapolated(points, line, -line.intercept / line.slope if line.slope < 0 else None)


def brinch_hansen(curve: Curve, points: Points) -> Criterion:
    """The peak 1/(2 √(C1 C2)), at s = C2/C1, of the line √s/Q = C1 s + C2.

    The curve must pass through 80 % of that load at a quarter of that settlement. The peak is measured only if the test
    reached both its settlement and its load.
    """
    load, moved = (each[list(points)] for each in curve)
    line = straight(moved, np.sqrt(moved) / load)
    if line.slope <= 0 or line.intercept <= 0:
        return _extrapolated(points, line, None)
    peak, where = 0.5 / np.sqrt(line.slope * line.intercept), line.intercept / line.slope
    found, quarter = _extrapolated(points, line, peak), curve.load_at(where / 4)
    if quarter is None or abs(quarter / (0.8 * peak) - 1) > 0.1:
        return _withheld(found, "the measured curve does not pass through its 80 % point")
    if where > curve.movement_mm.max() or APPLIED * peak > curve.load_kn.max():
        return found.model_copy(update={"settlement_mm": round(where, 4)})
    why = f"its peak lies within the test, by {describe(points)}"
    return found.model_copy(update={"settlement_mm": round(where, 4), "status": "measured", "why": why})


def de_beer(curve: Curve, points: Points) -> Criterion:
    """The break between two straight lines of log Q against log s, if the second is at most half as steep."""
    if len(points) < 5:
        return Criterion(points=points, why="two lines need at least 5 points")
    y, x = (np.log10(each[list(points)]) for each in curve)

    def misfit(line: FittedLine, part: slice) -> float:
        return float(np.square(y[part] - line.intercept - line.slope * x[part]).sum())

    trials = []
    for knee in np.unique(np.linspace(2, len(x) - 3, 60).round().astype(int)):
        for parts in ((slice(knee + 1), slice(knee, None)), (slice(knee + 1), slice(knee + 1, None))):
            lines = [straight(x[part], y[part]) for part in parts]
            if len(x[parts[1]]) >= 3:
                trials.append((sum(map(misfit, lines, parts)), lines))
    left, (first, second) = min(trials, key=lambda trial: trial[0])
    if first.slope > 0 and second.slope <= 0.5 * first.slope and left < 0.25 * misfit(straight(x, y), slice(None)):
        corner = (second.intercept - first.intercept) / (first.slope - second.slope)
        if x.min() < corner < x.max():
            return Criterion(
                load_kn=min(10 ** (first.intercept + first.slope * corner), curve.load_kn.max()),
                settlement_mm=10**corner,
                status="measured",
                points=points,
                lines=(first, second),
                why=f"the break in {describe(points)}; it marks yield, not failure",
            )
    return Criterion(points=points, why="the logarithms show no plain break")


def straight(x: Array, y: Array) -> FittedLine:
    """By least squares. Points with one ``x`` give a level line that explains nothing."""
    dx, dy = x - x.mean(), y - y.mean()
    if dx @ dx <= 1e-18 * (x @ x) or dy @ dy <= 1e-18 * (y @ y):
        return FittedLine(slope=0, intercept=y.mean(), r2=0)
    slope = dx @ dy / (dx @ dx)
    return FittedLine(slope=slope, intercept=y.mean() - slope * x.mean(), r2=slope * (dx @ dy) / (dy @ dy))


def describe(points: Points) -> str:
    unbroken = points[-1] - points[0] == len(points) - 1
    return f"points {points[0]} to {points[-1]}" if unbroken else f"points {', '.join(map(str, points))}"


def _extrapolated(points: Points, line: FittedLine, limit_kn: float | None) -> Criterion:
    if limit_kn is None:
        return Criterion(points=points, lines=(line,), why=f"{describe(points)} bend towards no limit")
    lines = (line.model_copy(update={"limit_kn": round(limit_kn, 4)}),)
    return Criterion(
        load_kn=limit_kn, status="extrapolated", points=points, lines=lines, why=f"from {describe(points)}"
    )


def _withheld(criterion: Criterion, why: str) -> Criterion:
    return Criterion(points=criterion.points, lines=criterion.lines, why=why)


def _borne(name: str, criterion: Criterion, curve: Curve, yielded: bool) -> Criterion:
    """The criterion, unless the readings can't bear it."""
    if criterion.load_kn is None:
        return criterion
    if (times := criterion.load_kn / curve.load_kn.max()) > FURTHEST:
        return _withheld(criterion, f"its limit is {times:.1f} times the largest load, too far to extrapolate")
    if times < 0.97:
        return _withheld(criterion, "its limit is less than a load that the pile carried")
    if not yielded:
        return _withheld(criterion, "the test stopped before Davisson's line, too early to extrapolate")
    if criterion.lines[0].r2 < _STRAIGHT[name]:
        return _withheld(criterion, f"{describe(criterion.points)} do not lie on a straight line")
    return criterion


def _at_settlement(curve: Curve, settlement_mm: float) -> Criterion:
    wanted = say(settlement_mm, "movement")
    if (load := curve.load_at(settlement_mm)) is None:
        return Criterion(why=f"the pile moved {say(curve.movement_mm.max(), 'movement')} of the {wanted} needed")
    return Criterion(load_kn=load, settlement_mm=settlement_mm, status="measured", why=f"the load at {wanted}")


def _along_hyperbola(unreached: Criterion, hyperbola: Criterion, curve: Curve, settlement_mm: float) -> Criterion:
    """On Chin's hyperbola, if that is borne out and the test went at least half of the way."""
    if hyperbola.load_kn is None or settlement_mm > 2 * curve.movement_mm.max():
        return unreached
    line = hyperbola.lines[0]
    return Criterion(
        load_kn=settlement_mm / (line.intercept + line.slope * settlement_mm),
        settlement_mm=settlement_mm,
        status="extrapolated",
        points=hyperbola.points,
        why=f"at {say(settlement_mm, 'movement')} on Chin's hyperbola, {hyperbola.why}",
    )
