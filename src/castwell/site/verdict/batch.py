"""One method's tests of many piles, on all cores. One bad pile doesn't stop the others."""

import os
import traceback
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from castwell.core.display import showing, track
from castwell.core.errors import InputError
from castwell.core.files import safe_name
from castwell.core.pile import PileFile
from castwell.report.method import Checked, Method, Review, Strip
from castwell.site.record.fingerprints import stored_under
from castwell.site.record.history import History, Stored

REPORTS_PER_WORKER = 4
Answer = Checked | InputError
Done = TypeVar("Done")


@dataclass(frozen=True)
class Pace:
    """How work is run and followed.

    Attributes
    ----------
    apart
        Work in other processes however little there is, so that this one stays free.
    on_progress
        Called with what is being done, how many are done, and of how many. Without it, a terminal shows a bar.
    on_checked
        Called with each test as soon as its result is known.
    """

    apart: bool = False
    on_progress: Callable[[str, int, int], None] | None = None
    on_checked: Callable[[Checked], None] | None = None

    def map(self, work: Callable[..., Done], tasks: Sequence[Iterable[Any]], what: str, each: int) -> Iterator[Done]:
        """``work(*task)`` for each task, in order. A worker process is worth starting for ``each`` tasks."""
        done: Iterable[Done] = (work(*task) for task in tasks)
        if tasks and (self.apart or len(tasks) >= 2 * each):
            import joblib

            workers = max(min(joblib.cpu_count(), len(tasks) // each), 2 if self.apart else 1)
            calls = (joblib.delayed(_from)(Path.cwd(), work, task) for task in tasks)
            done = joblib.Parallel(workers, return_as="generator")(calls)
        for count, one in enumerate(done if self.on_progress else track(done, what, len(tasks)), 1):
            if self.on_progress:
                self.on_progress(what, count, len(tasks))
            yield one


def _from(folder: Path, work: Callable[..., Done], task: Iterable[Any]) -> Done:
    """A worker outlives the call that started it, and relative paths must count from where its caller is now."""
    os.chdir(folder)
    return work(*task)


USUAL = Pace()


class Batch(NamedTuple):
    """Each pile's test, or why it was refused, in order; and the site's review of those that weren't.

    ``settings`` are those that every check ran with. ``analysed`` counts the tests that the history didn't hold.
    ``stored`` gives each pile's digests, as they were before its analysis, if they were asked for.
    """

    answers: list[Answer]
    review: Review
    settings: dict[str, Any]
    analysed: int
    stored: dict[str, Stored]


def check_site(
    method: Method,
    piles: Sequence[PileFile],
    *,
    out: Path | None = None,
    history: History | None = None,
    pace: Pace = USUAL,
    digests: bool = False,
    **settings: Any,
) -> Batch:
    """Check the piles as one site. With ``out``, each pile's report is written there."""
    if method.site and method.site.prepare:
        settings |= method.site.prepare(piles, **settings)
    under = fingerprints(method, piles, settings) if digests or history else {}
    answers, analysed = check_each(method, piles, settings, under, history, pace, out)
    checked = [each for each in answers if isinstance(each, Checked)]
    with showing(piles[0].pile.units if piles else "si"):
        review = method.site.review(checked, **settings) if method.site else Review(checked)
    reviewed = iter(review.checked)
    return Batch(
        [next(reviewed) if isinstance(each, Checked) else each for each in answers],
        review,
        settings,
        analysed,
        {each.pile: each for each in under.values()},
    )


def fingerprints(method: Method, piles: Sequence[PileFile], settings: Mapping[str, Any]) -> dict[int, Stored]:
    under = {}
    for number, pile in enumerate(piles):
        with suppress(InputError):  # its check will say what is wrong
            under[number] = stored_under(method, pile, settings)
    return under


def check_each(
    method: Method,
    piles: Sequence[PileFile],
    settings: Mapping[str, Any],
    under: Mapping[int, Stored],
    history: History | None,
    pace: Pace,
    out: Path | None = None,
) -> tuple[list[Answer], int]:
    """Each pile alone, from the history where nothing has changed; and how many were analysed."""
    kept = history.results(each.key for each in under.values()) if history and not out else {}
    answers: dict[int, Answer] = {}

    def settle(number: int, answer: Answer) -> None:
        answers[number] = answer
        if pace.on_checked and isinstance(answer, Checked):
            pace.on_checked(answer)

    for number, stored in under.items():
        if stored.key in kept:
            result, strip = kept[stored.key]
            parsed = Strip.model_validate_json(strip) if strip else None
            settle(number, Checked(piles[number], method.result.model_validate_json(result), parsed))
    fresh = [number for number in range(len(piles)) if number not in answers]
    tasks = [(method, piles[number], settings, out) for number in fresh]
    each = REPORTS_PER_WORKER if out else method.piles_per_worker
    for answer, number in zip(pace.map(_check, tasks, f"Checking {method.name} tests", each), fresh, strict=True):
        if history and number in under and isinstance(answer, Checked):
            history.keep(under[number], answer.result, answer.strip)
        settle(number, answer)
    return [answers[number] for number in range(len(piles))], len(fresh)


def report_name(method: str, pile: str) -> str:
    return f"{safe_name(pile)}-{method}.html"


def _check(method: Method, pile: PileFile, settings: Mapping[str, Any], out: Path | None) -> Answer:
    try:
        analysis = method.analyse(pile, **settings)
        if out is not None:
            from castwell.report.html import write_html

            write_html(method.report(analysis), out / report_name(method.name, pile.pile.name))
    except InputError as error:
        return error
    except MemoryError:
        return InputError(f"there is not enough memory for the {method.name} test of {pile.pile.name}.", pile.path)
    except Exception as error:  # castwell's own fault, which must not cost the other piles their results
        cause = traceback.extract_tb(error.__traceback__)[-1]
        where = f"{type(error).__name__}: {error}, in {Path(cause.filename).name}, line {cause.lineno}"
        return InputError(f"castwell failed on the {method.name} test of {pile.pile.name} ({where}).", pile.path)
    with showing(pile.pile.units):
        return Checked(pile, analysis.result, method.strip(analysis) if method.strip else None)
