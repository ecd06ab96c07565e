"""Checking a whole job: every test of every pile, and its pours."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from castwell.core.display import showing
from castwell.core.errors import InputError
from castwell.core.reasons import Message
from castwell.methods import METHODS
from castwell.report.method import Checked, Review, Strip
from castwell.site import messages
from castwell.site.job.folder import open_job
from castwell.site.job.job import Entry, Job
from castwell.site.methods import method_named
from castwell.site.record.entries import Event, Outcome
from castwell.site.record.history import History, events_in
from castwell.site.record.journal import UNSIGNED, Journal, Past, Signed
from castwell.site.verdict.batch import USUAL, Batch, CheckError, Pace, check_each, check_site, report_name, report_of
from castwell.site.verdict.combining import Evidence, Sat, judge
from castwell.site.verdict.follow_up import followed_up
from castwell.site.verdict.pours import PlanOf, check_pour_of, judge_pour, plan_of
from castwell.site.verdict.result import PileVerdict

if TYPE_CHECKING:
    from castwell.slab.checking import PourAnalysis

STANDINGS = ("anomaly", "inconclusive", "clear", "untested")
_DRAWING_NEEDS = ("castwell.site.report.figures", "castwell.site.report.figure_cache")


@dataclass
class Site:
    """A job as checked.

    Attributes
    ----------
    piles, slabs
        The piles' verdicts in the schedule's order, and the pours as analysed.
    batches, strips
        Each method's tests; and by pile and method, the curves against depth.
    records
        By pile or pour, all that is recorded of it.
    refusals
        All input that was refused. A pile's own are in its verdict too.
    refused_piles, refused_pours
        By name: what was refused of a pile, by method or as its "description"; and why a pour has no verdict.
    failures
        The tests on which castwell itself failed.
    """

    job: Job
    history: History | None
    piles: list[PileVerdict] = field(default_factory=list)
    slabs: list["PourAnalysis"] = field(default_factory=list)
    batches: dict[str, Batch] = field(default_factory=dict)
    strips: dict[str, dict[str, Strip]] = field(default_factory=dict)
    records: dict[str, Past] = field(default_factory=dict)
    refusals: list[InputError] = field(default_factory=list)
    refused_piles: dict[str, dict[str, InputError]] = field(default_factory=dict)
    refused_pours: dict[str, InputError] = field(default_factory=dict)
    failures: list[CheckError] = field(default_factory=list)
    notes: list[Message] = field(default_factory=list)

    @property
    def remarks(self) -> list[str]:
        """On the site as a whole."""
        return [
            str(remark)
            for remark in (*(r for batch in self.batches.values() for r in batch.review.remarks), *self.notes)
        ]

    @property
    def outcomes(self) -> dict[str, list[Outcome]]:
        """What coring or digging showed, for each pile that has any."""
        return {name: outcomes for name, past in self.records.items() if (outcomes := past.outcomes)}

    def pile(self, name: str) -> PileVerdict:
        """The verdict on the pile with this name, however it is spelt."""
        name = self.job.entry(name).name
        return next(pile for pile in self.piles if pile.pile == name)

    def worst_first(self) -> list[PileVerdict]:
        """By verdict; then those whose defects two sources agree on, and those unlike their neighbours."""

        def rank(pile: PileVerdict) -> tuple[int, bool, bool]:
            return STANDINGS.index(pile.standing), not any(d.agrees for d in pile.defects), not pile.unusual

        return sorted(self.piles, key=rank)


def check_job(
    job: Job | Path | str, *, history: History | None = None, pace: Pace = USUAL, by: str = "", why: str = ""
) -> Site:
    """Give each pile and each pour one verdict.

    The history in a job's own folder always counts. Nothing is written unless ``history`` is given.

    Parameters
    ----------
    job
        As `open_job` gives it, or its folder.
    history
        Where to record what is new. Beside it a cache is kept, so that only what changed is analysed.
    pace
        How the work is run and followed.
    by, why
        Who made the latest changes to findings and overrides in the job's files, and the reason, for the record.
    """
    job = job if isinstance(job, Job) else open_job(job)
    finish_pours = pace.begin(_pours_alone, replace(job, entries=[], files=[]))
    if pace.second_core:
        pace.second_core.load(*_DRAWING_NEEDS)
    site, evidence = _run_tests(job, history, pace)
    pours, refusals, site.refused_pours = finish_pours()
    site.refusals += refusals
    _judge(site, evidence, pours, Signed(by, why))
    if history and history.lies_in(job.folder) and not history.read_only and job.whole and not job.overridden:
        job.settle()
    return site


def check_method(job: Job, name: str, settings: Mapping[str, Any], out: Path | None = None) -> tuple[Site, Review]:
    """One method's tests, each with all that the job knows of its pile but the other tests. Nothing is recorded.

    With ``out``, each test's report is written there.
    """
    site, evidence = _run_tests(job, None, USUAL, {name: settings}, out)
    _judge(site, evidence, [])
    if (batch := site.batches.get(name)) is None:
        return site, Review(())
    beyond, checked = {pile.pile: pile.beyond_tests for pile in site.piles}, []
    for test in batch.review.checked:
        pile, result = test.result.pile, test.result.adding(*beyond[test.result.pile])
        if result.verdict != test.result.verdict:
            result = result.adding(summary=f"The job holds more than this test, which alone is {test.result.verdict}.")
        if out and (beyond[pile] or pile in batch.revised):
            from castwell.report.html import write_html

            write_html(report_of(method_named(name), test.pile, batch.settings, result), out / report_name(name, pile))
        checked.append(test._replace(result=result))
    return site, batch.review._replace(checked=checked)


def check_pours(job: Job, planned: PlanOf = plan_of) -> Site:
    """A job's pours alone. ``planned(keys, path)`` gives the plan of each. Nothing is recorded."""
    site = Site(job, None, refusals=list(job.problems))
    _judge(site, [], _check_pours(site, planned))
    return site


