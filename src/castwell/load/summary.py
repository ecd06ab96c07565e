"""A result's sentences."""

from collections.abc import Iterator

from castwell.core.display import say, span
from castwell.core.names import capitalised
from castwell.core.pile import Pile
from castwell.core.reasons import Message
from castwell.load import messages
from castwell.load.config import LoadTest
from castwell.load.processing.criteria import EXTRAPOLATED, TITLES
from castwell.load.result import BaseResistance, LoadResult


def title(criterion: str, test: LoadTest) -> str:
    if test.direction == "tension" and criterion in ("davisson", "uplift", "plunge"):
        return {"davisson": "Offset limit", "uplift": "Uplift at failure", "plunge": "Pull-out"}[criterion]
    return f"{100 * test.failure_share:g} % of the diameter" if criterion == "ten_percent" else TITLES[criterion]


def or_blank(value: float | None, kind: str) -> str:
    return "" if value is None else say(value, kind)


def in_words(status: str) -> str:
    return status.replace("_", " ").capitalize()


def criteria_rows(result: LoadResult, test: LoadTest) -> list[tuple[str, str, str, str]]:
    """Each criterion's name, load, status and basis."""
    return [
        (title(name, test), or_blank(each.load_kn, "force"), in_words(each.status), capitalised(each.why))
        for name, each in result.criteria.items()
        if not (result.tension and name in EXTRAPOLATED)
    ]


def section(pile: Pile) -> str:
    return str(pile.section) if pile.width_m else f"{pile.section} pile"


def summary(result: LoadResult, test: LoadTest) -> str:
    largest, moved = say(result.largest_load_kn, "force"), say(result.largest_settlement_mm, "movement")
    sentences = ["The limits were met."] if result.verdict == "clear" else []
    if (cell := result.bidirectional) and cell.upper_cell_m:
        top, middle, bottom = (say(max(p.load_kn for p in each), "force") for each in (cell.up, cell.middle, cell.down))
        sentences.append(
            f"The top length was loaded to {top}, the middle to {middle} and the bottom to {bottom}. Counting each "
            f"only until it failed, they carried {say(cell.shown_kn, 'force')} together."
        )
    elif cell:
        up = say(max(point.settlement_mm for point in cell.up), "movement")
        sentences.append(
            f"At {largest}, the cell moved {up} up and {moved} down. The two directions together carried "
            f"{say(cell.shown_kn, 'force')}."
        )
    else:
        sentences.append(
            f"The pile was {'pulled' if result.tension else 'loaded'} to {largest}, and {test.words.moved} {moved}."
        )
    if result.working_load_kn and result.working_settlement_mm is not None:
        how = "By construction, it would settle" if cell else f"It {test.words.moved}"
        working = say(result.working_load_kn, "force")
        sentences.append(f"{how} {say(result.working_settlement_mm, 'movement')} at the working load of {working}.")
    if result.residual_settlement_mm is not None:
        sentences.append(f"After unloading, {say(result.residual_settlement_mm, 'movement')} remained.")
    found: dict[str, list[str]] = {"measured": [], "extrapolated": [], "not_reached": []}
    for name, each in result.criteria.items():
        if each.load_kn is not None or not (name == "plunge" or (result.tension and name in EXTRAPOLATED)):
            found[each.status].append(f"{title(name, test)} {or_blank(each.load_kn, 'force')}".rstrip())
    if found["measured"] or found["extrapolated"]:
        sentences += [f"{in_words(status)}: {', '.join(names)}." for status, names in found.items() if names]
    else:
        sentences.append("No criterion of failure was reached, so the load carried is a lower bound.")
    return " ".join(sentences + [base_sentence(base) for base in result.base[:1]])


def base_sentence(base: BaseResistance) -> str:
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
    if not result.base and result.ground is None and test.installation == "bored" and test.direction == "compression":
        yield messages.NO_GROUND()
    if result.tension and test.steel_area_m2 is None:
        yield messages.STEEL_UNKNOWN()
    if pile.width_m:
        yield messages.BARRETTE(diameter_m=pile.diameter_m)
    if result.bidirectional:
        yield messages.CONSTRUCTED()
    if result.verdict != "clear":
        return
    if (davisson := result.criteria["davisson"].load_kn) and davisson < (limits.proof_kn or 0):
        yield messages.PAST_DAVISSON(load_kn=davisson)
    kinds = [limit.kind for limit in result.limits]
    rated = result.schedule and any(stage.most_mm_h is not None for stage in result.schedule.stages)
    crept = rated or (limits.creep_mm_h, limits.creep_mm) != (None, None)
    moved = kinds.count("movement") > (limits.creep_mm is not None)
    for name, judged in (("proof load", "force" in kinds), (test.words.noun, moved), ("creep", crept)):
        if not judged:
            yield messages.NO_LIMIT_ON(name=name)
