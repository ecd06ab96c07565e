"""A history of format 1, as events. It kept results, decisions and outcomes in a table each."""

import json
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from itertools import product
from typing import Any

from castwell.site.record.entries import Decision, Event, Mark, Outcome, RecordedTest
from castwell.site.record.fingerprints import fingerprint

BASIS = "format 1: "
"""Starts the basis of a decision that was made then."""


def events(db: sqlite3.Connection) -> list[Event]:
    """In order of time. What has the same time keeps the order of a check: results, outcomes, decisions."""
    found = sorted([*_results(db), *_outcomes(db), *_decisions(db)], key=lambda fields: fields["at"])
    made, standing = list[Event](), dict[str, list[int]]()
    for fields in found:
        for amended in standing.pop(fields["name"], []) if fields["kind"] == "withdrawal" else [None]:
            made.append(Event(number=len(made) + 1, amends=amended, **fields))
        if fields["kind"] == "outcome":
            standing.setdefault(fields["name"], []).append(len(made))
    return made


def _results(db: sqlite3.Connection) -> Iterator[dict[str, Any]]:
    columns = ("method", "readings", "picks", "verdict", "summary", "model", "checked")
    for pile, files, result, *row in db.execute(
        f"SELECT pile, files, result, {', '.join(columns)} FROM results ORDER BY id"
    ):
        own, result = dict(zip(columns, row, strict=True)), json.loads(result)
        test = RecordedTest(files=json.loads(files), bad=own["verdict"] == "anomaly", marks=_marks(result), **own)
        yield {"name": pile, "kind": "result", "at": test.checked, "result": test}


def _marks(result: Mapping[str, Any]) -> tuple[Mark, ...]:
    found = [("defect", each) for each in result["defects"]] + [("suspect", s) for s in result.get("suspects", ())]
    if result.get("short") and result["verdict"] == "anomaly":
        found.append(
            ("defect", {"kind": "shortfall", "top_m": result["length_m"], "bottom_m": result["design_length_m"]})
        )
    marks = []
    for shows, each in found:
        depths = {end: each[end] + result["head_m"] for end in ("top_m", "bottom_m")}
        marks.append({"source": result["method"], "shows": shows, "kind": each["kind"].replace("_", " "), **depths})
    return tuple(map(Mark.model_validate, marks))


def _outcomes(db: sqlite3.Connection) -> Iterator[dict[str, Any]]:
    """A row with no outcome withdrew all of its pile's so far, and has no time of its own."""
    at: datetime | None = None
    for pile, written in db.execute("SELECT pile, outcome FROM outcomes ORDER BY id"):
        outcome = Outcome.model_validate_json(written) if written else None
        if at := outcome.at if outcome else at:
            yield {"name": pile, "kind": "outcome" if outcome else "withdrawal", "at": at, "outcome": outcome}


def _decisions(db: sqlite3.Connection) -> Iterator[dict[str, Any]]:
    for pile, basis, written in db.execute("SELECT pile, basis, decision FROM decisions ORDER BY id"):
        made = Decision.model_validate_json(written)
        said = {"by": made.by, "why": made.comment, "basis": BASIS + basis, "decision": made}
        yield {"name": pile, "kind": "decision", "at": made.at, **said}


def bases(
    data: Sequence[Any],
    tests: Sequence[RecordedTest],
    past: Sequence[RecordedTest],
    entered: Sequence[Mark],
    unused: Any,
) -> set[str]:
    """The bases that format 1 could have given a pile with this data and these verdicts.

    They took in each finding's depth, so they come from the results of that time: a newer model may move a finding.
    """
    then = [
        [
            old
            for old in past
            if not old.data and (old.method, old.readings, old.verdict) == (t.method, t.readings, t.verdict)
        ]
        for t in tests
    ]
    verdicts, found = {test.method: test.verdict for test in tests}, set()
    for results in product(*then):
        marks = [*(mark for result in results for mark in result.marks), *entered]
        shown = [(mark.source, mark.shows, mark.kind, round(mark.top_m, 1)) for mark in marks]
        found.add(BASIS + fingerprint(data, verdicts, shown, unused))
    return found
