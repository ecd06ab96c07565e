"""A site's piles together: one wave speed, the piles unlike their neighbours, and those to test again."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from statistics import median
from typing import Any, cast

import numpy as np

from castwell.core.display import number, say
from castwell.core.errors import InputError
from castwell.core.names import listed
from castwell.core.pile import PileFile
from castwell.echo import messages
from castwell.echo.checking import EchoAnalysis, check
from castwell.echo.config import Echo
from castwell.echo.design import Speed, concrete_of, site_speed
from castwell.echo.model.trained import EchoModel
from castwell.echo.recording import Array
from castwell.echo.result import EchoResult
from castwell.report.method import Checked, Review, Strip

_DISTRUST = {messages.UNKNOWN_SIGNAL.code, messages.UNTRAINED.code, messages.DISSENT.code}
_STRIP = np.linspace(-0.06, 1.25, 263)  # in lengths of the pile
_FEWEST, _NEAREST, _LIKE, _FAR = 4, 20, 0.15, 4.0  # neighbours; a share of size; robust standard deviations


def calibrate(piles: Sequence[PileFile], *, model: EchoModel | None = None, **settings: Any) -> dict[str, Any]:
    """``site_speeds``, from the piles whose length is marked as known and whose toe is seen."""
    checked = []
    for pile in piles:
        with suppress(InputError):  # its own check will say what is wrong
            if pile.section("echo", Echo).length_is == "known":
                checked.append(Checked(pile, check(pile, model=model), None))
    odd = (each.pile.pile for each in checked if messages.KNOWN_MISFITS.code in each.result.codes)
    speeds = {concrete_of(pile): Speed(disputed=True) for pile in odd}
    speeds |= {concrete: _speed(known) for concrete, known in _measured(checked).items()}
    return {"site_speeds": speeds} if speeds else {}


def results_of(checked: Sequence[Checked]) -> list[EchoResult]:
    return [cast(EchoResult, each.result) for each in checked]


def _measured(checked: Sequence[Checked]) -> dict[str, list[EchoResult]]:
    """By concrete, the piles that gave a wave speed. One with a neck is passed over: weak concrete is slow."""
    groups: dict[str, list[EchoResult]] = {}
    for each, result in zip(checked, results_of(checked), strict=True):
        if result.wave_speed_source == "measured" and not (
            result.defects or result.retest or _DISTRUST & {*result.codes}
        ):
            groups.setdefault(concrete_of(each.pile.pile), []).append(result)
    return groups


def _speed(known: list[EchoResult]) -> Speed:
    return site_speed([result.wave_speed_m_s for result in known])


def strip(analysis: EchoAnalysis) -> Strip | None:
    """The reflectogram against depth, to a little beyond the toe; None if the record couldn't be read."""
    result, trace, display = analysis.result, analysis.stack.trace, analysis.display
    if trace is None or display is None:
        return None
    times = _STRIP * max(display.toe_ms, 2e3 * (result.design_length_m or 0) / result.wave_speed_m_s)
    times = times[times <= trace.time_ms[-1]]
    drawn = np.interp(times, trace.time_ms, display.apply(trace.time_ms, trace.velocity))
    depth, velocity = (tuple(each.round(3).tolist()) for each in (result.wave_speed_m_s * times / 2e3, drawn))
    return Strip.model_construct(title="Echo", kind=None, depth_m=depth, lines={"velocity": velocity})


def review(checked: Sequence[Checked], *, site_speeds: Mapping[str, Speed] | None = None, **settings: Any) -> Review:
    """The results with what makes each unusual, and the remarks on the site."""
    reviewed = [
        each._replace(result=each.result.model_copy(update={"unusual": ways}))
        for each, ways in zip(checked, _unusual(checked), strict=True)
    ]
    results, remarks = results_of(reviewed), []
    for concrete, known in _measured(checked).items():
        speed, piles = (
            (site_speeds or {}).get(concrete),
            [f"{r.pile} ({number(r.wave_speed_m_s, 'speed')})" for r in known],
        )
        which = f" in concrete {concrete.upper()}" if concrete else ""
        if speed is None or speed.disputed:
            remarks.append(f"The known piles{which} disagree, and give the site no wave speed: {listed(piles)}.")
            continue
        remarks.append(
            f"The site's wave speed{which} is {say(speed.m_s, 'speed')} "
            f"± {100 * speed.tolerance:.1f} %, from {listed(piles)}."
        )
    for words, names in (
        ("Unlike their neighbours", [r.pile for r in results if r.unusual]),
        ("Test again", [r.pile for r in results if r.retest]),
    ):
        if names and len(results) > 1:
            remarks.append(f"{words}: {listed(names)}.")
    return Review(reviewed, remarks)


def _traits(result: EchoResult) -> list[float]:
    """Logarithms of the apparent wave speed, the toe's echo and the stiffness; and the toe's sign, 0 if unseen."""
    speed = result.toe_ms and result.design_length_m and 2e3 * result.design_length_m / result.toe_ms
    stiffness = result.mobility and result.mobility.stiffness_mn_m
    logs = [np.log(abs(value)) if value else np.nan for value in (speed, result.toe_echo, stiffness)]
    return [*logs, np.sign(result.toe_echo or 0)]


def _unusual(checked: Sequence[Checked]) -> list[tuple[str, ...]]:
    """Neighbours are the nearest piles of like size: by position if all have one, and by their order otherwise."""
    results, positions = results_of(checked), [each.pile.pile.position_m for each in checked]
    sizes = np.log([[result.diameter_m, result.design_length_m or np.nan] for result in results]).reshape(-1, 2)
    traits = np.array([_traits(result) for result in results])
    places = np.array(positions if all(positions) else [(n, 0) for n in range(len(checked))], float)
    readable = np.array([not result.retest for result in results], bool)
    found: list[tuple[str, ...]] = []
    for n in range(len(checked)):
        like = np.flatnonzero(readable & (np.abs(sizes - sizes[n]) <= _LIKE).all(1))
        like = like[like != n]
        nearest = like[np.argsort(np.hypot(*(places[like] - places[n]).T), kind="stable")[:_NEAREST]]
        found.append(_differences(traits[n], traits[nearest]) if readable[n] and len(nearest) >= _FEWEST else ())
    return found


def _differences(own: Array, others: Array) -> tuple[str, ...]:
    wordings = (  # with the least scatter that sound neighbours are taken to have
        (0.02, "speed", "its design length implies a wave speed of {}, and theirs {}"),
        (0.35, None, "its toe echoes at {} of the impact, and theirs at {}"),
        (0.12, "spring", "its dynamic stiffness is {}, and theirs {}"),
    )
    ways = []
    for value, column, (least, kind, words) in zip(own, others.T, wordings, strict=False):
        theirs = column[~np.isnan(column)]
        if len(theirs) < _FEWEST or np.isnan(value):
            continue
        usual = median(theirs.tolist())
        if abs(value - usual) > _FAR * max(least, 1.48 * median(np.abs(theirs - usual).tolist())):
            both = np.exp([value, usual])
            ways.append(words.format(*(say(each, kind) if kind else f"{100 * each:.1f} %" for each in both)))
    toes = {1: "a toe softer than the pile", -1: "a toe stiffer than the pile", 0: "no toe"}
    for sign in (1, -1):
        if own[3] != sign and np.mean(others[:, 3] == sign) >= 0.9:
            ways.append(f"it shows {toes[int(own[3])]}, and they show {toes[sign]}")
    return tuple(f"Unlike its neighbours: {way}." for way in ways)
