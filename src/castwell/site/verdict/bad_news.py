"""Bad news stays: a test that showed a fault counts until the engineer's recorded decision ends it."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from castwell.core.names import listed
from castwell.core.reasons import Message, Wording
from castwell.site import messages
from castwell.site.record import downloads
from castwell.site.record.entries import Decision, Mark, RecordedTest
from castwell.site.record.journal import Past

_FOR_THE_RETEST, _AGAINST_IT = ("accept", "accept_with_conditions"), ("repair", "reject")


class Log(NamedTuple):
    """The files of a test that may be downloaded again as it goes on, and the suffixes of those that are no tables."""

    paths: Sequence[Path]
    own_formats: Sequence[str] = ()


def record_result(
    past: Past, test: RecordedTest, log: Log | None, *, current: bool = True, for_good: bool = True
) -> None:
    """Add a result to the record, if it is news. One that is not ``current`` has been followed by a retest.

    One that is not ``for_good``, as when an option is tried, takes no bad result's place.
    """
    if past.holds(test, current=current):
        return
    if not (for_good or test.bad) and any(old.bad and old.readings == test.readings for old in past.tests()):
        return
    if log:
        rows, earlier = downloads.rows_of(*log), (old for old in past.tests() if old.method == test.method)
        shorter = tuple(old.readings for old in earlier if downloads.are_longer(rows, old.extent))
        test = test.model_copy(update={"extent": downloads.extent_of(rows), "continues": shorter})
    past.add("result", result=test)


def unless_accepted(message: Message, decision: Decision | None) -> Message:
    """A doubt from the record becomes a note once the engineer has accepted the pile."""
    if decision and message.weight == "doubt" and decision.choice in _FOR_THE_RETEST:
        return messages.DOUBT_ACCEPTED(doubt=message, by=decision.by)
    return message


class Unsettled(NamedTuple):
    """An earlier result that still counts, how it does so, and the method's result now, if it has one."""

    earlier: RecordedTest
    wording: Wording
    now: RecordedTest | None = None

    def message(self, decision: Decision | None) -> Message:
        """``decision`` is the engineer's, if one stands. It decides between two tests, and can accept a doubt."""
        old, wording, choice = self.earlier, self.wording, decision and decision.choice
        test = f"{old.method} test ({listed(old.files, 2)})" if old.files else f"check of the {old.method}"
        values: dict[str, Any] = {"method": old.method, "test": test, "found": old.summary}
        if self.now:
            values |= {"now": self.now.files, "keys": sorted({*old.held_against} - {*self.now.held_against})}
        if decision and wording is messages.RETEST_DIFFERS and choice in (*_FOR_THE_RETEST, *_AGAINST_IT):
            decided = messages.RETEST_ACCEPTED if choice in _FOR_THE_RETEST else messages.RETEST_REJECTED
            return decided(by=decision.by, **values)
        return unless_accepted(wording(**values), decision)

    def marks(self, message: Message) -> Iterator[Mark]:
        """Its findings, as defects while it is a fault and as possible ones while it is a doubt."""
        for mark in self.earlier.marks if message.weight != "note" else ():
            shows = mark.shows if message.weight == "fault" else "suspect"
            yield mark.model_copy(update={"source": f"an earlier {mark.source} test", "shows": shows})


def unsettled(past: Past, tests: Sequence[RecordedTest]) -> Iterator[Unsettled]:
    """What the results now in force, ``tests``, leave open of the earlier ones.

    A clear retest leaves two results to decide between. One that is not clear, or none, leaves the fault standing. An
    earlier record that was merely unreadable is superseded by any retest.
    """
    current = {test.method: test for test in tests}
    for old in past.tests():
        now = current.get(old.method)
        if now and (now.readings == old.readings or now.bad):
            continue
        if old.bad:
            yield Unsettled(
                old, messages.RETEST_DIFFERS if now and now.verdict == "clear" else messages.BAD_TEST_STANDS, now
            )
        elif old.marks and now is None:
            yield Unsettled(old, messages.SUSPECT_STANDS)
    for now in (test for test in tests if not test.bad):
        yield from _limit_gone(past, now)


def _limit_gone(past: Past, now: RecordedTest) -> Iterator[Unsettled]:
    """Corrected data replaces a result, but a limit that has vanished was not corrected."""
    same, settled = {now.readings}, {*now.held_against}
    for old in (old for old in reversed(past.results) if old.method == now.method and old.readings in same):
        same.update(old.continues)
        if old.bad and not {*old.held_against} <= settled:
            yield Unsettled(old, messages.LIMIT_GONE, now)
            return
        if not old.bad:
            settled.update(old.held_against)


def under_other_names(past: Past, tests: Sequence[RecordedTest]) -> list[str]:
    """The names that the job has dropped, under which these readings were checked, and which hold other bad news."""
    readings = {test.readings for test in tests if test.files}
    names = dict.fromkeys(name for each in readings for name in past.journal.dropped_names.get(each, ()))
    return sorted(name for name in names if name != past.name and past.journal.of(name).has_bad_news(but=readings))
