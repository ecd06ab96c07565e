"""A job's mass pours: each with the log that was matched to it, the account of its files, and its record."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from castwell.core.descriptions import validate
from castwell.core.errors import InputError
from castwell.core.result import digest
from castwell.site import messages
from castwell.site.job.job import Entry, Job
from castwell.site.job.keys import Keys, flattened, is_limit, look_up, overlay, without
from castwell.site.record.entries import RecordedTest, now
from castwell.site.record.fingerprints import fingerprint
from castwell.site.record.journal import Past
from castwell.site.verdict.bad_news import Log, record_result, unsettled
from castwell.site.verdict.combining import strays, unexplained

if TYPE_CHECKING:
    from castwell.slab.checking import PourAnalysis
    from castwell.slab.io.pour_file import PourPlan

PlanOf = Callable[[Keys, Path], "PourPlan"]


def plan_of(keys: Keys, path: Path) -> "PourPlan":
    """The pour that a file's keys describe."""
    from castwell.slab.config import PourDescription
    from castwell.slab.io.pour_file import plan

    return plan(validate(keys, PourDescription, path), path)


def check_pour_of(
    job: Job, pour: Entry, refusals: list[InputError], planned: PlanOf = plan_of, *, advise: bool = True
) -> "PourAnalysis | None":
    """None if the pour is refused. If only its log is, its prediction is given with that doubt."""
    from castwell.slab import check_pour

    keys = overlay({"columns": job.renames}, pour.keys) if job.renames else pour.keys
    try:
        if pour.error:
            raise pour.error
        return check_pour(planned(keys, pour.path), units=job.units, advise=advise)
    except InputError as error:
        refusals.append(refused := error)
    if look_up(keys, "readings") is not None and not pour.error:
        with suppress(InputError):
            analysis = check_pour(planned(without(keys, "readings"), pour.path), units=job.units, advise=advise)
            doubt = messages.LOG_REFUSED(cause=refused.within(pour.folder).without_advice(), advice=refused.advice)
            return replace(analysis, result=analysis.result.adding(doubt))
    return None


def judge_pour(analysis: "PourAnalysis", pour: Entry, past: Past) -> "PourAnalysis":
    """With what the job knows beyond the pour's own files. Its measured result is added to ``past``."""
    result, logged = analysis.result, analysis.plan.given.readings
    logs, current = logged.files() if logged else [], []
    if result.measured:
        readings = fingerprint(sorted(map(digest, logs)))
        current.append(
            RecordedTest(
                method="temperature",
                verdict=result.measured.verdict,
                summary=" ".join(result.measured.reasons[:2]) or result.summary,
                files=tuple(path.name for path in logs),
                checked=now(past.journal.timezone),
                bad=result.measured.verdict == "fail",
                readings=readings,
                data=fingerprint(readings, without(pour.keys, "name", "readings")),
                held_against=tuple(filter(is_limit, flattened(pour.keys))),
            )
        )
        record_result(past, current[0], Log(logs))
    given = {path.resolve() for path in logs}
    loose = [
        [file for file in files if (pour.folder / file.path).resolve() not in given]
        for files in (pour.unplaced, pour.strays)
    ]
    pour = replace(pour, unplaced=loose[0], strays=loose[1])
    earlier = (each.message(None) for each in unsettled(past, current))
    judged = result.adding(*earlier, *unexplained(pour), *strays(pour), *pour.remarks)
    if judged.verdict != result.verdict:
        judged = judged.adding(summary=f"{result.summary} But the job holds more, which makes it {judged.verdict}.")
    return replace(analysis, result=judged)
