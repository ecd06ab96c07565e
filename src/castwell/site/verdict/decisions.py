"""What the engineer adds to a job's record: decisions, what coring or digging showed, and withdrawals of mistakes."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any, get_args

from castwell.core.result import Result
from castwell.site import messages
from castwell.site.job.config import DEEPEST_FINDING
from castwell.site.record.entries import Call, Choice, Decision, Event, Mark, Outcome, now
from castwell.site.record.history import History
from castwell.site.record.journal import Past
from castwell.site.verdict.check import Site, records_of
from castwell.site.verdict.combining import pile_length_m
from castwell.site.verdict.findings import covers, integrity_of, marks_of, meet, outcome_mark

CALLS: tuple[Call, ...] = get_args(Call)
_AMENDABLE = ("result", "finding", "override", "outcome", "decision")


def history_of(site: Site) -> History:
    if site.history is None:
        raise messages.NO_HISTORY(site.job.folder)
    return site.history


@contextmanager
def _adding_to(site: Site, name: str) -> Iterator[Past]:
    """The record of a pile or pour as it is now. What is added to it is kept, and ``site`` sees it."""
    history, entry = history_of(site), site.job.entry(name, pours=True)
    with records_of(site.job, history) as past_of:
        if history.read_only:
            raise messages.UNWRITABLE_HISTORY(history.path)
        yield (past := past_of(entry))
    site.records[entry.name] = past


def decide(site: Site, pile: str, choice: Choice, *, by: str, comment: str = "") -> Decision:
    """Record a decision on a pile as ``site`` has it. It stands until the pile's data or verdict changes.

    Parameters
    ----------
    site
        A job that was checked with its history.
    pile
        The pile's name.
    choice
        What is to be done. Where a clear retest follows an anomaly, accepting relies on the retest, and "reject" or
        "repair" on the earlier test. Check the job again to see that in the verdict.
    by, comment
        Whose decision it is, and its grounds. Accepting a pile that is not clear needs them.
    """
    verdict, by, comment = site.pile(pile), by.strip(), comment.strip()
    if not by:
        raise messages.NO_NAME()
    if choice.startswith("accept") and (verdict.verdict != "clear" or choice != "accept") and not comment:
        raise messages.NO_GROUNDS(pile=verdict.pile, standing=verdict.standing)
    decision = Decision(pile=verdict.pile, choice=choice, comment=comment, by=by, at=now(site.job.timezone))
    with _adding_to(site, pile) as past:
        past.add("decision", by=by, why=comment, basis=verdict.basis, decision=decision)
    site.piles[site.piles.index(verdict)] = verdict.adding(decision=decision)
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
    by: str = "",
    corrects: int | None = None,
    why: str = "",
) -> Outcome:
    """Record what was really there. Check the job again to see it in the pile's verdict.

    Parameters
    ----------
    site, pile
        A job that was checked with its history, and the pile's name.
    kind
        The defect, such as "neck"; or None for sound concrete.
    source
        How it was confirmed, such as "coring".
    top_m, bottom_m
        Its depths below the pile's head. Sound concrete with neither stands for the whole pile.
    note, by
        Anything else to keep with it, and who records it.
    corrects, why
        The number of an earlier outcome in the pile's record that this one replaces, and the reason.
    """
    verdict = site.pile(pile)
    length_m = pile_length_m(site.job.entry(pile), verdict.tests)
    if kind is not None and not (kind := kind.strip()):
        raise messages.NO_KIND()
    if not source.strip():
        raise messages.NO_SOURCE()
    if kind and top_m is None:
        raise messages.NO_DEPTH()
    if not kind and top_m is not None and bottom_m is None:
        raise messages.NO_BOTTOM()
    if not 0 <= (top_m or 0) <= (bottom_m or top_m or 0) <= DEEPEST_FINDING * (length_m or 200):
        raise messages.BAD_DEPTHS()
    said: dict[str, Any] = {"source": source.strip(), "kind": kind, "top_m": top_m, "bottom_m": bottom_m}
    outcome = Outcome(pile=verdict.pile, note=note, at=now(site.job.timezone), **said)
    truth, tests = outcome_mark(outcome, length_m), verdict.tests
    calls = {name: call for name in filter(integrity_of, tests) if (call := call_of(tests[name], truth))}
    outcome = outcome.model_copy(update={"calls": calls})
    with _adding_to(site, pile) as past:
        if corrects is not None and _to_amend(past, corrects, by, why).kind != "outcome":
            raise messages.OTHER_KIND(number=corrects, kind="outcome")
        others = (event.outcome for event in past.in_force("outcome") if event.outcome and event.number != corrects)
        if any(old.model_dump(include=set(said)) == outcome.model_dump(include=set(said)) for old in others):
            raise messages.RECORDED(pile=verdict.pile)
        past.add("outcome", by=by.strip(), why=why.strip(), amends=corrects, outcome=outcome)
    return outcome


def withdraw(site: Site, name: str, number: int, *, by: str, why: str) -> None:
    """Record that an entry of the record was a mistake. It stays in sight, and no longer counts.

    Check the job again to see the effect.

    Parameters
    ----------
    site, name
        A job that was checked with its history, and the name of a pile or a pour.
    number
        The entry's, as `castwell history` lists it. Withdrawing a result withdraws all those of the same readings,
        as for a file that was given to the wrong pile. What the job's files still hold must first be taken out.
    by, why
        Who withdraws it, and the reason.
    """
    with _adding_to(site, name) as past:
        events = [event := _to_amend(past, number, by, why)]
        if event not in withdrawable(site, past.name, past):
            raise messages.STILL_IN_FILES(number=number)
        if event.result:
            events = [e for e in past.in_force("result") if e.result and e.result.readings == event.result.readings]
        for each in events:
            past.add("withdrawal", by=by.strip(), why=why.strip(), amends=each.number)


def withdrawable(site: Site, name: str, past: Past | None = None) -> list[Event]:
    """The entries in force of a pile or pour, other than those that the job's files would put straight back."""
    past = past or site.records[name]
    removed = past.amendments("removal")
    in_use = {
        stored.readings for batch in site.batches.values() for stored in batch.stored if stored and stored.pile == name
    }
    if any(pour.result.name == name and pour.result.measured for pour in site.slabs):
        in_use.add(past.results[-1].readings)
    events = [event for event in past.in_force("result") if event.result and event.result.readings not in in_use]
    events += [event for event in past.in_force("finding") if event.number in removed]
    return sorted([*events, *past.in_force("outcome"), *past.in_force("decision")], key=lambda event: event.number)


def _to_amend(past: Past, number: int, by: str, why: str) -> Event:
    if not by.strip():
        raise messages.NO_NAME()
    if not why.strip():
        raise messages.NO_REASON()
    for event in past.events:
        if event.number == number and event.kind in _AMENDABLE and event in past.in_force(event.kind):
            return event
    raise messages.NO_ENTRY(name=past.name, number=number)


def call_of(result: Result[Any], truth: Mark) -> Call | None:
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
