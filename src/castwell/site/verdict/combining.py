"""One verdict for a pile, from all its tests, its findings, its record and the account of its files."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from castwell.core.display import say
from castwell.core.errors import InputError
from castwell.core.names import capitalised
from castwell.core.pile import Pile
from castwell.core.pile.volume import volume_reasons
from castwell.core.reasons import Message
from castwell.core.result import Provenance, Result
from castwell.methods import METHODS
from castwell.site import messages
from castwell.site.job.job import Entry
from castwell.site.job.keys import look_up
from castwell.site.methods import flagged, method_named
from castwell.site.record import format_1
from castwell.site.record.entries import Decision, Mark, Override, RecordedTest, Superseded, now
from castwell.site.record.fingerprints import Stored, data_of, fingerprint
from castwell.site.record.journal import UNSIGNED, Past, Signed
from castwell.site.verdict import findings
from castwell.site.verdict.bad_news import Log, record_result, under_other_names, unless_accepted, unsettled
from castwell.site.verdict.batch import CheckError
from castwell.site.verdict.findings import called, sentence
from castwell.site.verdict.result import PileVerdict

VOLUME = "volume"
"""Stands for a method in the record of a pile that took too little concrete."""
_FILES_WORDED = 3  # of a pile's unexplained files; the rest are only named


class Sat(NamedTuple):
    """A test's result, with its digests."""

    result: Result[Any]
    stored: Stored

    def as_recorded(self, timezone: str | None) -> RecordedTest:
        result, stored = self
        reasons = result.weighing("fault") or result.weighing("doubt")
        return RecordedTest(
            method=stored.method,
            verdict=result.verdict,
            summary=" ".join(reason.text for reason in reasons[:2]) or result.summary,
            files=tuple(path.name for path in stored.paths),
            checked=now(timezone),
            bad=result.verdict == "anomaly",
            readings=stored.readings,
            data=stored.data,
            picks=stored.picks,
            model=result.provenance.model,
            marks=tuple(mark for mark in findings.marks_of(result) if mark.shows != "unseen"),
            held_against=stored.held_against,
        )


@dataclass
class Evidence:
    """What a check found of one pile.

    Attributes
    ----------
    answers, stored
        By method: its result, or why there is none; and its digests, if its files could be read.
    earlier
        The tests in the job's folder that a retest has followed.
    only
        The one method that was asked for, if the others were not run.
    """

    entry: Entry
    answers: dict[str, Result[Any] | InputError | CheckError] = field(default_factory=dict)
    stored: dict[str, Stored] = field(default_factory=dict)
    earlier: list[Sat] = field(default_factory=list)
    only: str | None = None

    @property
    def tests(self) -> dict[str, Result[Any]]:
        return {name: answer for name, answer in self.answers.items() if isinstance(answer, Result)}

    @property
    def refused(self) -> dict[str, InputError | CheckError]:
        errors = {name: answer for name, answer in self.answers.items() if not isinstance(answer, Result)}
        return errors | ({"description": self.entry.error} if self.entry.error else {})

    @property
    def awaited(self) -> list[str]:
        """The tests that are planned, and have no readings."""
        planned = (name for name in METHODS if name in self.entry.planned and self.only in (None, name))
        return [name for name in planned if name not in self.answers and not self.entry.error]


