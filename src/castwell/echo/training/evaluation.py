"""Scoring the whole check on newly simulated piles, from raw blows to verdict."""

import joblib
import numpy as np

from castwell.core.display import track
from castwell.core.pile import Pile
from castwell.echo.checking import analyse_recording
from castwell.echo.config import Echo
from castwell.echo.design import Speed
from castwell.echo.findings.scope import TALL_M
from castwell.echo.model.inference import slack_ms
from castwell.echo.model.trained import EchoModel, load_model
from castwell.echo.result import EchoResult
from castwell.echo.training.prior import EchoPrior, SimulatedEcho
from castwell.echo.training.unfamiliar import BlindEchoPrior, UnfamiliarEchoPrior

Tally = list[tuple[str, float]]
WORLDS = {"training": EchoPrior, "unfamiliar": UnfamiliarEchoPrior, "blind": BlindEchoPrior}
_SHARE = 250  # piles for a worker at a time
_FIGURES = (
    "toe_within_3_percent",
    "toe_wrong_by_5_percent",
    "length_intervals_that_hold",
    "necks_found",
    "promised_necks_found",
    "shallow_necks_not_clear",
    "reported_necks_not_there",
    "ratio_mean_error",
    "ratio_intervals_that_hold",
    "sound_called_clear",
    "usual_sound_called_clear",
    "sound_called_anomaly",
    "flawed_called_clear",
    "short_called_anomaly",
)


def evaluate(
    count: int, seed: int, *, world: str = "training", model: EchoModel | None = None, jobs: int = -1
) -> dict[str, float | None]:
    """Score the check on ``count`` piles of one of `WORLDS`: shares and errors, or None where no pile bears on one.

    A flawed pile has a neck with a ratio of 0.8 or less, or is under 80 % of its design length. A sound one has no
    neck, and is within 5 % of its design; only one with a design length can be called clear. It is usual if its
    true echo time suits that length at the assumed wave speed; the rules keep the others from clear. A neck is promised
    if it is the only one, at least 1 m tall, within the depths that were said to be seen, and no milder than was said
    to show. It counts as found even if it is only called possible.
    """
    model, starts = model or load_model(), range(0, count, _SHARE)
    pool = joblib.Parallel(min(joblib.effective_n_jobs(jobs), len(starts)), return_as="generator")
    parts = pool(joblib.delayed(_score)(world, model, seed, first, min(_SHARE, count - first)) for first in starts)
    values: dict[str, list[float]] = {name: [] for name in _FIGURES}
    for part in track(parts, "Scoring", len(starts)):
        for name, value in part:
            values[name].append(value)
    return {name: float(np.mean(each)) if each else None for name, each in values.items()}


def check_case(case: SimulatedEcho, model: EchoModel | None = None) -> EchoResult:
    """The check of a simulated test, told only what an engineer would know."""
    diameter, width = case.bar.diameter_m, case.width_m
    sides = {"width_m": width, "thickness_m": np.pi / 4 * diameter**2 / width} if width else {}
    pile = Pile.trusted(diameter_m=diameter, design_length_m=case.design_m, **sides)
    echo = Echo.model_validate({"readings": "simulated"})
    return analyse_recording(pile, echo, case.recording, model=model).result


def _score(world: str, model: EchoModel, seed: int, first: int, count: int) -> Tally:
    rng = np.random.default_rng([seed, first, 1])  # three numbers, where a dataset's stream has two
    prior = WORLDS[world](rng)
    return [entry for _ in range(count) for case in [prior.case()] for entry in _tally(case, check_case(case, model))]


def _tally(case: SimulatedEcho, result: EchoResult) -> Tally:
    length, clear = float(case.bar.edges_m[-1]), result.verdict == "clear"
    toe_ms, necks = float(case.bar.echo_ms(length)), [flaw for flaw in case.flaws if flaw.ratio < 1]
    error = abs((result.toe_ms or np.nan) / toe_ms - 1)
    tally: Tally = [("toe_within_3_percent", error < 0.03), ("toe_wrong_by_5_percent", error > 0.05)]
    if result.length_interval:
        tally.append(("length_intervals_that_hold", result.length_interval[0] <= length <= result.length_interval[1]))
    unclaimed = list(result.defects)
    for neck in necks:
        time_ms = float(case.bar.echo_ms(neck.top_m))
        said = next((said for said in unclaimed if abs(said.time_ms - time_ms) < slack_ms(toe_ms)), None)
        tally.append(("necks_found", said is not None))
        if neck.top_m < 2 and neck.ratio <= 0.8:
            tally.append(("shallow_necks_not_clear", not clear))
        depth = result.echo_depth_m(time_ms)
        hidden = any(part.top_m <= depth <= part.bottom_m for part in result.unseen if not part.in_part)
        large = neck.bottom_m - neck.top_m >= TALL_M and neck.ratio <= (result.mildest_neck or 0)
        if len(necks) == 1 and large and not hidden:
            shown = (abs(each.time_ms - time_ms) < slack_ms(toe_ms) for each in result.necks)
            tally.append(("promised_necks_found", any(shown)))
        if said is not None:
            unclaimed.remove(said)
        if said and said.impedance_ratio is not None and said.ratio_interval:
            tally.append(("ratio_mean_error", abs(said.impedance_ratio - neck.ratio)))
            tally.append(("ratio_intervals_that_hold", said.ratio_interval[0] <= neck.ratio <= said.ratio_interval[1]))
    tally += [("reported_necks_not_there", said in unclaimed) for said in result.defects]
    share = length / (case.design_m or length)
    if share < 0.8:
        tally.append(("short_called_anomaly", result.verdict == "anomaly"))
    if share < 0.8 or any(neck.ratio <= 0.8 for neck in necks):
        tally.append(("flawed_called_clear", clear))
    elif not necks and abs(share - 1) <= 0.05:
        tally.append(("sound_called_anomaly", result.verdict == "anomaly"))
        if case.design_m:
            tally.append(("sound_called_clear", clear))
            if abs(case.design_m / Speed().depth_m(toe_ms) - 1) <= Speed().tolerance:
                tally.append(("usual_sound_called_clear", clear))
    return tally
