"""For each anomaly of a pile, whether it matters and what would settle it. This is added after the verdict."""

from collections.abc import Iterator, Sequence
from typing import Any

from castwell.core.messages import VOLUME_SHORT
from castwell.core.pile import Pile, PileFile
from castwell.core.pile.volume import volume_reasons
from castwell.core.result import Result, SectionLoss
from castwell.site.methods import method_named
from castwell.site.record.entries import Mark, Outcome
from castwell.site.verdict.findings import integrity_of, marks_of, meet, outcome_mark
from castwell.site.verdict.result import PileVerdict
from castwell.structure import messages
from castwell.structure.result import FollowUp
from castwell.structure.steps import appraise


def followed_up(verdict: PileVerdict, file: PileFile | None, outcomes: Sequence[Outcome]) -> PileVerdict:
    """The same verdict, with at least one follow-up if it is an anomaly."""
    if verdict.verdict != "anomaly":
        return verdict
    found = [*_of_defects(verdict, _with_its_cage(file, verdict), outcomes)] if file else []
    found += [each for result in verdict.tests.values() for each in _of_other_faults(result)]
    if file and any(reason.weight == "fault" for reason in volume_reasons(file.pile)):
        found.append(FollowUp(source="volume", kind="too little concrete", steps=(messages.CHECK_THE_VOLUME(),)))
    found = found or [FollowUp(source="record", kind="earlier result", steps=(messages.REVIEW(),))]
    return verdict.model_copy(update={"follow_ups": tuple(found)})


def _with_its_cage(file: PileFile, verdict: PileVerdict) -> Pile:
    """No bars are counted below the end of a cage that a test's table says is short."""
    pile, tests = file.pile, (file.section(name, method_named(name).config) for name in verdict.tests)
    ends = [end + test.head_m(pile) for test in tests if (end := test.cage_end_m()) is not None]
    if pile.structure.bars_to_m is not None or not ends:
        return pile
    return pile.model_copy(update={"structure": pile.structure.model_copy(update={"bars_to_m": min(ends)})})


def _of_defects(verdict: PileVerdict, pile: Pile, outcomes: Sequence[Outcome]) -> Iterator[FollowUp]:
    """Each test's defect has its own resistance. Of those at one depth, the one that is placed best leads the way."""
    losses: dict[Mark, SectionLoss | None] = {}
    for result in verdict.tests.values():
        losses |= {mark: each.section_loss() for mark, each in zip(marks_of(result), result.findings, strict=False)}
    marks = [mark.model_copy(update={"agrees": ()}) for mark in verdict.defects]
    seen = [outcome_mark(outcome, pile.design_length_m or 0.0) for outcome in outcomes if outcome.kind]
    led: list[Mark] = []
    for mark in sorted(
        marks, key=lambda mark: ((loss := losses.get(mark)) is None or loss.form == "unknown", not loss)
    ):
        integrity = integrity_of(mark.source)
        fields = appraise(pile, losses.get(mark), mark.top_m, mark.bottom_m, integrity.depth_error if integrity else 0)
        if known := next((each for each in seen if meet(each, mark)), None):
            fields |= {"core": None, "steps": (messages.SEEN(source=known.source),)}
        elif first := next((each for each in led if each.source != mark.source and meet(each, mark)), None):
            fields |= {"core": None, "steps": (messages.SAME_DEFECT(depths=first.depths),)}
        else:
            led.append(mark)
            if integrity and (own := method_named(mark.source).follow_ups.get(mark.kind)):
                fields |= {"steps": (own(),), "remarks": ()}
        yield FollowUp(source=mark.source, kind=mark.kind, top_m=mark.top_m, bottom_m=mark.bottom_m, **fields)


def _of_other_faults(result: Result[Any]) -> Iterator[FollowUp]:
    """Limits that are breached away from any defect; or if a test has neither, whatever else made it an anomaly."""
    advice, told = method_named(result.method).follow_ups, set()
    breached = [limit for limit in result.limits if limit.status == "breached"]
    for limit in breached:
        depth, wording = limit.depth_m, advice.get(limit.kind, advice.get("", messages.REVIEW))
        at_defect = depth is not None and any(each.top_m - 1 <= depth <= each.bottom_m + 1 for each in result.findings)
        if wording not in told and not (at_defect and limit.kind != "temperature"):
            told.add(wording)
            depth = None if depth is None else depth + result.head_m
            yield FollowUp(source=result.method, kind=limit.title, top_m=depth, bottom_m=depth, steps=(wording(),))
    faults = {reason.code for reason in result.weighing("fault")} - {VOLUME_SHORT.code}
    if faults and not (breached or result.findings):
        yield FollowUp(source=result.method, kind="anomaly", steps=(advice.get("", messages.REVIEW)(),))