def judge(evidence: Evidence, past: Past, *, signed: Signed = UNSIGNED, for_good: bool = True) -> PileVerdict:
    """The worst of all that is known of a pile. What is new in it is added to ``past``.

    Unless ``for_good``, a decision that this data would void is shown as void, but not recorded so. Nor is it while
    a file of the pile can't be read, which may pass. And a good result then takes no bad one's place in the record.
    """
    entry, tests, before = evidence.entry, evidence.tests, len(past.events)
    recorded = _record(evidence, past, signed, for_good)
    changed = len(past.events) > before
    length_m, open_tests = pile_length_m(entry, tests), list(unsettled(past, recorded))
    open_tests = [
        each for each in open_tests if evidence.only is None or each.earlier.method in (evidence.only, VOLUME)
    ]
    entered = [
        *map(findings.finding_mark, entry.findings),
        *(findings.outcome_mark(o, length_m) for o in past.outcomes),
    ]
    gone = [event.finding for event in past.in_force("finding") if event.finding and event.finding not in entered]
    gone = [mark for mark in gone if mark.shows == "defect"]
    doubts = [*_refusals(evidence), *_stale_picks(recorded, past), *unexplained(entry, evidence.only)]
    renamed = under_other_names(past, recorded)
    basis = fingerprint(
        data_of(entry.file) if entry.file else None,
        [(test.data, test.verdict) for test in recorded],
        sorted(
            mark.model_dump_json(include={"source", "shows", "kind", "top_m", "bottom_m"}) for mark in entered + gone
        ),
        [*(each.earlier.readings for each in open_tests), *renamed],
        [sorted(evidence.refused), evidence.awaited, [file.path.as_posix() for file in entry.unplaced]],
    )
    if evidence.only:  # the other tests were not run, so the last whole check's word holds while this one is as it was
        decision = _decision(past, set() if changed else {event.basis for event in past.events}, for_good=False)
    else:
        _renew(past, basis, evidence, recorded, entered)
        decision = _decision(past, {basis}, for_good=for_good and not (evidence.refused or entry.unplaced))
    standing = None if not decision or decision.void else decision
    earlier = [(each, each.message(standing)) for each in open_tests]
    own = [mark for result in tests.values() for mark in findings.marks_of(result)]
    marks = findings.with_agreement([*own, *entered, *gone, *(m for each, said in earlier for m in each.marks(said))])
    told = {code for result in tests.values() for code in result.codes}
    said = [
        *(messages.FOUND_ELSEWHERE(source=capitalised(m.source), what=m) for m in entered if m.shows == "defect"),
        *(messages.FINDING_GONE(source=mark.source, what=mark) for mark in gone),
        *(message for _, message in earlier),
        *(unless_accepted(messages.OTHER_NAME(name=name), standing) for name in renamed),
        *(reason for reason in (volume_reasons(entry.file.pile) if entry.file else ()) if reason.code not in told),
        *doubts,
    ]
    if not (tested := bool(tests or said)):
        said.append(messages.NO_READINGS())
    else:
        said += [messages.TEST_AWAITED(method=name) for name in evidence.awaited]
        said += [] if tests or evidence.refused or evidence.awaited else [messages.NO_READINGS()]
    said += [messages.FINDING_TOO_DEEP(depth_m=f.deepest_m) for f in entry.findings if not f.lies_within(length_m)]
    said += [*strays(entry, evidence.only), *entry.remarks]
    pile = PileVerdict(
        pile=entry.name,
        tested=tested,
        summary="",
        messages=(*_of_tests(tests, "fault"), *said, *_of_tests(tests, "doubt"), *_of_tests(tests, "scope")),
        defects=tuple(mark for mark in marks if mark.shows == "defect"),
        unseen=tuple(findings.seen_by_none(marks, tests, length_m)),
        limits=tuple(limit for result in tests.values() for limit in result.limits),
        unusual=tuple(way for result in tests.values() for way in result.unusual),
        tests=tests,
        refused={name: _cause(entry, error, advice=True) for name, error in evidence.refused.items()},
        beyond_tests=tuple(said),
        marks=tuple(marks),
        agreement=tuple(findings.agreement(marks, tests)),
        superseded=_superseded(past, recorded),
        decision=decision,
        basis=basis,
        provenance=Provenance(
            inputs={f"{m}: {k}": v for m, r in tests.items() for k, v in r.provenance.inputs.items()}
        ),
    )
    return pile.adding(summary=_summary(pile))


def _record(evidence: Evidence, past: Past, signed: Signed, for_good: bool) -> list[RecordedTest]:
    """Bring the record up to date, and give the results that are now in force."""
    entry, current = evidence.entry, []
    sat = [Sat(result, evidence.stored[name]) for name, result in evidence.tests.items() if name in evidence.stored]
    for each, is_current in (*((each, False) for each in evidence.earlier), *((each, True) for each in sat)):
        test, files = each.as_recorded(past.journal.timezone), method_named(each.stored.method).files
        log = None if files.brief else Log(each.stored.paths, files.own_formats)
        record_result(past, test, log, current=is_current, for_good=for_good)
        if is_current:
            current.append(test)
    if entry.file and entry.file.pile.concrete.volume_m3 and entry.file.pile.design_length_m:
        current += _record_volume(entry.file.pile, past, for_good)
    if entry.file:
        tables = entry.file.tables
        overrides = [
            Override(key=f"{method}.{key}", value=json.dumps(value, default=str, ensure_ascii=False))
            for method in filter(entry.file.has, METHODS)
            for key in (*flagged(method, "of_one_record"), *flagged(method, "overrules"))
            if (value := look_up(tables, method, key))
        ]
        past.follow_files([*map(findings.finding_mark, entry.findings)], overrides, signed, whole=for_good)
    return current


def _record_volume(pile: Pile, past: Past, for_good: bool) -> list[RecordedTest]:
    """Too little concrete is bad news like a test's, and stays if the volume or the length is no longer given."""
    faults = [reason.text for reason in volume_reasons(pile) if reason.weight == "fault"]
    if not faults and not any(test.method == VOLUME for test in past.results):
        return []
    said = {"verdict": "anomaly", "summary": faults[0]} if faults else {"verdict": "clear", "summary": ""}
    test = RecordedTest(
        method=VOLUME, files=(), checked=now(past.journal.timezone), bad=bool(faults), readings=VOLUME, **said
    )
    record_result(past, test, None, for_good=for_good)
    return [test]


def _renew(past: Past, basis: str, evidence: Evidence, tests: Sequence[RecordedTest], entered: Sequence[Mark]) -> None:
    """Give each decision of format 1 that still stands its present basis."""
    entry, settled = evidence.entry, past.amendments("renewal") | past.amendments("void")
    for event in past.in_force("decision"):
        if event.basis.startswith(format_1.BASIS) and event.number not in settled:
            data = [(data_of(entry.file, name), each.inputs) for name, each in evidence.stored.items() if entry.file]
            unused = [sorted(evidence.refused), evidence.awaited, [file.path.as_posix() for file in entry.unplaced]]
            if event.basis in format_1.bases(
                data, [t for t in tests if t.method != VOLUME], past.results, entered, unused
            ):
                past.add("renewal", amends=event.number, basis=basis)


