"""The picks on a reflectogram, and the ``[echo]`` keys that move, add or remove one."""

from itertools import pairwise
from typing import Any, Literal, NamedTuple

from castwell.core.display import say
from castwell.echo import messages
from castwell.echo.config import Echo, Pick
from castwell.echo.result import EchoResult

Kind = Literal["toe", "neck", "bulge"]
_SAME_M = 0.002


class Picked(NamedTuple):
    """A ``doubted`` pick is a faint toe, or a neck that is only suspected."""

    kind: Kind
    depth_m: float
    time_ms: float
    by_hand: bool
    doubted: bool = False


def picks_of(result: EchoResult, echo: Echo) -> list[Picked]:
    """From the head down."""
    found = (*result.defects, *result.suspects, *result.bulges)
    picks = [Picked(r.kind, r.top_m, r.time_ms, r.by_hand, r in result.suspects) for r in found]
    if result.length_m and result.toe_ms:
        picks.append(Picked("toe", result.length_m, result.toe_ms, echo.toe_ms is not None, result.faint_toe))
    return sorted(picks, key=lambda pick: pick.depth_m)


def move_pick(result: EchoResult, echo: Echo, pick: Picked, depth_m: float) -> dict[str, Any]:
    """What castwell found at the old depth stays dismissed."""
    if not 0 < depth_m < (result.length_m or 200 if pick.kind != "toe" else 200):
        raise messages.PICK_OUTSIDE(
            kind=pick.kind, where="below the head" if pick.kind == "toe" else "between the head and the toe"
        )
    if pick.kind == "toe":
        return {"toe": f"{2e3 * depth_m / result.wave_speed_m_s:.3f} ms"}
    own = _own(echo, pick)
    moved = _keys(Pick.trusted(kind=pick.kind, depth_m=depth_m, impedance_ratio=own and own.impedance_ratio))
    return {"pick": [*(remove_pick(result, echo, pick)["pick"] or []), moved]}


def remove_pick(result: EchoResult, echo: Echo, pick: Picked) -> dict[str, Any]:
    if pick.kind == "toe":
        return {"toe": "none"}
    own = _own(echo, pick)
    rest = [each for each in echo.picks if each is not own]
    dismissed = [] if own else [Pick.trusted(kind="nothing", depth_m=pick.depth_m)]
    return {"pick": [_keys(each) for each in (*rest, *dismissed)] or None}


def add_pick(result: EchoResult, echo: Echo, kind: Kind) -> dict[str, Any]:
    """A toe at the design length; anything else in the widest gap, where it hides none of castwell's own."""
    end_m = result.length_m or result.design_length_m or result.seen_to_m or 10.0
    if kind == "toe":
        return move_pick(result, echo, Picked("toe", end_m, 0, True), end_m)
    depths = sorted({0, end_m, *(pick.depth_m for pick in picks_of(result, echo) if pick.depth_m < end_m)})
    top, bottom = max(pairwise(depths), key=lambda gap: gap[1] - gap[0])
    return {"pick": [_keys(each) for each in (*echo.picks, Pick.trusted(kind=kind, depth_m=(top + bottom) / 2))]}


def _own(echo: Echo, pick: Picked) -> Pick | None:
    near = (each for each in echo.picks if each.kind == pick.kind and abs(each.depth_m - pick.depth_m) < _SAME_M)
    return next(near, None) if pick.by_hand else None


def _keys(pick: Pick) -> dict[str, Any]:
    ratio = {"impedance_ratio": pick.impedance_ratio} if pick.impedance_ratio else {}
    return {"kind": pick.kind, "depth": say(pick.depth_m, "length", 2), **ratio}
