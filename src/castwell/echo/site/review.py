"""A site's piles together: one wave speed, the echoes that they share, and the piles to look at."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any

import numpy as np

from castwell.core.display import number, say, showing
from castwell.core.errors import InputError
from castwell.core.lazy import later
from castwell.core.names import listed
from castwell.core.pile import PileFile
from castwell.echo import messages
from castwell.echo.config import Echo
from castwell.echo.design import Speed, concrete_of, site_speed
from castwell.echo.result import EchoResult, SharedEcho
from castwell.echo.site.neighbours import SiteTraces, results_of, unusual
from castwell.report.method import Checked, Review, Strip

if TYPE_CHECKING:
    from castwell.echo.checking import EchoAnalysis
    from castwell.echo.model.trained import EchoModel

check, summary = later("castwell.echo.checking:check"), later("castwell.echo.checking:summary")  # slow to load
_DISTRUST = {messages.UNKNOWN_SIGNAL.code, messages.UNTRAINED.code, messages.DISSENT.code}
_SAME_M = 0.001
_STRIP = np.linspace(-0.06, 1.25, 263)  # in lengths of the pile


def calibrate(piles: Sequence[PileFile], *, model: "EchoModel | None" = None, **settings: Any) -> dict[str, Any]:
    """``site_speeds``, from the piles whose length is marked as known and whose toe is seen."""
    checked = []
    for pile in piles:
        with suppress(InputError):  # its own check will say what is wrong
            if pile.section("echo", Echo).length_is == "known":
                checked.append(Checked(pile, check(pile, model=model), None))
    odd = (each.pile.pile for each in checked if messages.KNOWN_MISFITS.code in each.result.codes)
    speeds = {concrete_of(pile): Speed(disputed=True) for pile in odd}
    for concrete, known in _measured(checked).items():
        speeds[concrete] = site_speed([result.wave_speed_m_s for result in known])
    return {"site_speeds": speeds} if speeds else {}


def _measured(checked: Sequence[Checked]) -> dict[str, list[EchoResult]]:
    """By concrete, the piles that gave a wave speed. One with a neck is passed over: weak concrete is slow."""
    groups: dict[str, list[EchoResult]] = {}
    for each, result in zip(checked, results_of(checked), strict=True):
        doubted = result.defects or result.retest or _DISTRUST & {*result.codes}
        if result.wave_speed_source == "measured" and not doubted:
            groups.setdefault(concrete_of(each.pile.pile), []).append(result)
    return groups


def strip(analysis: "EchoAnalysis") -> Strip | None:
    """The reflectogram against depth, to a little beyond the toe; None if the record couldn't be read."""
    result, trace, display = analysis.result, analysis.stack.trace, analysis.display
    if trace is None or display is None:
        return None
    times = _STRIP * max(display.toe_ms, result.echo_time_ms(result.design_length_m or 0))
    times = times[times <= trace.time_ms[-1]]
    drawn = np.interp(times, trace.time_ms, display.apply(trace.time_ms, trace.velocity))
    depth, velocity = (tuple(each.round(3).tolist()) for each in (result.echo_depth_m(times), drawn))
    return Strip.model_construct(title="Echo", kind=None, depth_m=depth, lines={"velocity": velocity})


def review(checked: Sequence[Checked], *, site_speeds: Mapping[str, Speed] | None = None, **settings: Any) -> Review:
    """The results with what each shares with its neighbours and what makes it unusual, and the remarks on the site."""
    site, reviewed = SiteTraces(checked), []
    for place, (each, ways) in enumerate(zip(checked, unusual(site), strict=True)):
        result = site.results[place]
        if site.placed and not result.shared:
            with showing(each.pile.pile.units):
                result = with_shared(result, site.shared(place))
        reviewed.append(each._replace(result=result.model_copy(update={"unusual": ways})))
    results, remarks = results_of(reviewed), []
    for concrete, known in _measured(reviewed).items():
        piles = listed([f"{r.pile} ({number(r.wave_speed_m_s, 'speed')})" for r in known])
        speed, which = (site_speeds or {}).get(concrete), f" in concrete {concrete.upper()}" if concrete else ""
        if speed and not speed.disputed:
            said = f"{say(speed.m_s, 'speed')} ± {100 * speed.tolerance:.1f} %"
            remarks.append(f"The site's wave speed{which} is {said}, from {piles}.")
        elif speed:
            remarks.append(f"The known piles{which} disagree, and give the site no wave speed: {piles}.")
    to_depth = [r.pile for r in results if r.verdict == "clear" and r.clear_to_m]
    for words, names in (
        ("Clear to the depth required, with the length not verified", to_depth),
        ("An echo that they share is the ground", [r.pile for r in results if messages.SHARED_GROUND.code in r.codes]),
        ("They share an echo that may be a loss", [r.pile for r in results if messages.SHARED_LOSS.code in r.codes]),
        ("Unlike their neighbours", [r.pile for r in results if r.unusual]),
        ("Test again", [r.pile for r in results if r.retest]),
    ):
        if names and len(results) > 1:
            remarks.append(f"{words}: {listed(names)}.")
    return Review(reviewed, remarks)


def with_shared(result: EchoResult, shared: Sequence[SharedEcho]) -> EchoResult:
    """A loss that neighbours share is either the ground or in doubt. Only echoes that the result has are changed."""
    shared = [each for each in shared if each.reflector in result.reflectors]
    if not shared:
        return result
    said, necks = list(result.messages), {each.reflector: each for each in shared if each.reflector.kind == "neck"}
    for each in shared:
        echo = each.reflector
        place = "that depth" if each.elevation_m is None else f"an elevation of {say(each.elevation_m, 'length')}"
        layer = f", where the boring log has {each.layer}" if each.layer else ""
        wording = messages.SHARED_GROUND if each.ground else messages.SHARED_LOSS
        said = [message for message in said if abs(message.values.get("top_m", np.inf) - echo.top_m) > _SAME_M]
        facts = {"piles": each.piles, "neighbours": each.neighbours, "place": place, "layer": layer}
        said.append((wording if echo.kind == "neck" else messages.SHARED_BULGE)(neck=echo, top_m=echo.top_m, **facts))
    suspects = [neck for neck in result.suspects if neck not in necks] + [n for n in necks if not necks[n].ground]
    changes = {
        "messages": tuple(said),
        "shared": tuple(shared),
        "defects": tuple(neck for neck in result.defects if neck not in necks),
        "suspects": tuple(sorted(suspects, key=lambda neck: neck.top_m)),
    }
    result = result.model_copy(update=changes)
    return result.adding(summary=summary(result))