def _decision(past: Past, bases: set[str], *, for_good: bool) -> Decision | None:
    """The last decision. Each one whose basis is none of these is void, and stays so if the data changes back."""
    renewals, voids, last = past.amendments("renewal"), past.amendments("void"), None
    for event in past.in_force("decision"):
        stands = renewals.get(event.number, event).basis in bases
        if for_good and not stands and event.number not in voids:
            past.add("void", amends=event.number)
        last = event.decision and event.decision.model_copy(update={"void": not stands or event.number in voids})
    return last


def _refusals(evidence: Evidence) -> Iterator[Message]:
    for name, error in evidence.refused.items():
        if isinstance(error, CheckError):
            yield messages.TEST_FAILED(method=name, error=error.what)
        else:
            yield messages.TEST_REFUSED(
                what=name.capitalize(), cause=_cause(evidence.entry, error), advice=error.advice
            )


def _cause(entry: Entry, error: InputError | CheckError, *, advice: bool = False) -> str:
    """An error as a report words it, with its file named from the job's folder on."""
    if isinstance(error, CheckError):
        return str(error)
    error = entry.located(error).within(entry.folder)
    return str(error) if advice else error.without_advice()


def _stale_picks(tests: Sequence[RecordedTest], past: Past) -> Iterator[Message]:
    """Picks by hand belong to the record that they were first made on. A log that grows is still that record."""
    for test in (test for test in tests if test.picks and method_named(test.method).files.brief):
        first = next((old for old in past.results if (old.method, old.picks) == (test.method, test.picks)), test)
        if first.readings != test.readings:
            yield messages.STALE_PICKS(what=test.method.capitalize())


def unexplained(entry: Entry, only: str | None = None) -> list[Message]:
    """The doubts from the files that are named for a pile or pour, and were not used."""
    return [file.why for file in entry.unplaced if file.why and file.may_be(only)][:_FILES_WORDED]


def strays(entry: Entry, only: str | None = None) -> list[Message]:
    """The doubt from the unexplained files that name nobody, and may be this pile's or pour's."""
    files = [file for file in entry.strays if file.may_be(only)]
    if not files or not (first := files[0].why):
        return []
    return [messages.FILES_UNEXPLAINED(files=[file.path.as_posix() for file in files], how=first.advice)]


def _of_tests(tests: Mapping[str, Result[Any]], weight: Any) -> Iterator[Message]:
    for name, result in tests.items():
        for number, message in enumerate(result.weighing(weight)):
            named = message.model_copy(update={"text": f"{name.capitalize()}{datum(result)}: {message.text}"})
            yield message if number and weight == "scope" else named  # a scope is one paragraph


def pile_length_m(entry: Entry, tests: Mapping[str, Result[Any]]) -> float:
    """The design length, or else as far as a test reached."""
    reached = (test.reached_m for test in tests.values())
    return (entry.file and entry.file.pile.design_length_m) or next(filter(None, reached), 0.0)


def datum(result: Result[Any]) -> str:
    if not result.head_m:
        return ""
    where = f"{say(abs(result.head_m), 'length', 2)} {'below' if result.head_m > 0 else 'above'}"
    return f" (depths from the head as tested, {where} the pile's)"


def _superseded(past: Past, tests: Sequence[RecordedTest]) -> tuple[Superseded, ...]:
    """The last earlier test with each verdict."""
    current = {(test.method, test.readings) for test in tests}
    last = {(old.method, old.verdict): old for old in past.tests() if (old.method, old.readings) not in current}
    return tuple(Superseded(**old.model_dump(include=set(Superseded.model_fields))) for old in last.values())


def _summary(pile: PileVerdict) -> str:
    def tests_that(names: Sequence[str], one: str, several: str) -> list[str]:
        if len(names) < 2:
            return [f"the {name} test {one}" for name in names]
        return [f"the {', '.join(names[:-1])} and {names[-1]} tests {several}"]

    def having(verdict: str) -> list[str]:
        return [name for name, result in pile.tests.items() if result.verdict == verdict]

    others = dict.fromkeys(mark.source for mark in pile.defects if mark.source not in pile.tests)
    said = tests_that(having("anomaly"), "shows an anomaly", "show an anomaly")
    said += [f"{called(source)} shows a defect" for source in others]
    if pile.verdict == "anomaly" and not said:
        said.append("the job's other records show an anomaly")
    said += tests_that(having("inconclusive"), "can't tell", "can't tell")
    said += tests_that([name for name in pile.refused if name != "description"], "was refused", "were refused")
    said += tests_that(having("clear"), "is clear", "are clear")
    if not said:
        return "The pile's description was refused." if pile.refused else "No test of this pile was read."
    doubted = pile.verdict == "inconclusive" and len(having("clear")) == len(pile.tests) and not pile.refused
    return sentence("; ".join(said)) + (" But a doubt remains." if doubted else "")
