"""Batches to train on, and what counts as a wrong answer."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from castwell.learning.archive import Arrays
from castwell.learning.layers import Namespace, Tensor, Weights, cross_entropy, softplus
from castwell.thermal.cage import Layout
from castwell.thermal.model import features, network
from castwell.thermal.physics.flaws import KINDS
from castwell.thermal.training.dataset import STEPS_PER_KELVIN, FlawColumns
from castwell.thermal.training.disturbances import disturb
from castwell.thermal.training.prior import ThermalPrior

# Batches are padded to a few shapes, so that few are compiled.
_WIRES, _LEVELS = (1, 4, 6, 8, 12, 20), (36, 48, features.MOST_LEVELS)
_MOST_FLAWS = 4
_PILES = 32
PROBED = {"cage": 0.2, "axis": 0.04, "panel": 0.08}  # the share of each layout that is read by a probe


class PileBatches:
    """Stored cases, sorted by shape, each read afresh by a newly drawn instrument whenever it is used."""

    def __init__(self, cases: Sequence[Arrays]) -> None:
        self.groups: dict[tuple[int, int], list[Arrays]] = defaultdict(list)
        for case in cases:
            wires = next(size for size in _WIRES if size >= len(case["azimuth_rad"]))
            levels = next(size for size in _LEVELS if size >= len(case["design"]) and (size > 36 or wires < 8))
            self.groups[wires, levels].append(case)
        self.shapes = list(self.groups)
        self.shares = np.array([len(self.groups[shape]) for shape in self.shapes]) / len(cases)

    def batch(self, rng: np.random.Generator, step: int = 0) -> Arrays:
        wires, levels = shape = self.shapes[rng.choice(len(self.shapes), p=self.shares)]
        group, prior = self.groups[shape], ThermalPrior(rng)
        batch: Arrays = {}
        for row, index in enumerate(rng.integers(len(group), size=_PILES)):
            for name, values in example(group[index], prior).items():
                if name not in batch:
                    batch[name] = np.zeros((_PILES, *_padded(name, values.shape, wires, levels)), "f4")
                batch[name][row][tuple(map(slice, values.shape))] = values
        return batch


def _padded(name: str, shape: tuple[int, ...], wires: int, levels: int) -> tuple[int, ...]:
    if name in ("curves", "sensor", "shares", "cover_change_m"):
        return (wires, levels, *shape[2:])
    fixed = {"pile": shape, "direction": (wires, 2), "operators": (shape[0], wires, wires)}
    return fixed.get(name, (levels, *shape[1:]))


def survey(case: Arrays, prior: ThermalPrior, probe: bool = False) -> features.Survey:
    """A stored case, as a newly drawn instrument would have recorded it."""
    spacing, blur = case["instrument"].tolist()
    logging, hours = prior.logging(fibre=blur > 0), features.KNOTS_H
    averaged = np.maximum(2 * features.KNOT_REACH_H / logging.interval_h, 1)
    true = disturb(case["temperature"] / np.float32(STEPS_PER_KELVIN), case["depth_m"], case["azimuth_rad"], prior)
    readings = logging.instrument.read(true, hours, prior.rng, np.ones(1) if probe else averaged)
    prior.lose(readings, hours)
    read = (hours >= logging.start_h) & (hours <= logging.end_h)
    if probe:
        peak_h = hours[true[:, true.shape[1] // 2].mean(0).argmax()]
        wanted = [max(peak_h * prior.mostly((0.55, 1.05), (0.3, 2)), prior.between(11, 15))]
        wanted += [prior.between(8, 72) for _ in range(prior.rng.choice(6, p=[0.72, 0.12, 0.07, 0.04, 0.03, 0.02]))]
        read = np.isin(hours, hours[np.abs(hours - np.array(wanted)[:, None]).argmin(1)])
    readings[..., ~read] = np.nan
    seen = features.Survey(readings, case["depth_m"], case["azimuth_rad"], spacing, case["design"], probe=probe)
    if np.isnan(readings[seen.ring]).all():
        return survey(case, prior, probe)
    return replace(seen, places=case.get("places", seen.places))


def layout(case: Arrays) -> Layout:
    if len(case.get("places", ())):
        return "panel"
    return "axis" if np.isnan(case["azimuth_rad"]).all() else "cage"


def misdescribe(case: Arrays, prior: ThermalPrior) -> Arrays:
    """The case with the small untruths of a real pile file, none of which is a defect.

    Concrete may stand above the stated head or below the stated toe, a casing may go unmentioned, and the cover
    and the distance to the toe are nominal.
    """
    design, flaws = case["design"].copy(), case["flaws"].copy()
    (levels, to_toe, _, cover, casing, _, _), flaw = features.Levels(*design.T), FlawColumns(*flaws.T)
    above, below = (int(prior.between(1, 4)) * prior.chance(0.07) for _ in range(2))
    shift = levels[above] - levels[0]
    for column in (levels, flaw.top_m, flaw.bottom_m):
        column -= shift
    to_toe -= to_toe[-1 - below] - to_toe[-1] + prior.rng.normal(0, 0.04) * prior.chance(0.2)
    to_toe.clip(0, out=to_toe)
    cover += prior.rng.normal(0, 0.012) * prior.chance(0.15)
    casing *= prior.chance(0.8)
    kept, depth = slice(above, len(design) - below), case["depth_m"] - shift
    inside = (depth >= 0) & (depth < levels[-1 - below] + to_toe[-1 - below] + 0.1)
    return case | {
        "design": design[kept],
        "depth_m": depth[inside],
        "temperature": case["temperature"][:, inside],
        "flaws": flaws,
        "offset_m": case["offset_m"][kept],
        "cover_m": case["cover_m"][:, kept],
        "radius_m": case.get("radius_m", np.zeros(len(design)))[kept],
    }


def even_out(case: Arrays, prior: ThermalPrior) -> Arrays:
    """Now and then, the case as if its bore, cage and flaws were perfectly round.

    Drawn necks almost never are, and the network would learn to call whatever is round weak concrete.
    """
    flaw, ring = FlawColumns(*case["flaws"].T), ~np.isnan(case["azimuth_rad"])
    lopsided = (flaw.kind == KINDS.index("inclusion")) | (np.hypot(flaw.north, flaw.east) > 0.35)
    if layout(case) != "cage" or lopsided.any() or not prior.chance(0.25):
        return case
    centred = flaw._replace(north=0 * flaw.north, east=0 * flaw.east)
    even = {"flaws": np.column_stack(centred), "offset_m": 0 * case["offset_m"]}
    for name in ("temperature", "cover_m"):
        even[name] = case[name].astype("f4")
        even[name][ring] = even[name][ring].mean(0)
    return case | even


def example(case: Arrays, prior: ThermalPrior) -> Arrays:
    """One case's inputs and true answers. At each level, the nearest flaw's ends are measured from that level."""
    case = misdescribe(even_out(case, prior), prior)
    seen = survey(case, prior, prior.chance(PROBED[layout(case)]))
    levels, step = seen.levels.depth_m, features.level_step_m(seen.spacing_m)
    flaws = np.full((_MOST_FLAWS, len(FlawColumns._fields)), -100, "f4")
    flaws[: len(case["flaws"])] = case["flaws"]
    each = FlawColumns(*flaws.T)
    beyond = np.maximum(each.top_m - levels[:, None], levels[:, None] - each.bottom_m) / step
    near, gap = FlawColumns(*flaws[beyond.argmin(1)].T), beyond.min(1)
    nearest = np.column_stack(near._replace(top_m=levels - near.top_m, bottom_m=near.bottom_m - levels))
    return features.extract(seen) | {
        "member": beyond <= 0.51,
        "beside": (gap > 0.51) & (gap < 1.6),
        "flaw": np.where((gap < 1.6)[:, None], nearest, 0.5),
        "offset_m": case["offset_m"],
        "cover_change_m": (case["cover_m"] - seen.levels.cover_m).clip(-0.25, 0.15) * (layout(case) != "axis"),
        "radius_share": case["radius_m"] / seen.levels.radius_m,
    }


def loss(xp: Namespace, weights: Weights, batch: Weights) -> tuple[Tensor, dict[str, Tensor]]:
    """Each defect counts once, however many levels it spans, and so does each pile's worst false alarm."""
    answer = network.forward(xp, weights, batch)
    member, inside, piles = batch["member"], batch["inside"], len(batch["inside"])
    flaw = FlawColumns(*xp.moveaxis(batch["flaw"], -1, 0))
    reach, centroid = xp.stack([flaw.top_m, flaw.bottom_m], -1), xp.stack([flaw.north, flaw.east], -1)
    present, exists = member.max(2), member.max(1)
    sound = inside * (1 - present) * (1 - batch["beside"])
    best = xp.where(member > 0, answer.logit[..., None], -30).max(1)
    worst = xp.where(sound > 0, answer.logit, -30).max(1)
    share = (member / xp.maximum(member.sum(1, keepdims=True), 1)).sum(2) + 0.04 * batch["beside"]

    def per_defect(values: Tensor) -> Tensor:
        return (values * share).sum() / piles

    def length(vectors: Tensor, floor: float) -> Tensor:
        return xp.sqrt((vectors**2).sum(-1) + floor**2)

    def pinball(error: Tensor) -> Tensor:
        points = xp.array([0.05, 0.5, 0.95])
        return (xp.maximum(points * error, (points - 1) * error) * xp.array([1.5, 2, 1.5])).sum(-1)

    kinds = answer.kind_logits - answer.kind_logits.max(-1, keepdims=True)
    kinds = kinds - xp.log(xp.exp(kinds).sum(-1, keepdims=True))
    true_loss = flaw.loss[..., None]
    said_loss = xp.where(true_loss > 0.99, xp.minimum(answer.loss, true_loss), answer.loss)
    ring = batch["shares"] * inside[:, None]
    cover_error = abs(answer.cover_change_m.transpose(0, 2, 1) - batch["cover_change_m"])
    sized = inside * (batch["radius_share"] > 0.5) * (1 + 2 * present)  # a first release's data sets have no radii
    levels = cross_entropy(xp, answer.logit, present) * (inside - 0.7 * batch["beside"])
    terms = {
        "levels": (0.15, levels.sum() / piles),
        "missed": (1.0, (softplus(xp, -best) * exists).sum() / piles),
        "alarms": (1.5, softplus(xp, worst).mean()),
        "kind": (0.4, per_defect(-(kinds * (flaw.kind[..., None] == xp.arange(len(KINDS)))).sum(-1))),
        "size": (6.0, per_defect(pinball(true_loss - said_loss))),
        "log_size": (0.3, per_defect(pinball(xp.log((true_loss + 0.01) / (said_loss + 0.01))))),
        "reach": (0.5, per_defect((abs(answer.reach_m - reach) / (1 + abs(reach) / 2)).sum(-1))),
        "fullness": (0.3, per_defect(abs(answer.fullness - flaw.fullness))),
        "centroid": (1.5, per_defect(length(answer.centroid - centroid, 0.01))),
        "offset": (12.0, (length(answer.offset_m - batch["offset_m"], 0.001) * inside).sum() / inside.sum()),
        "radius": (12.0, (abs(answer.radius_share - batch["radius_share"]) * sized).sum() / (sized.sum() + 1)),
        "cover": (15.0, (cover_error * ring).sum() / ring.sum()),
    }
    figures = {name: value for name, (_, value) in terms.items()}
    return sum(weight * value for weight, value in terms.values()), figures
