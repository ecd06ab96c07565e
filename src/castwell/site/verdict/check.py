"""Checking a whole job: every test of every pile, and its slabs."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from castwell.core.display import showing
from castwell.core.errors import InputError
from castwell.core.names import listed
from castwell.core.result import Result
from castwell.methods import METHODS
from castwell.report.method import Checked, Strip
from castwell.site.job.folder import open_job
from castwell.site.job.job import Job
from castwell.site.job.matching import Names
from castwell.site.methods import method_named
from castwell.site.record.entries import Outcome, Superseded
from castwell.site.record.history import History, as_past
from castwell.site.verdict.batch import USUAL, Batch, Pace, check_each, check_site, fingerprints
from castwell.site.verdict.combining import Past, combine
from castwell.site.verdict.result import PileVerdict

if TYPE_CHECKING:
    from castwell.slab.checking import Analysis as Pour

STANDINGS = ("anomaly", "inconclusive", "clear", "untested")


@dataclass
class Site:
    """A job as checked.

    Attributes
    ----------
    piles
        In the schedule's order.
    batches, strips
        Each method's tests; and by pile and method, the curves against depth.
    refusals
        All input that was refused. A pile's own are in its verdict too.
    """

    job: Job
    history: History | None
    piles: list[PileVerdict] = field(default_factory=list)
    batches: dict[str, Batch] = field(default_factory=dict)
    strips: dict[str, dict[str, Strip]] = field(default_factory=dict)
    outcomes: dict[str, list[Outcome]] = field(default_factory=dict)
    slabs: list["Pour"] = field(default_factory=list)
    refusals: list[InputError] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @property
    def remarks(self) -> list[str]:
        return [*(remark for batch in self.batches.values() for remark in batch.review.remarks), *self.notes]

    def pile(self, name: str) -> PileVerdict:
        name = self.job.entry(name).name
        return next(pile for pile in self.piles if pile.pile == name)

    def worst_first(self) -> list[PileVerdict]:
        """By verdict; then those whose defects two sources agree on, and those unlike their neighbours."""

        def rank(pile: PileVerdict) -> tuple[int, bool, bool]:
            return STANDINGS.index(pile.standing), not any(d.agrees for d in pile.defects), not pile.unusual

        return sorted(self.piles, key=rank)


def check_job(job: Job | Path | str, *, history: History | None = None, pace: Pace = USUAL) -> Site:
    """Give each pile one verdict. With a ``history``, results are kept there, and only what changed is analysed."""
    job = job if isinstance(job, Job) else open_job(job)
    site = Site(job, history, refusals=[*job.problems, *(entry.error for entry in job.entries if entry.error)])
    answers: dict[str, dict[str, Result[Any] | InputError]] = {entry.name: {} for entry in job.entries}
    tests: dict[str, list[tuple[str, Superseded]]] = {}
    for name in METHODS:
        having = [(e, e.file) for e in job.entries if e.file and e.file.has(name)]
        if not having:
            continue
        method = method_named(name)
        earlier = [file for entry, _ in having for file in entry.earlier.get(name, [])]
        under = fingerprints(method, earlier, {})
        old, _ = check_each(method, earlier, {}, under, history, Pace(pace.apart, pace.on_progress))
        for number, each in under.items():
            if isinstance(test := old[number], Checked):
                tests.setdefault(each.pile, []).append((each.readings, as_past(each, test.result)))
        site.batches[name] = check_site(method, [file for _, file in having], history=history, pace=pace, digests=True)
        for (entry, _), answer in zip(having, site.batches[name].answers, strict=True):
            answers[entry.name][name] = answer.result if isinstance(answer, Checked) else answer
            if isinstance(answer, InputError):
                site.refusals.append(entry.located(answer))
            elif answer.strip:
                site.strips.setdefault(entry.name, {})[name] = answer.strip

    past = recall(job, history, tests)
    for entry in job.entries:
        own = past.pop(entry.name, Past())
        site.outcomes |= {entry.name: list(own.outcomes)} if own.outcomes else {}
        stored = {name: batch.stored[entry.name] for name, batch in site.batches.items() if entry.name in batch.stored}
        if history and "echo" in stored:
            own = own._replace(stale_picks=history.picked_elsewhere(stored["echo"]))
        with showing(entry.file.pile.units if entry.file else job.units):
            site.piles.append(combine(entry, answers[entry.name], own, stored))
    gone = [name for name, own in past.items() if own.outcomes or own.decision or own.tests[-1][1].verdict == "anomaly"]
    if gone and job.whole:
        site.notes.append(
            f"The history has an anomaly, an outcome or a decision for piles that the job lacks: {listed(gone)}."
        )
    for path in job.slabs:
        try:
            site.slabs.append(_check_slab(path, job))
        except InputError as error:
            site.refusals.append(error)
            site.notes.append(f"The pour in {path.name} was refused, and is not reported.")
    return site


def recall(job: Job, history: History | None, tests: Mapping[str, list[tuple[str, Superseded]]]) -> dict[str, Past]:
    """Each pile's past, under the name that it has now: P2's is P02's. ``tests`` are those known without a history."""
    names, past = Names(entry.name for entry in job.entries), dict[str, Past]()

    def current(name: str) -> str:
        return found[0] if len(found := names.spelt(name)) == 1 else name

    for name, listed_tests in (history.tests() if history else tests).items():
        own = past.get(current(name), Past())
        past[current(name)] = own._replace(tests=sorted([*own.tests, *listed_tests], key=lambda each: each[1].checked))
    for name, outcomes in (history.outcomes() if history else {}).items():
        own = past.get(current(name), Past())
        past[current(name)] = own._replace(outcomes=[*own.outcomes, *outcomes])
    for decided in history.decisions() if history else []:
        past[current(decided[0].pile)] = past.get(current(decided[0].pile), Past())._replace(decision=decided)
    return past


def _check_slab(path: Path, job: Job) -> "Pour":
    from castwell.slab import check_pour, read_plan

    return check_pour(read_plan(path), units=job.units)
