"""Setting a trained network's thresholds, probabilities, intervals and detection limits."""

import numpy as np
from scipy.special import expit

from castwell.echo.design import Speed
from castwell.echo.model import inference, trained
from castwell.echo.model.features import ViewFacts
from castwell.echo.recording import Array
from castwell.echo.training.dataset import FlawEchoes
from castwell.learning.archive import Arrays
from castwell.learning.calibration import COVERAGE, interval_stretch, logistic_fit, score_odds

WRONG_TOES = 0.03
"""The share of piles in the training's world whose toe may be trusted, and be wrong by more than 5 %."""
FALSE_NECKS = 0.02
"""The share of its piles without a neck that may be given one that the network is sure of."""
_TALLEST_MS = 0.75  # detection limits are stated for a neck 1 m tall, so long tapers and steps are not fitted


def calibrate(weights: Arrays, piles: Arrays) -> trained.EchoCalibration:
    """Calibrate on rows of a dataset, which must not have been trained on."""
    facts, toe_ms = piles["facts"], piles["toe_ms"][:, 0]
    parts = np.array_split(np.arange(len(facts)), len(facts) // 50 + 1)
    readings = [each for rows in parts for each in inference.read(weights, piles["velocity"][rows], facts[rows])]
    toes, chances = np.array([each.toe.time_ms for each in readings]), np.array([each.toe.chance for each in readings])
    surest = np.argsort(-chances)
    wrong = np.cumsum(np.abs(toes[surest, 1] / toe_ms[surest] - 1) > 0.05)
    toe_chance = max(float(chances[surest[(wrong <= WRONG_TOES * len(facts)).sum() - 1]]), 0.6)

    necks, bulges, sizes, tries = [], [], [], []
    for said, flaws, known, toe in zip(readings, piles["flaws"], facts, toe_ms, strict=True):
        slack, every, view = inference.slack_ms(toe), FlawEchoes(*flaws.T), ViewFacts(*known)
        real = FlawEchoes(*flaws[(every.ratio > 0) & (every.ratio < 1)].T)
        for neck in said.necks:
            near = real.ratio[np.abs(real.top_ms - neck.time_ms) < slack]
            necks.append((neck.score, len(near) > 0))
            sizes += [(neck.score, neck.ratio, truth) for truth in near[:1]]
        swollen = every.top_ms[every.ratio > 1]
        bulges += [(bulge.score, np.any(np.abs(swollen - bulge.time_ms) < slack)) for bulge in said.bulges]
        for top, bottom, ratio in zip(*real, strict=True):
            score = max((neck.score for neck in said.necks if abs(neck.time_ms - top) < slack), default=-20)
            # Nothing is promised below a neck, at the toe or beyond the record.
            first, apart = top == real.top_ms.min(), top < min(toe - view.pulse_ms, view.end_ms, said.time_ms[-1])
            if first and apart and bottom - top < _TALLEST_MS:
                tries.append((score, trained.detection_facts(said, known, top, ratio, bottom - top)))
    intercept, slope = odds = score_odds(necks)
    neck_chance, given = _neck_chance(readings, piles, odds), chances > inference.TOE_GIVEN
    sized = [(points, truth) for score, points, truth in sizes if expit(intercept + slope * score) >= neck_chance]
    scores, terms = zip(*tries, strict=True)
    return trained.EchoCalibration(
        neck=odds,
        bulge=score_odds(bulges),
        neck_chance=neck_chance,
        toe_chance=toe_chance,
        toe_stretch=_length_stretch(toes[given], piles["length_m"][given, 0]) if given.any() else 1.0,
        ratio_stretch=interval_stretch(*zip(*sized, strict=True)) if sized else 1.0,
        detection=logistic_fit(terms, expit(intercept + slope * np.array(scores)) >= inference.DOUBTED).tolist(),
    )


def _neck_chance(readings: list[inference.TraceReading], piles: Arrays, odds: list[float]) -> float:
    """The lowest threshold that keeps to `FALSE_NECKS`. A defect is always more likely than not."""
    worst, shallow_ms = [-20.0], Speed().time_ms(inference.SHALLOW_M)
    for said, ratios in zip(readings, FlawEchoes(*piles["flaws"].T).ratio.T, strict=True):
        if not ((ratios > 0) & (ratios < 1)).any():
            toe_ms = said.toe.time_ms[1] if said.toe.chance > inference.TOE_GIVEN else np.inf
            worst.append(max((neck.score for neck in said.necks if shallow_ms < neck.time_ms < toe_ms), default=-20))
    return float(np.clip(expit(odds[0] + odds[1] * np.quantile(worst, 1 - FALSE_NECKS)), 0.5, 0.95))


def _length_stretch(toes: Array, length_m: Array) -> float:
    """How far a toe's interval must be stretched for the length's to hold 90 % of the time, at the usual speed."""
    speed = Speed()
    low, middle, high = speed.depth_m(toes.T)
    beyond = np.sqrt(np.maximum((length_m - middle) ** 2 - (speed.tolerance * middle) ** 2, 0))
    needed = beyond / np.maximum(np.where(length_m < middle, middle - low, high - middle), 1e-6)
    return float(np.clip(np.quantile(needed, COVERAGE), 1, 5))
