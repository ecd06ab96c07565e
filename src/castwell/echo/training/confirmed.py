"""Batches from the real records of piles that were cored or dug out.

Such a pile tells less than a simulation: its wave speed is uncertain, and a core measures no impedance. So it teaches
only that a neck, or the toe, lies somewhere within a window of time, and that no other neck lies above.
"""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from castwell.echo.checking import EchoAnalysis, analyse
from castwell.echo.design import PICK_TOLERANCE
from castwell.echo.model import features, network
from castwell.echo.model.features import SAMPLE_CELLS
from castwell.echo.model.trained import EchoModel
from castwell.echo.outcomes import ConfirmedPile
from castwell.echo.processing.trace import Trace
from castwell.echo.training import batches
from castwell.echo.training.dataset import MOST_FLAWS
from castwell.learning import messages
from castwell.learning.archive import Arrays
from castwell.learning.layers import Namespace, Tensor, Weights

BATCH = 8
_VIEWS = 6  # of each pile: all its blows, and then random halves of them
_DEPTH_ERROR_M = 0.3
# Any other kind of defect takes impedance away, as a neck does.
_ENDS, _NO_ECHO = re.compile("break|broken|short", re.I), re.compile("bulge|toe|base", re.I)


def confirmed_rows(
    outcomes: Sequence[ConfirmedPile], model: EchoModel, rng: np.random.Generator
) -> tuple[Arrays, list[str], list[str]]:
    """Views of the records with what is known of each; the piles that they are of; and why others were passed over."""
    rows, used, passed = [], [], []
    for outcome in outcomes:
        analysis, name = analyse(outcome.pile, model=model), outcome.pile.pile.name
        if (trace := analysis.stack.trace) is None or analysis.result.retest:
            passed.append(f"{name}: its record needs a retest")
        elif not (known := _known(outcome, analysis))["watched_ms"] > 0:
            passed.append(f"{name}: nothing was confirmed below the head as it was tested")
        else:
            design = analysis.design
            views = (_some_blows(trace, rng) if n else trace for n in range(_VIEWS))
            rows += [features.view(each, design.span_m, design.length_m) | known for each in views]
            used.append(name)
    if not rows:
        raise messages.NOTHING_CONFIRMED(why="; ".join(passed[:10]))
    return {name: np.stack([row[name] for row in rows]) for name in rows[0]}, used, passed


def _some_blows(trace: Trace, rng: np.random.Generator) -> Trace:
    count = len(trace.blows)
    blows = trace.blows[rng.permutation(count)[: (count + 1) // 2]]
    return replace(trace, blows=blows, velocity=blows.mean(0), noise=trace.noise * np.sqrt(count / len(blows)))


def _known(outcome: ConfirmedPile, analysis: EchoAnalysis) -> Arrays:
    """Windows in ms: of each neck, or (0, 0); of the toe; and the time down to which there is no other neck."""
    result, length = analysis.result, analysis.design.length_m
    slow, fast = result.wave_speed_interval

    def window(top_m: float, bottom_m: float) -> tuple[float, float]:
        return 2e3 * max(top_m - _DEPTH_ERROR_M, 0) / fast, 2e3 * (max(bottom_m, 0) + _DEPTH_ERROR_M) / slow

    necks, toe = [], (0.0, np.inf)
    watched = window(outcome.sound_to_m - result.head_m, 0)[0]
    if outcome.sound_to_m == np.inf and not outcome.defects:
        toe = window(length * (1 - PICK_TOLERANCE), length * (1 + PICK_TOLERANCE)) if length else toe
    for kind, top_m, bottom_m in outcome.defects:
        top, bottom = top_m - result.head_m, (bottom_m or top_m) - result.head_m
        if bottom < 0:  # trimmed off
            continue
        if _ENDS.search(str(kind)):
            toe = window(top, top)
            watched = toe[0]
            break
        if _NO_ECHO.search(str(kind)):
            watched = max(watched, window(top, top)[0])
        else:
            necks.append(window(top, (top + bottom) / 2))
            watched = max(watched, necks[-1][1])
    windows = [*necks, *[(0, 0)] * MOST_FLAWS][:MOST_FLAWS]
    return {"necks_ms": np.array(windows, "f4"), "toe_ms": np.array(toe, "f4"), "watched_ms": np.array([watched], "f4")}


def batch(data: Arrays, rng: np.random.Generator) -> Arrays:
    rows = rng.integers(len(data["facts"]), size=BATCH)
    velocity, facts = batches.jittered(data, rows, rng)
    known = features.ViewFacts(*facts.T[..., None])
    time_ms, necks, toe = known.cell_ms * SAMPLE_CELLS, data["necks_ms"][rows], data["toe_ms"][rows]
    last_ms = np.minimum(known.end_ms, time_ms[:, -1:])
    seen = (time_ms > 0) & (time_ms < last_ms)
    shown = {
        "inputs": features.extract(velocity, facts),
        "necks": (time_ms[:, None] > necks[..., :1]) & (time_ms[:, None] < necks[..., 1:]) & seen[:, None],
        "toe": np.hstack([(time_ms > toe[:, :1]) & (time_ms < toe[:, 1:]) & seen, toe[:, 1:] >= last_ms]),
        "watched": seen & (time_ms < data["watched_ms"][rows]),
    }
    return {name: values.astype("f4") for name, values in shown.items()}


def loss(xp: Namespace, weights: Weights, shown: Weights) -> Tensor:
    """The likelihoods of `batches.loss`, summed over each window."""
    said = network.forward(xp, weights, shown["inputs"])
    toes, counts = xp.exp(said.toe - said.toe.max(1, keepdims=True)), xp.exp(xp.minimum(said.necks, 3))
    toe = xp.log(toes.sum(1)) - xp.log((toes * shown["toe"]).sum(1) + 1e-9)
    found = xp.log((counts[:, None] * shown["necks"]).sum(2) + 1e-9) * shown["necks"].max(2)
    return (toe + (counts * shown["watched"]).sum(1) - found.sum(1)).mean()
