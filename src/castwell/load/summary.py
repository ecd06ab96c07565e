"""A result's sentences."""

from collections.abc import Iterator

from castwell.core.display import number, say, span
from castwell.core.pile import Pile
from castwell.core.reasons import Message
from castwell.load import messages
from castwell.load.config import LoadTest
from castwell.load.processing.criteria import TITLES
from castwell.load.result import Base, LoadResult


def title(criterion: str, test: LoadTest) -> str:
    return f"{100 * test.failure_share:g} % of the diameter" if criterion == "ten_percent" else TITLES[criterion]


def section(pile: Pile) -> str:
    if pile.width_m and pile.thickness_m:
        return f"{number(pile.width_m, 'small')} × {say(pile.thickness_m, 'small')} barrette"
    return f"{say(pile.diameter_m, 'small')} pile"


def summary(result: LoadResult, test: LoadTest) -> str:
    largest, moved = say(result.largest_load_kn, "force"), say(result.largest_settlement_mm, "movement")
    sentences = ["The limits were met."] * (result.verdict == "clear")
    if cell := result.bidirectional:
        up = say(max(point.settlement_mm for point in cell.up), "movement")
        sentences.append(
            f"At {largest}, the cell moved {up} up and {moved} down. The two directions together carried "
            f"{say(cell.shown_kn, 'force')}."
        )
    else:
        sentences.append(f"The pile was loaded to {largest}, and settled {moved}.")
    if result.working_load_kn and result.working_settlement_mm is not None:
        how = "By construction, it would settle" if cell else "It settled"
        working = say(result.working_load_kn, "force")
        sentences.append(f"{how} {say(result.working_settlement_mm, 'movement')} at the working load of {working}.")
    for status in ("measured", "extrapolated"):
        found = [
            f"{title(name, test)} {say(each.load_kn, 'force')}"
            for name, each in result.criteria.items()
            if each.load_kn is not None and each.status == status
        ]
        sentences += [f"{status.capitalize()}: {', '.join(found)}."] * bool(found)
    unreached = [
        title(name, test) for name, each in result.criteria.items() if each.load_kn is None and name != "plunge"
    ]
    if all(each.load_kn is None for each in result.criteria.values()):
        sentences.append("No criterion of failure was reached, so the load carried is a lower bound.")
    elif unreached:
        sentences.append(f"Not reached: {', '.join(unreached)}.")
    return " ".join(sentences + [base_sentence(base) for base in result.base[:1]])


def base_sentence(base: Base) -> str:
    last = base.steps[-1]
    size, share = say(last.base_kpa, "pressure"), f"{100 * last.share:.0f} % of the load"
    if last.interval_kpa is None:
        return f"The base carried {size}, {share}. {base.basis}"
    interval = span(*last.interval_kpa, "pressure")
    return f"The base is estimated at {size} (90 % interval {interval}), {share}. {base.basis}"


def cautions(result: LoadResult, test: LoadTest, pile: Pile) -> Iterator[Message]:
    """What a reader should know before using the figures."""
    stiffness, limits = result.stiffness, test.limits
    if stiffness.tangent and stiffness.tangent.status != "converged":
        yield messages.TANGENT_UNSETTLED(level=stiffness.tangent.level, why=stiffness.tangent.why)
    for name, trial in (("tangent", stiffness.tangent), ("secant", stiffness.secant)):
        if trial and trial.stiffness_mn and abs(trial.stiffness_mn / stiffness.stiffness_mn - 1) > 0.15:
            yield messages.STIFFNESS_DIFFERS(method=name, found_mn=trial.stiffness_mn, used_mn=stiffness.stiffness_mn)
    if not result.base and result.ground is None and test.installation == "bored":
        yield messages.NO_GROUND()
    if pile.width_m:
        yield messages.BARRETTE(diameter_m=pile.diameter_m)
    if result.bidirectional:
        yield messages.CONSTRUCTED()
    if result.verdict != "clear":
        return
    if (davisson := result.criteria["davisson"].load_kn) and davisson < (limits.proof_kn or 0):
        yield messages.PAST_DAVISSON(load_kn=davisson)
    for name, given in (
        ("proof load", [limits.proof_kn]),
        ("settlement", [limits.settlement_mm, limits.proof_settlement_mm]),
        ("creep", [limits.creep_mm_h, limits.creep_mm]),
    ):
        if all(each is None for each in given):
            yield messages.NO_LIMIT_ON(name=name)
