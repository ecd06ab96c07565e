"""The picks on a reflectogram, and the ``[echo]`` keys that move, add or remove one. They are kept as times."""

from collections.abc import Iterable
from itertools import pairwise
from typing import Any, Literal, NamedTuple

from castwell.echo import messages
from castwell.echo.config import LATEST_ECHO_MS, Echo, Pick
from castwell.echo.result import EchoResult

PickKind = Literal["toe", "neck", "bulge", "nothing", "no toe"]
_SAME_MS = 0.001


class Picked(NamedTuple):
    """A ``doubted`` pick is a faint toe, or a suspected neck. "nothing" and "no toe" are the engineer's dismissals."""

    kind: PickKind
    depth_m: float
    time_ms: float
    by_hand: bool
    doubted: bool = False
    reason: str | None = None


def picks_of(result: EchoResult, echo: Echo) -> list[Picked]:
    """What stands on the trace, and what the engineer dismissed, from the head down."""

    def by_hand(kind: PickKind, time_ms: float, reason: str | None) -> Picked:
        return Picked(kind, result.echo_depth_m(time_ms), time_ms, True, reason=reason)

    picks = [
        Picked(r.kind, r.top_m, r.time_ms, False, r in result.suspects) for r in result.reflectors if not r.by_hand
    ]
    picks += [by_hand(each.kind, each.at_ms(result.wave_speed_m_s), each.reason) for each in echo.picks]
    if echo.toe_ms is not None:
        picks.append(by_hand("toe" if echo.toe_ms else "no toe", echo.toe_ms, echo.toe_reason))
    elif result.length_m and result.toe_ms:
        picks.append(Picked("toe", result.length_m, result.toe_ms, False, result.faint_toe))
    return sorted(picks, key=lambda pick: pick.depth_m)


def move_pick(result: EchoResult, echo: Echo, pick: Picked, depth_m: float) -> dict[str, Any]:
    """One of castwell's becomes the engineer's, and remembers where it was. No pick may pass the toe."""
    time_ms = result.echo_time_ms(depth_m)
    if pick.kind == "toe":
        if depth_m <= max([0, *(each.depth_m for each in picks_of(result, echo) if each.kind in ("neck", "bulge"))]):
            raise messages.PICK_OUTSIDE(kind="toe", where="below the head, and below every neck and bulge")
        return {"toe": f"{time_ms:.3f} ms"}
    if not 0 < time_ms < (result.toe_ms or LATEST_ECHO_MS):
        raise messages.PICK_OUTSIDE(kind=pick.kind, where="between the head and the toe")
    own = _own(result, echo, pick)
    moved = own or Pick.trusted(kind=pick.kind, moved_from_ms=pick.time_ms)
    return _keys(result, [*(p for p in echo.picks if p is not own), moved.model_copy(update={"time_ms": time_ms})])


def remove_pick(result: EchoResult, echo: Echo, pick: Picked, reason: str = "") -> dict[str, Any]:
    """Removing the engineer's own gives back what it replaced. Dismissing one of castwell's takes a reason."""
    if not (pick.by_hand or reason.strip()):
        raise messages.NEEDS_REASON()
    if pick.kind in ("toe", "no toe"):
        return {"toe": None, "toe_reason": None} if pick.by_hand else {"toe": "none", "toe_reason": reason.strip()}
    own = _own(result, echo, pick)
    dismissed = [] if own else [Pick.trusted(kind="nothing", time_ms=pick.time_ms, reason=reason.strip())]
    return _keys(result, [*(each for each in echo.picks if each is not own), *dismissed])


def explain(result: EchoResult, echo: Echo, pick: Picked, reason: str) -> dict[str, Any]:
    """Give one of the engineer's picks its reason, or another."""
    if pick.kind in ("toe", "no toe"):
        return {"toe_reason": reason.strip() or None}
    own, given = _own(result, echo, pick), {"reason": reason.strip()}
    return _keys(result, (each.model_copy(update=given) if each is own else each for each in echo.picks))


def add_pick(result: EchoResult, echo: Echo, kind: PickKind) -> dict[str, Any]:
    """A toe at the design length; anything else in the widest gap, where it replaces none of castwell's own."""
    end_m = result.length_m or result.design_length_m or result.seen_to_m or 10.0
    if kind == "toe":
        return move_pick(result, echo, Picked("toe", end_m, 0, True), end_m)
    depths = sorted({0, end_m, *(pick.depth_m for pick in picks_of(result, echo) if pick.depth_m < end_m)})
    top, bottom = max(pairwise(depths), key=lambda gap: gap[1] - gap[0])
    return _keys(result, [*echo.picks, Pick.trusted(kind=kind, time_ms=result.echo_time_ms((top + bottom) / 2))])


def _own(result: EchoResult, echo: Echo, pick: Picked) -> Pick | None:
    alike = (each for each in echo.picks if pick.by_hand and each.kind == pick.kind)
    return next((each for each in alike if abs(each.at_ms(result.wave_speed_m_s) - pick.time_ms) < _SAME_MS), None)


def _keys(result: EchoResult, picks: Iterable[Pick]) -> dict[str, Any]:
    """A pick that was given as a depth becomes a time."""
    rows = (
        {
            "kind": pick.kind,
            "time": f"{pick.at_ms(result.wave_speed_m_s):.3f} ms",
            "impedance_ratio": pick.impedance_ratio,
            "moved_from": pick.moved_from_ms and f"{pick.moved_from_ms:.3f} ms",
            "reason": pick.reason,
        }
        for pick in picks
    )
    return {"pick": [{name: value for name, value in row.items() if value} for row in rows] or None}
