"""What the engineer adds to a job's history: decisions, and outcomes confirmed by coring or digging."""

from collections import Counter
from collections.abc import Iterable
from typing import Any, get_args

from castwell.core.errors import InputError
from castwell.core.result import Result
from castwell.site.record.entries import Call, Choice, Decision, Outcome
from castwell.site.record.history import History, now
from castwell.site.verdict.check import Site
from castwell.site.verdict.combining import pile_length_m
from castwell.site.verdict.findings import covers, integrity_of, marks_of, meet, outcome_mark
from castwell.site.verdict.result import Mark

CALLS: tuple[Call, ...] = get_args(Call)


def history_of(site: Site) -> History:
    if site.history is None:
        raise InputError("this needs the job's history, and the job was checked without one.", site.job.folder)
    return site.history


def decide(site: Site, pile: str, choice: Choice, *, by: str, comment: str = "") -> Decision:
    """Record a decision on a pile as ``site`` has it. It stands until the pile's data or verdict changes."""
    verdict = site.pile(pile)
    if not by.strip():
        raise InputError("say whose decision this is.")
    if choice.startswith("accept") and (verdict.verdict != "clear" or choice != "accept") and not comment.strip():
        raise InputError(f"{verdict.pile} is {verdict.standing}. Give the grounds or the conditions in a comment.")
    decision = Decision(pile=verdict.pile, choice=choice, comment=comment.strip(), by=by.strip(), at=now())
    history_of(site).decide(decision, verdict.basis)
    site.piles[site.piles.index(verdict)] = verdict.model_copy(update={"decision": decision})
    return decision


def confirm(
    site: Site,
    pile: str,
    kind: str | None,
    *,
    source: str,
    top_m: float | None = None,
    bottom_m: float | None = None,
    note: str = "",
) -> Outcome:
    """Record what was really there: a defect of some ``kind``, or with None, sound concrete.

    Check the job again to see it in the pile's verdict.
    """
    verdict = site.pile(pile)
    length_m = pile_length_m(site.job.entry(pile), verdict.tests)
    if not source.strip():
        raise InputError("say how this was confirmed, such as by coring.")
    if kind and top_m is None:
        raise InputError("give the defect's depth.")
    if not 0 <= (top_m or 0) <= (bottom_m or top_m or 0) <= 1.2 * (length_m or 200):
        raise InputError("the depths must run downward, within the pile.")
    outcome = Outcome(pile=verdict.pile, source=source, kind=kind, top_m=top_m, bottom_m=bottom_m, note=note, at=now())
    truth = outcome_mark(outcome, length_m)
    calls = {name: call for name, test in verdict.tests.items() if integrity_of(name) and (call := _call(test, truth))}
    outcome = outcome.model_copy(update={"calls": calls})
    said = ("source", "kind", "top_m", "bottom_m")
    if any(
        all(getattr(old, key) == getattr(outcome, key) for key in said) for old in site.outcomes.get(verdict.pile, [])
    ):
        raise InputError(f"this outcome of {verdict.pile} has been recorded.")
    history_of(site).confirm(outcome)
    site.outcomes.setdefault(verdict.pile, []).append(outcome)
    return outcome


def withdraw(site: Site, pile: str) -> None:
    """Set aside a pile's outcomes so far, under every name that it has had."""
    for name in {outcome.pile for outcome in site.outcomes.pop(site.pile(pile).pile, [])}:
        history_of(site).withdraw(name)


def _call(result: Result[Any], truth: Mark) -> Call | None:
    """None where the outcome has no bearing on the result, as with a core that stopped above the anomaly."""
    marks = list(marks_of(result))
    defects = [mark for mark in marks if mark.shows == "defect"]
    if truth.shows == "defect":
        if any(meet(truth, mark) for mark in defects):
            return "found"
        blind = any(mark.shows == "unseen" and covers(mark, truth) for mark in marks)
        return "undecided" if blind or result.verdict == "inconclusive" else "missed"
    if result.verdict == "anomaly":
        return "false_alarm" if any(covers(truth, mark) for mark in defects) else None
    return "rightly_clear" if result.verdict == "clear" else "undecided"


def track_record(outcomes: Iterable[Outcome]) -> dict[str, Counter[Call]]:
    """How often each method was right, against these outcomes."""
    counts: dict[str, Counter[Call]] = {}
    for outcome in outcomes:
        for method, call in outcome.calls.items():
            counts.setdefault(method, Counter())[call] += 1
    return counts
