"""One verdict for a pile, from all its tests."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from castwell.core.display import say
from castwell.core.errors import InputError
from castwell.core.result import Provenance, Result, Verdict
from castwell.methods import METHODS
from castwell.site.job.job import Entry
from castwell.site.record.entries import Decision, Outcome, Superseded
from castwell.site.record.fingerprints import described, fingerprint
from castwell.site.record.history import Stored
from castwell.site.verdict import findings as by_depth
from castwell.site.verdict.findings import called, sentence
from castwell.site.verdict.result import Mark, PileVerdict

# Keys that name or show the data, and so void no decision. A test's files count by their content.
_NO_DATA = ("name", "readings", "instrument", "units", "columns", "gain", "low_pass", "high_pass")


class Past(NamedTuple):
    """What the history holds on one pile: its tests with their readings' digests, its last decision with its basis."""

    tests: Sequence[tuple[str, Superseded]] = ()
    outcomes: Sequence[Outcome] = ()
    decision: tuple[Decision, str] | None = None
    stale_picks: bool = False  # the echo test's picks were first made on other readings


def combine(
    entry: Entry, answers: Mapping[str, Result[Any] | InputError], past: Past, stored: Mapping[str, Stored]
) -> PileVerdict:
    """The worst of the tests' verdicts. Input that was refused, or a file that was not understood, prevents clear.

    ``stored`` holds each test's digests.
    """
    tests = {name: answer for name, answer in answers.items() if not isinstance(answer, InputError)}
    refused = {name: _short(entry, answer) for name, answer in answers.items() if isinstance(answer, InputError)}
    if entry.error:
        refused["description"] = _short(entry, entry.error)
    length_m = pile_length_m(entry, tests)
    own = [mark for result in tests.values() for mark in by_depth.marks_of(result)]
    entered = list(by_depth.entered(entry.findings, past.outcomes, length_m))
    marks = by_depth.with_agreement([*own, *entered])
    elsewhere = [mark for mark in entered if mark.shows == "defect"]

    ordered = sorted(tests.items(), key=lambda named: named[1].verdict != "anomaly")
    reasons = [
        sentence(f"{mark.source}: {mark.kind} at {mark.depths}{f' ({mark.text})' * bool(mark.text)}")
        for mark in elsewhere
    ]
    reasons += [
        f"{name.capitalize()}{datum(result)}: {reason}" for name, result in ordered for reason in result.reasons
    ]
    doubts = [f"{name.capitalize()}: {why}" for name, why in refused.items()]
    if past.stale_picks:
        doubts.append("Echo: your picks were made on an earlier record. Clear them, or pick anew.")
    doubts += [
        f"{file.path.as_posix()} is named for this pile, but was not used: {file.why}. Put that right, name it in the "
        "schedule's column for its test, or list it under `ignore` in job.toml."
        for file in entry.unplaced[:3]
    ]
    last = {test.method: test.verdict for _, test in past.tests if test.method not in answers and not entry.error}
    doubts += [
        f"An earlier {name} test was an anomaly, and no retest replaces it." for name in last if last[name] == "anomaly"
    ]
    tested = bool(tests or doubts or elsewhere)
    awaited = [name for name in METHODS if name in entry.planned and name not in answers and not entry.error]
    doubts += [f"The {name} test is planned, but no readings of it were matched." for name in awaited]
    verdicts = {result.verdict for result in tests.values()}
    verdict: Verdict = "clear" if verdicts == {"clear"} and not doubts else "inconclusive"
    verdict = "anomaly" if "anomaly" in verdicts or elsewhere else verdict

    data = [(described(entry.file, name, *_NO_DATA), under.inputs) for name, under in stored.items() if entry.file]
    found = [(mark.source, mark.shows, mark.kind, round(mark.top_m, 1)) for mark in marks if mark.shows != "unseen"]
    unused = [sorted(refused), awaited, [file.path.as_posix() for file in entry.unplaced]]
    basis = fingerprint(data, {name: result.verdict for name, result in tests.items()}, found, unused)
    return PileVerdict(
        pile=entry.name,
        verdict=verdict,
        tested=tested,
        summary=_summary(tests, refused, marks)
        + " But a doubt remains." * (verdict == "inconclusive" and verdicts == {"clear"} and not refused),
        reasons=(*reasons, *doubts) if tested else ("No readings were matched to this pile.",),
        defects=tuple(mark for mark in marks if mark.shows == "defect"),
        unseen=tuple(by_depth.seen_by_none(marks, tests, length_m)),
        limits=tuple(limit for result in tests.values() for limit in result.limits),
        unusual=tuple(way for result in tests.values() for way in result.unusual),
        tests=tests,
        refused=refused,
        marks=tuple(marks),
        agreement=tuple(by_depth.agreement(marks, tests)),
        superseded=_superseded(past.tests, {name: under.readings for name, under in stored.items()}),
        decision=past.decision and past.decision[0].model_copy(update={"void": past.decision[1] != basis}),
        basis=basis,
        provenance=Provenance(
            inputs={f"{m}: {k}": v for m, r in tests.items() for k, v in r.provenance.inputs.items()}
        ),
    )


def pile_length_m(entry: Entry, tests: Mapping[str, Result[Any]]) -> float:
    """The design length, or else as far as a test reached."""
    reached = (test.reached_m for test in tests.values())
    return (entry.file and entry.file.pile.design_length_m) or next(filter(None, reached), 0.0)


def datum(result: Result[Any]) -> str:
    if not result.head_m:
        return ""
    where = f"{say(abs(result.head_m), 'length', 2)} {'below' if result.head_m > 0 else 'above'}"
    return f" (depths from the head as tested, {where} the pile's)"


def _short(entry: Entry, error: InputError) -> str:
    """A report names a file from the job's folder on."""
    return str(entry.located(error)).removeprefix(str(entry.path.parent / "x")[:-1])


def _superseded(past: Sequence[tuple[str, Superseded]], current: Mapping[str, str]) -> tuple[Superseded, ...]:
    """The last earlier test with each verdict: a logger's file grows every hour, but an anomaly must stay in sight."""
    last = {(test.method, readings): test for readings, test in past if current.get(test.method) != readings}
    return tuple({(test.method, test.verdict): test for test in last.values()}.values())


def _summary(tests: Mapping[str, Result[Any]], refused: Mapping[str, str], marks: Sequence[Mark]) -> str:
    def tests_that(names: Sequence[str], one: str, several: str) -> list[str]:
        if len(names) < 2:
            return [f"the {name} test {one}" for name in names]
        return [f"the {', '.join(names[:-1])} and {names[-1]} tests {several}"]

    def having(verdict: Verdict) -> list[str]:
        return [name for name, result in tests.items() if result.verdict == verdict]

    others = dict.fromkeys(mark.source for mark in marks if mark.shows == "defect" and mark.source not in tests)
    said = tests_that(having("anomaly"), "shows an anomaly", "show an anomaly")
    said += [f"{called(source)} shows a defect" for source in others]
    said += tests_that(having("inconclusive"), "can't tell", "can't tell")
    said += tests_that([name for name in refused if name != "description"], "was refused", "were refused")
    said += tests_that(having("clear"), "is clear", "are clear")
    nothing = "the pile's description was refused" if refused else "no test of this pile was read"
    return sentence("; ".join(said) or nothing)
