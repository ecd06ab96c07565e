"""Which of a job's piles and pours a report covers."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date, datetime

from castwell.core.errors import InputError
from castwell.core.names import listed, name_key
from castwell.core.pile import Test
from castwell.core.reasons import Record
from castwell.site import messages
from castwell.site.job.job import Entry
from castwell.site.job.keys import look_up
from castwell.site.methods import method_named
from castwell.site.record.history import Issue
from castwell.site.verdict.check import Site


class Selection(Record):
    """With nothing chosen, the whole job. What is chosen in several ways must fit them all.

    Attributes
    ----------
    piles
        Names of piles or pours.
    day
        Piles that were tested on this day, and pours that started on it. A test with no date counts on the day that its
        pile was cast.
    zone
        Piles of this zone.
    closing
        The whole job, with a summary of the reports that have been issued.
    """

    piles: tuple[str, ...] = ()
    day: date | None = None
    zone: str | None = None
    closing: bool = False

    @property
    def whole(self) -> bool:
        return not (self.piles or self.day or self.zone)

    def __str__(self) -> str:
        said = [listed(self.piles, 12), self.zone and f"zone {self.zone}", self.day and f"the tests of {self.day}"]
        return "; ".join(part for part in said if isinstance(part, str) and part) or "the whole job"


WHOLE_JOB = Selection()


def chosen(site: Site, selection: Selection) -> Site:
    """A site with only these piles and pours. They keep the verdicts that the whole job gave them."""
    job = site.job
    if selection.whole:
        return site
    if selection.closing:
        raise messages.CLOSING_IS_WHOLE()
    named = {job.entry(name, pours=True).name for name in selection.piles}
    starts = {pour.result.name: start.date() for pour in site.slabs if (start := pour.plan.given.start)}

    def fits(entry: Entry, days: set[date | None]) -> bool:
        """A pile whose description was refused may be of any day, and of any zone unless it names one."""
        zone, unknown = look_up(entry.keys, "zone"), entry.name in site.refused_piles and entry.file is None
        in_zone = name_key(str(zone)) == name_key(selection.zone or "") if zone else unknown
        return (
            (not named or entry.name in named)
            and (selection.day is None or selection.day in days or unknown)
            and (selection.zone is None or in_zone)
        )

    entries = [entry for entry in job.entries if fits(entry, days_of(site, entry))]
    pours = [pour for pour in job.pours if fits(pour, {starts.get(pour.name)})]
    if not (names := {entry.name for entry in (*entries, *pours)}):
        raise messages.NOTHING_CHOSEN(job.folder, chosen=selection)
    strays = {file.path for entry in (*entries, *pours) for file in entry.strays}
    files = [file for file in job.files if names.intersection(file.piles) or file.path in strays]
    piles = [pile for pile in site.piles if pile.pile in names]
    return replace(
        site,
        job=replace(job, entries=entries, pours=pours, files=files, whole=False),
        piles=piles,
        slabs=[pour for pour in site.slabs if pour.result.name in names],
        batches={name: batch for name, batch in site.batches.items() if any(name in pile.tests for pile in piles)},
        records={name: past for name, past in site.records.items() if name in names},
        refused_pours={name: error for name, error in site.refused_pours.items() if name in names},
    )


def days_of(site: Site, entry: Entry) -> set[date | None]:
    """The days of a pile's tests."""
    if (file := entry.file) is None:
        return set()
    days = set()
    for method in filter(file.has, site.batches):
        day = file.pile.cast or file.pile.cast_date
        with suppress(InputError):  # its verdict says so
            test: Test = file.section(method, method_named(method).config)
            day = test.tested or day
        days.add(day.date() if isinstance(day, datetime) else day)
    return days


def number_of(issues: Sequence[Issue], selection: Selection) -> str:
    """That of the report which covers this selection, or else the next. The report of the whole job has none."""
    if selection == WHOLE_JOB:
        return ""
    same = [each.number for each in issues if each.selection == selection.model_dump_json()]
    return same[-1] if same else next_of(list(dict.fromkeys(each.number for each in issues if each.number)))


def selection_of(issues: Sequence[Issue], number: str, selection: Selection) -> Selection:
    """With nothing chosen, a report that has a number covers what its last revision did."""
    earlier = [each for each in issues if number and each.number == number]
    return Selection.model_validate_json(earlier[-1].selection) if earlier and selection == WHOLE_JOB else selection


def next_of(taken: Sequence[str]) -> str:
    """One more than the last, and free: 1, 2, or A, B, or P01, P02."""
    if not taken:
        return "1"
    last = taken[-1]
    while last in taken:
        stem = last.rstrip("0123456789")
        if digits := last.removeprefix(stem):
            last = f"{stem}{int(digits) + 1:0{len(digits)}}"
        else:
            last = chr(ord(stem) + 1) if len(stem) == 1 and "A" <= stem.upper() < "Z" else f"{stem}1"
    return last
