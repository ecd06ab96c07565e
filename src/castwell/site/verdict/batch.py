"""One method's tests of many piles, on all cores. One bad pile doesn't stop the others."""

import gc
import logging
import os
import traceback
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from castwell.core.display import showing, track
from castwell.core.errors import InputError
from castwell.core.files import safe_name
from castwell.core.pile import PileFile
from castwell.core.result import Result
from castwell.report.blocks import Report
from castwell.report.method import Checked, Method, Review, Strip
from castwell.site import messages
from castwell.site.record.cache import Cache
from castwell.site.record.fingerprints import Stored, stored_under
from castwell.site.verdict.second_core import SecondCore

REPORTS_PER_WORKER = 4


class CheckError(Exception):
    """A fault of castwell's own in one test. ``what`` is the exception, and ``trace`` its traceback."""

    def __init__(self, test: str, what: str, trace: str) -> None:
        super().__init__(test, what, trace)
        self.test, self.what, self.trace = test, what, trace

    def __str__(self) -> str:
        return f"castwell failed on the {self.test} ({self.what})."


Answer = Checked | InputError | CheckError
Done = TypeVar("Done")


@dataclass(frozen=True)
class Pace:
    """How work is run and followed.

    Attributes
    ----------
    apart, few
        Work in other processes, so that this one stays free; unless there are only so ``few`` tasks.
    on_progress
        Called with what is being done, how many are done, and of how many. Without it, a terminal shows a bar.
    on_checked
        Called with each test as soon as its result is known.
    second_core
        Checks the pours while the piles are checked, and shares the drawing of a small report.
    """

    apart: bool = False
    few: int = 0
    on_progress: Callable[[str, int, int], None] | None = None
    on_checked: Callable[[Checked], None] | None = None
    second_core: SecondCore | None = None

    def begin(self, work: Callable[..., Done], *arguments: Any) -> Callable[[], Done]:
        """A function that gives ``work(*arguments)``, which a second core may have done by then."""
        return self.second_core.begin(work, *arguments) if self.second_core else partial(work, *arguments)

    def map(
        self, work: Callable[..., Done], tasks: Sequence[Iterable[Any]], what: str, each: int, *, shared: bool = False
    ) -> Iterator[Done]:
        """``work(*task)`` for each task, in order. A worker process is worth starting for ``each`` tasks.

        Tasks that are too few for more than two workers can be ``shared`` with the second core.
        """
        done: Iterable[Done] = (work(*task) for task in tasks)
        if shared and self.second_core and len(tasks) < 3 * each:
            done = self.second_core.share(work, tasks)
        elif len(tasks) > self.few and (self.apart or len(tasks) >= 2 * each):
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
    gc.set_threshold(50_000)  # as the command does: plots make many small objects, and little garbage
    return work(*task)


USUAL = Pace()


class Batch(NamedTuple):
    """Some piles' tests by one method.

    Attributes
    ----------
    answers, stored
        For each pile in order: its test, or why there is none; and its digests as they were before its analysis.
    settings, analysed
        Those that every check ran with; and how many tests the cache didn't hold.
    review, revised
        The site's, of the tests that have a result; and the piles whose messages it changed.
    """

    answers: list[Answer]
    stored: list[Stored | None]
    settings: dict[str, Any]
    analysed: int
    review: Review = Review(())
    revised: frozenset[str] = frozenset()


def check_site(
    method: Method,
    piles: Sequence[PileFile],
    settings: Mapping[str, Any] | None = None,
    *,
    cache: Cache | None = None,
    pace: Pace = USUAL,
    out: Path | None = None,
) -> Batch:
    """Check the piles as one site. With ``out``, each pile's report is written there."""
    settings = dict(settings or {})
    if method.site and method.site.prepare:
        settings |= method.site.prepare(piles, **settings)
    batch = check_each(method, piles, settings, cache, pace, out)
    checked = [each for each in batch.answers if isinstance(each, Checked)]
    with showing(piles[0].pile.units if piles else "si"):
        review = method.site.review(checked, **settings) if method.site else Review(checked)
    reviewed = iter(review.checked)
    answers = [next(reviewed) if isinstance(each, Checked) else each for each in batch.answers]
    pairs = zip(checked, review.checked, strict=True)
    revised = frozenset(old.result.pile for old, new in pairs if old.result.messages != new.result.messages)
    return batch._replace(answers=answers, review=review, revised=revised)


def check_each(
    method: Method,
    piles: Sequence[PileFile],
    settings: dict[str, Any],
    cache: Cache | None,
    pace: Pace,
    out: Path | None = None,
) -> Batch:
    """Each pile alone, from the cache where nothing has changed."""
    stored: list[Stored | None] = [None] * len(piles)
    answers: dict[int, Answer] = {}
    for number, pile in enumerate(piles):
        try:
            stored[number] = stored_under(method, pile, settings)
        except InputError as error:  # its check will say what is wrong, unless a file is let go of meanwhile
            answers |= {number: error} if error.code == messages.UNREADABLE.code else {}
    kept = cache.results(each.key for each in stored if each) if cache and piles and not out else {}

    def settle(number: int, answer: Answer) -> None:
        answers[number] = answer
        if pace.on_checked and isinstance(answer, Checked):
            pace.on_checked(answer)

    for number, each in enumerate(stored):
        if each and each.key in kept:
            result, strip = kept[each.key]
            parsed = Strip.model_validate_json(strip) if strip else None
            settle(number, Checked(piles[number], method.result.model_validate_json(result), parsed))
    fresh = [number for number in range(len(piles)) if number not in answers]
    tasks = [(method, piles[number], settings, out) for number in fresh]
    share = REPORTS_PER_WORKER if out else method.piles_per_worker
    for answer, number in zip(pace.map(_check, tasks, f"Checking {method.name} tests", share), fresh, strict=True):
        if isinstance(answer, CheckError):
            logging.getLogger("castwell").error("%s\n%s", answer, answer.trace)
        elif cache and (each := stored[number]) and isinstance(answer, Checked):
            with suppress(InputError):
                if stored_under(method, piles[number], settings).key == each.key:  # no file changed as it was read
                    cache.keep(each.key, answer.result, answer.strip)
        settle(number, answer)
    return Batch([answers[number] for number in range(len(piles))], stored, settings, len(fresh))


def report_name(method: str, pile: str) -> str:
    return f"{safe_name(pile)}-{method}.html"


def report_of(method: Method, pile: PileFile, settings: Mapping[str, Any], result: Result[Any]) -> Report:
    """A test's full report, of its ``result`` as the site's review and the job have left it."""
    return method.report(replace(method.analyse(pile, **settings), result=result))


def _check(method: Method, pile: PileFile, settings: Mapping[str, Any], out: Path | None) -> Answer:
    try:
        analysis = method.analyse(pile, **settings)
        if out is not None:
            from castwell.report.html import write_html

            write_html(method.report(analysis), out / report_name(method.name, pile.pile.name))
        with showing(pile.pile.units):
            return Checked(pile, analysis.result, method.strip(analysis) if method.strip else None)
    except InputError as error:
        return error
    except MemoryError:
        return messages.NO_MEMORY(pile.path, method=method.name, pile=pile.pile.name)
    except Exception as error:  # a bug, which must not cost the other piles their results
        return CheckError(f"{method.name} test of {pile.pile.name}", f"{error!r:.200}", traceback.format_exc())
