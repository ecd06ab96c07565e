"""A history's events in memory, by pile: which are in force, and what a check adds to them."""

from collections.abc import Collection, Iterable, Sequence
from functools import cached_property
from typing import Any, NamedTuple

from castwell.site.job.matching import Names
from castwell.site.record.entries import Event, EventKind, Mark, Outcome, Override, RecordedTest, now


class Signed(NamedTuple):
    """Who changed the job's files and why, as far as that is known."""

    by: str = ""
    why: str = ""


UNSIGNED = Signed()


class Journal:
    """The events of one job. Those that are ``added`` reach the history only if it was opened to record them.

    ``names`` are the job's piles and pours. One that has been respelt, as from P2 to P02, keeps its events.
    """

    def __init__(self, events: Iterable[Event] = (), names: Iterable[str] = (), timezone: str | None = None) -> None:
        self.by_name: dict[str, list[Event]] = {}
        self.added: list[Event] = []
        self.timezone, self._last, self.names = timezone, 0, dict.fromkeys(names)
        current = Names(self.names)
        for event in events:
            name = found[0] if len(found := current.spelt(event.name)) == 1 else event.name
            self.by_name.setdefault(name, []).append(event)
            self._last = max(self._last, event.number)

    def of(self, name: str) -> "Past":
        return Past(self, name)

    def add(self, name: str, kind: EventKind, **fields: Any) -> Event:
        self._last += 1
        event = Event(number=self._last, name=name, kind=kind, at=now(self.timezone), **fields)
        self.by_name.setdefault(name, []).append(event)
        self.added.append(event)
        return event

    @cached_property
    def dropped_names(self) -> dict[str, list[str]]:
        """By the digest of a test's readings, the names that it was checked under, and that the job no longer has."""
        found: dict[str, list[str]] = {}
        for name in (name for name in self.by_name if name not in self.names):
            for test in self.of(name).tests():
                found.setdefault(test.readings, []).append(name)
        return found

    def outcomes(self) -> dict[str, list[Outcome]]:
        """Those in force, for each pile that has any."""
        return {name: outcomes for name in self.by_name if (outcomes := self.of(name).outcomes)}


class Past:
    """All that is recorded of one pile or pour."""

    def __init__(self, journal: Journal, name: str) -> None:
        self.journal, self.name = journal, name

    @property
    def events(self) -> Sequence[Event]:
        return self.journal.by_name.get(self.name, ())

    def add(self, kind: EventKind, **fields: Any) -> Event:
        return self.journal.add(self.name, kind, **fields)

    def amendments(self, kind: EventKind) -> dict[int | None, Event]:
        """The events of a kind, by the number that each amends."""
        return {event.amends: event for event in self.events if event.kind == kind and event.amends}

    def in_force(self, kind: EventKind) -> list[Event]:
        """The events of a kind that have been neither corrected nor withdrawn. A defect outlives its removal."""
        ended = self.amendments(kind) | self.amendments("withdrawal")
        removed = self.amendments("removal")
        return [
            event
            for event in self.events
            if event.kind == kind and event.number not in ended
            if event.number not in removed or (event.finding and event.finding.shows == "defect")
        ]

    @property
    def outcomes(self) -> list[Outcome]:
        return [event.outcome for event in self.in_force("outcome") if event.outcome]

    @property
    def results(self) -> list[RecordedTest]:
        """Those that were not withdrawn, oldest first."""
        return [event.result for event in self.in_force("result") if event.result]

    def tests(self) -> list[RecordedTest]:
        """The last result of each test. Corrected data and a longer download replace a result; a retest doesn't."""
        last: dict[tuple[str, str], RecordedTest] = {}
        withdrawn = self.amendments("withdrawal")
        for event in self.events:
            if test := event.result:
                for readings in (test.readings, *test.continues):
                    last.pop((test.method, readings), None)
                if event.number not in withdrawn:
                    last[test.method, test.readings] = test
        return list(last.values())

    def has_bad_news(self, but: Collection[str] = ()) -> bool:
        """Whether a defect or a bad result is in force, other than the results of the readings in ``but``."""
        found = (event.finding.shows == "defect" for event in self.in_force("finding") if event.finding)
        bad = (test.bad for test in self.tests() if test.readings not in but)
        return any(outcome.kind for outcome in self.outcomes) or any(found) or any(bad)

    def holds(self, test: RecordedTest, *, current: bool) -> bool:
        """Whether a result needs no new event. One that a retest has followed stays withdrawn, if it was."""
        own = [each for each in self.results if each.method == test.method]
        if not current:
            own = [each for each in own if each.readings == test.readings]
            if not own and any(event.result and event.result.readings == test.readings for event in self.events):
                return True
        return bool(own) and (own[-1].readings, own[-1].data, own[-1].verdict) == (
            test.readings,
            test.data,
            test.verdict,
        )

    def follow_files(
        self, findings: Sequence[Mark], overrides: Sequence[Override], signed: Signed, *, whole: bool = True
    ) -> None:
        """Record the findings and overrides that have come into the job's files, changed there, or gone from them.

        Unless these are the ``whole`` of them, none is taken to have gone.
        """
        removed = self.amendments("removal")
        stated: tuple[tuple[EventKind, Sequence[Any]], ...] = (("finding", findings), ("override", overrides))
        for kind, given in stated:
            known = self.in_force(kind)
            gone = [event for event in known if event.number in removed or getattr(event, kind) not in given]
            present = [getattr(event, kind) for event in known if event not in gone]
            for each in (each for each in dict.fromkeys(given) if each not in present):
                corrected = next((event for event in gone if _corrects(each, event)), None)
                gone = [event for event in gone if event is not corrected]
                self.add(kind, amends=corrected and corrected.number, **signed._asdict(), **{kind: each})
            for event in gone:
                if whole and event.number not in removed:
                    self.add("removal", amends=event.number, **signed._asdict())


def _corrects(new: Mark | Override, old: Event) -> bool:
    """An override of the same key does; so does a finding from the same source that shows the same."""
    if isinstance(new, Override):
        return old.override is not None and old.override.key == new.key
    found = old.finding
    return found is not None and (found.source.casefold(), found.shows) == (new.source.casefold(), new.shows)