def _run_tests(
    job: Job,
    history: History | None,
    pace: Pace,
    only: Mapping[str, Mapping[str, Any]] | None = None,
    out: Path | None = None,
) -> tuple[Site, list[Evidence]]:
    """Every method's tests; or ``only`` one's, with its settings."""
    site = Site(job, history, refusals=[*job.problems, *(entry.error for entry in job.entries if entry.error)])
    evidence = [Evidence(entry, only=next(iter(only)) if only else None) for entry in job.entries]
    kept, used = history.cache if history and not history.read_only else None, []
    for name in only or METHODS:
        having = [(each, file) for each in evidence if (file := each.entry.file) and file.has(name)]
        if not having:
            continue
        method, settings = method_named(name), only[name] if only else {}
        batch = check_site(method, [file for _, file in having], settings, cache=kept, pace=pace, out=out)
        site.batches[name] = batch
        for (each, _), answer, stored in zip(having, batch.answers, batch.stored, strict=True):
            each.answers[name] = answer.result if isinstance(answer, Checked) else answer
            each.stored |= {name: stored} if stored else {}
            if isinstance(answer, InputError):
                site.refusals.append(each.entry.located(answer))
            elif isinstance(answer, CheckError):
                site.failures.append(answer)
            elif answer.strip:
                site.strips.setdefault(each.entry.name, {})[name] = answer.strip
        earlier = [(each, file) for each, _ in having for file in each.entry.earlier.get(name, [])]
        old = check_each(method, [file for _, file in earlier], batch.settings, kept, replace(pace, on_checked=None))
        for (each, _), answer, stored in zip(earlier, old.answers, old.stored, strict=True):
            if isinstance(answer, Checked) and stored:
                each.earlier.append(Sat(answer.result, stored))
            elif isinstance(answer, CheckError):
                each.answers[name] = answer
                site.failures.append(answer)
        used += [stored.key for stored in (*batch.stored, *old.stored) if stored]
    if kept and job.whole and not job.overridden:
        kept.keep_only(used)
    return site, evidence


def _pours_alone(job: Job) -> tuple[list[tuple[Entry, "PourAnalysis"]], list[InputError], dict[str, InputError]]:
    site = Site(job, None)
    return _check_pours(site, plan_of), site.refusals, site.refused_pours


def _check_pours(site: Site, planned: PlanOf) -> list[tuple[Entry, "PourAnalysis"]]:
    checked = []
    for pour in site.job.pours:
        if analysis := check_pour_of(site.job, pour, site.refusals, planned):
            checked.append((pour, analysis))
        else:
            site.refused_pours[pour.name] = site.refusals[-1].within(pour.folder)
    return checked


def _judge(
    site: Site, evidence: list[Evidence], pours: list[tuple[Entry, "PourAnalysis"]], signed: Signed = UNSIGNED
) -> None:
    job = site.job
    with records_of(job, site.history) as past_of:
        for each in evidence:
            entry = each.entry
            site.records[entry.name] = past = past_of(entry)
            if errors := {k: entry.located(e) for k, e in each.refused.items() if isinstance(e, InputError)}:
                site.refused_piles[entry.name] = errors
            with showing(entry.file.pile.units if entry.file else job.units):
                verdict = judge(each, past, signed=signed, for_good=not job.overridden)
                site.piles.append(verdict if each.only else followed_up(verdict, entry.file, past.outcomes))
        for pour, analysis in pours:
            site.records[pour.name] = past = past_of(pour)
            with showing(job.units):
                site.slabs.append(judge_pour(analysis, pour, past))
    names = {entry.name for entry in (*job.entries, *job.pours)}
    for journal in {past.journal for past in site.records.values()} if job.whole else ():
        if gone := [name for name in journal.by_name if name not in names and _matters(journal.of(name))]:
            site.notes.append(messages.PILES_GONE(names=gone))


def _matters(past: Past) -> bool:
    return bool(past.outcomes or past.in_force("decision") or past.has_bad_news())


@contextmanager
def records_of(job: Job, history: History | None) -> Iterator[Callable[[Entry], Past]]:
    """Gives each entry's past: from ``history``, which keeps what is added, and from the history in its own folder."""
    entries = [*job.entries, *job.pours]
    if history is None:

        @cache
        def journal_in(folder: Path) -> Journal:
            return Journal(events_in(folder), (e.name for e in entries if e.folder == folder), job.timezone)

        yield lambda entry: journal_in(entry.folder).of(entry.name)
        return
    others = [folder for folder in dict.fromkeys(entry.folder for entry in entries) if not history.lies_in(folder)]
    foreign = [_apart(event, count) for count, folder in enumerate(others, 1) for event in events_in(folder)]
    with history.recording((entry.name for entry in entries), job.timezone, foreign) as journal:
        yield lambda entry: journal.of(entry.name)


def _apart(event: Event, count: int) -> Event:
    """An event of another history, under a number below zero, so that none of the job's own has it."""
    first = -count * 10**9
    return event.model_copy(update={"number": first + event.number, "amends": event.amends and first + event.amends})
