"""What a pile's tests say by depth, on one axis, and where they agree."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from castwell.core.names import capitalised
from castwell.core.result import Result, Unseen
from castwell.methods import METHODS
from castwell.report.method import Integrity
from castwell.site.job.config import Elsewhere
from castwell.site.methods import method_named
from castwell.site.record.entries import Mark, Outcome

NEAR_M = 0.5
"""Findings this close are at one depth: sensors are 0.3 m apart, and heads are levelled no better."""


def integrity_of(source: str) -> Integrity | None:
    """None unless the source is a method that looks for defects."""
    return method_named(source).integrity if source in METHODS else None


def marks_of(result: Result[Any]) -> Iterator[Mark]:
    """A test's defects, suspects and blind stretches, from the pile's own head."""

    def mark(shows: Any, kind: str, top_m: float, bottom_m: float, text: str) -> Mark:
        depths = {"top_m": top_m + result.head_m, "bottom_m": bottom_m + result.head_m}
        return Mark(source=result.method, shows=shows, kind=kind.replace("_", " "), text=text, **depths)

    for shows, found in (("defect", result.findings), ("suspect", result.suspects)):
        yield from (mark(shows, each.kind, each.top_m, each.bottom_m, str(each)) for each in found)
    yield from (mark("unseen", "unseen", part.top_m, part.bottom_m, part.why) for part in result.unseen)


def finding_mark(finding: Elsewhere) -> Mark:
    """What the engineer has entered from another test."""
    kind = "sound concrete" if finding.shows == "sound" else finding.shows
    depths = {"top_m": finding.top_m, "bottom_m": finding.bottom_m or finding.top_m}
    return Mark(source=finding.source, shows=finding.shows, kind=kind, text=finding.note, **depths)


def outcome_mark(outcome: Outcome, length_m: float) -> Mark:
    top = outcome.top_m or 0.0
    bottom = outcome.bottom_m or (length_m if outcome.top_m is None else top)
    shows: Any = "defect" if outcome.kind else "sound"
    kind = outcome.kind or "sound concrete"
    return Mark(source=outcome.source, shows=shows, kind=kind, text=outcome.note, top_m=top, bottom_m=bottom)


def meet(one: Mark, other: Mark) -> bool:
    """Whether two marks are at one depth, as nearly as the tests can place them."""
    errors = [integrity.depth_error for mark in (one, other) if (integrity := integrity_of(mark.source))]
    slack = max(NEAR_M, max(errors, default=0) * one.top_m)
    return one.top_m - slack <= other.bottom_m and other.top_m - slack <= one.bottom_m


def covers(outer: Mark, inner: Mark) -> bool:
    return outer.top_m <= (inner.top_m + inner.bottom_m) / 2 <= outer.bottom_m


def with_agreement(marks: Sequence[Mark]) -> list[Mark]:
    defects = [mark for mark in marks if mark.shows == "defect"]

    def agreeing(mark: Mark) -> tuple[str, ...]:
        others = {each.source.casefold(): each.source for each in defects if meet(mark, each)}
        return tuple(source for folded, source in others.items() if folded != mark.source.casefold())

    return [mark.model_copy(update={"agrees": agreeing(mark)}) if mark in defects else mark for mark in marks]


def called(source: str) -> str:
    return f"the {source} test" if source in METHODS else source


def sentence(text: str) -> str:
    return capitalised(text if text.endswith((".", "?", "!")) else f"{text}.")


def agreement(marks: Sequence[Mark], tests: Mapping[str, Result[Any]]) -> list[str]:
    """For each defect, what the pile's other tests make of that depth."""
    said, told = [], set[Mark]()
    sources = list(dict.fromkeys([*filter(integrity_of, tests), *(mark.source for mark in marks)]))
    defects = [mark for mark in marks if mark.shows == "defect"]
    for defect in defects:
        if defect in told:
            continue
        views = []
        for source in (source for source in sources if source.casefold() != defect.source.casefold()):
            theirs = [mark for mark in marks if mark.source == source and meet(defect, mark)]
            told.update(mark for mark in theirs if mark.shows == "defect")
            views += _view(defect, source, theirs, tests.get(source))
        if views:
            said.append(" ".join(map(sentence, [f"{called(defect.source)} shows {_named(defect)}", *views])))
    clear = [name for name in tests if tests[name].verdict == "clear"]
    if defects:
        proofs = [name for name in clear if not integrity_of(name)]
        said += [f"The {name} test met its limits. That removes no defect." for name in proofs]
    elif len(looking := [*filter(integrity_of, tests)]) > 1 and set(looking) <= set(clear):
        said.append(
            f"The {' and '.join(looking)} tests agree: {'neither' if len(looking) == 2 else 'none'} shows a defect."
        )
    return said


def _named(mark: Mark) -> str:
    return f"{'an' if mark.kind[:1].lower() in 'aeiou' else 'a'} {mark.kind} at {mark.depths}"


def _view(defect: Mark, source: str, near: Sequence[Mark], test: Result[Any] | None) -> list[str]:
    who, by_kind = called(source), {mark.shows: mark for mark in near if mark.shows != "unseen" or covers(mark, defect)}
    if mark := by_kind.get("defect"):
        return [f"{who} confirms it, with {_named(mark)}"]
    if mark := by_kind.get("suspect"):
        return [f"{who} shows a faint sign there, at {mark.depths}"]
    if mark := by_kind.get("sound"):
        return [
            f"{who} disagrees, with sound concrete at {mark.depths}; whether it crossed the defect is for you to judge"
        ]
    if mark := by_kind.get("remark"):
        return [f"at {mark.depths}, {who} notes: {mark.text}"]
    if mark := by_kind.get("unseen"):
        return [f"{who} could not see that depth: {mark.text}"]
    if test is None or not (integrity := integrity_of(source)):
        return []
    if test.verdict == "inconclusive":
        return [f"{who} is inconclusive, and neither confirms nor denies it"]
    return [f"{who} shows nothing there, which doesn't clear it: {integrity.blind_to}"]


def seen_by_none(marks: Sequence[Mark], tests: Mapping[str, Result[Any]], length_m: float) -> list[Unseen]:
    """The depths at which every integrity test was blind."""
    methods = [*filter(integrity_of, tests)]
    blind = [Unseen(top_m=0, bottom_m=length_m, why="" if methods else "no integrity test was made")]
    for method in methods:
        theirs = [mark for mark in marks if mark.source == method and mark.shows == "unseen"]
        blind = [
            Unseen(top_m=top, bottom_m=bottom, why="; ".join(filter(None, [part.why, f"{method}: {mark.text}"])))
            for part in blind
            for mark in theirs
            if (bottom := min(part.bottom_m, mark.bottom_m)) > (top := max(part.top_m, mark.top_m))
        ]
    return [part for part in blind if part.bottom_m > part.top_m]
