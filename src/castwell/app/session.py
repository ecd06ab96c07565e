"""The one job that a server holds. Its folder is the truth: the session follows it, and pages follow the session."""

import asyncio
import logging
import os
import signal
import time
import warnings
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from copy import copy
from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path, PurePath
from typing import Any, NamedTuple, TypeVar

from joblib import parallel_config

from castwell.app import messages
from castwell.app.drafts import Drafts
from castwell.core.display import System, current_system, showing
from castwell.core.errors import InputError
from castwell.core.files import fenced
from castwell.core.names import capitalised
from castwell.core.pile import PileFile
from castwell.report.method import Checked
from castwell.site.editing.uploads import Kept, kept_files
from castwell.site.job.config import HIDDEN, HISTORY_FILE, POUR
from castwell.site.job.folder import open_job
from castwell.site.job.job import Job
from castwell.site.methods import method_named
from castwell.site.record.fingerprints import stored_under
from castwell.site.record.history import History, Issue
from castwell.site.record.journal import Signed
from castwell.site.verdict.batch import Pace
from castwell.site.verdict.check import Site, check_job
from castwell.site.verdict.following import Arrivals, Listed, left_out, listing, stamps

Done = TypeVar("Done")
Stamps = tuple[dict[PurePath, tuple[int, int]], object]
LOOK_EVERY_S = 1.0
_DEAF_TO_CTRL_C = signal.SIGINT, signal.SIG_IGN  # the server ends its workers itself
_MOST_WAITS, _ANALYSES_KEPT = 5, 12
_FEW_TESTS = 8  # are analysed in less time than a worker process takes to start


def explained(error: Exception) -> str:
    """A refusal's own words. Anything else is a bug, which goes to the terminal too."""
    if isinstance(error, InputError):
        return str(error) if error.path or error.place else capitalised(error)
    logging.getLogger("castwell").error("castwell failed.", exc_info=error)
    return f"This failed through a fault of castwell's own ({error!r:.200}). The terminal has the details."


class Progress(NamedTuple):
    """``total`` is 0 where the work can't be counted."""

    what: str
    done: int = 0
    total: int = 0


class _StoppingError(InputError):
    """Ends a long check when the server stops. What was done so far is in the history."""


class Session:
    """Checks and reports run in one thread, in turn. What a user waits for runs in another.

    Attributes
    ----------
    site
        The job as last checked. During its first check, this holds the piles that are done so far.
    error, refusal
        Why the job as a whole can't be read: in words, and as the error if the cause lies in the job.
    files, left_out, kept
        The job's files; those that the engineer has set aside; and earlier ones that can be restored.
    version
        Goes up whenever there is something new to show.
    arriving
        How many uploads are under way.
    """

    def __init__(self, folder: Path) -> None:
        self.folder, self.reports = folder, fenced(folder / HIDDEN / "report")
        self.drafts = Drafts(folder / HIDDEN / "drafts.json")
        self.job: Job | None = None
        self.site: Site | None = None
        self.error: str | None = None
        self.refusal: InputError | None = None
        self.files: list[Listed] = []
        self.left_out: list[PurePath] = []
        self.kept: list[Kept] = []
        self.issues: list[Issue] = []
        self.progress: Progress | None = Progress("Opening the job")
        self.version = self.arriving = 0
        self.opened = False
        self._seen: Stamps | None = None
        self._stopping, self._edited = False, False
        self._analyses: dict[str, Any] = {}
        self._asked, self._turn = asyncio.Event(), asyncio.Lock()
        self._checker, self._bench = ThreadPoolExecutor(1), ThreadPoolExecutor(1)

    @property
    def units(self) -> System:
        return self.job.units if self.job else "si"

    def history(self) -> History:
        return History(fenced(self.folder / HISTORY_FILE))

    def short(self, message: object) -> str:
        """A message, with files named from the job's folder on."""
        return str(message).replace(f"{self.folder}{os.sep}", "")

    def inside(self, error: InputError) -> InputError:
        """The same error, with its files named from the job's folder on."""
        error = error.at(None) if error.path == self.folder else copy(error).within(self.folder)
        error.cause = self.short(error.cause)
        return error

    @property
    def engineer(self) -> str:
        """Who last signed an entry of the record here, or else the job's author."""
        return self.drafts["engineer"].get("by") or (self.job and self.job.details.author) or ""

    def per_version(self, state: Callable[[], Done]) -> Callable[[], Done]:
        """``state``, worked out once for each version."""
        cached = lru_cache(1)(lambda version: state())
        return lambda: cached(self.version)

    def stamp(self, name: str) -> object:
        """What tells one version of a pour from another, as last checked: its file, what it may read, its record."""
        own = next((each.piles for each in self.files if each.path == PurePath(name)), ())
        read = (each for each in self.files if each.kind in ("job", "other") or each.piles == own)
        said = [pour.result.codes for pour in (self.site.slabs if self.site else ()) if pour.result.name in own]
        return self._seen and (said, [(each.path, self._seen[0].get(each.path)) for each in read])

    def side_files(self) -> list[str]:
        """Those that a form may name, such as a borehole's log, a mix or a model."""
        free = (
            each.path
            for each in self.files
            if each.why or each.kind in (None, "other", POUR) or each.path.suffix == ".safetensors"
        )
        return [path.as_posix() for path in free]

    async def follow(self) -> None:
        """Check the job when asked to, and when its files have changed and come to rest."""
        last, waits = None, 0
        self._asked.set()
        while not self._stopping:
            began = time.monotonic()
            now = await asyncio.to_thread(self._stamps)
            pause = max(LOOK_EVERY_S, 20 * (time.monotonic() - began))
            waits = waits + 1 if (now != self._seen or self._held_open()) and not self.arriving else 0
            if waits > _MOST_WAITS:
                self._asked.set()
            if self._asked.is_set() or (waits and now == last != self._seen):
                with suppress(InputError):  # raised only when stopping
                    await self.with_site(None)
                waits = 0
            last = now
            with suppress(TimeoutError):
                await asyncio.wait_for(self._asked.wait(), min(pause, 15))

    def stop(self) -> None:
        self._stopping = True
        warnings.filterwarnings("ignore", module="joblib")  # of the tasks that were dropped

    def recheck(self) -> None:
        self.progress = self.progress or Progress("Checking")
        self._asked.set()

    async def work(self, call: Callable[..., Done], *arguments: Any) -> Done:
        """Run something short off the event loop, in the units being shown."""
        return await self._run(self._bench, partial(call, *arguments))

    async def edit(self, call: Callable[..., Done], *arguments: Any, by: str = "", why: str = "") -> Done:
        """As `work`, for what changes the job's files. The record has it as done ``by`` this person, and ``why``.

        Such a change is checked at once, so that no other is recorded with its reason. Any other is the `engineer`'s.
        """

        def signed() -> Done:
            done = call(*arguments)
            self._check(True, Signed(by, why))
            return done

        if by:
            self.drafts["engineer"] = {"by": by}
            return await self._in_turn(signed)
        try:
            return await self.work(call, *arguments)
        finally:
            self._edited = True
            self.recheck()

    async def with_site(self, call: Callable[[Site], Any] | None) -> Any:
        """Run something on the job as its files now stand, with no check in between."""

        def on_site() -> Any:
            if call is None:
                return None
            if self.site is None:
                raise self.refusal or messages.JOB_UNREAD(why=self.error)
            done = call(self.site)
            if self._seen:  # what it added to the history, it added to the site too
                self._seen = self._seen[0], self._stamps()[1]
            return done

        return await self._in_turn(on_site)

    async def _in_turn(self, call: Callable[[], Done]) -> Done:
        """Bring the site up to date, and then ``call``, in the thread of the checks."""

        def checked_first(asked: bool, signed: Signed) -> Done:
            try:
                with parallel_config("loky", initializer=signal.signal, initargs=_DEAF_TO_CTRL_C):
                    self._check(asked, signed)
                    return call()
            finally:
                self._look_up_issues()

        async def turn() -> Done:
            async with self._turn:
                asked, signed = self._asked.is_set(), Signed(self.engineer if self._edited else "")
                self._edited = False
                self._asked.clear()
                try:
                    return await self._run(self._checker, partial(checked_first, asked, signed))
                finally:
                    self.progress = Progress("Checking") if self._asked.is_set() else None
                    self.opened, self.version = True, self.version + 1

        return await asyncio.shield(turn())  # a page that closes must not end the turn of a thread that goes on

    def pace(self, on_checked: Callable[[Checked], None] | None = None, then: str = "Checking") -> Pace:
        """``then`` is what goes on once the work that can be counted is done."""

        def tell(what: str, done: int, total: int) -> None:
            if self._stopping:
                raise _StoppingError("castwell is stopping.")
            self.progress = Progress(what, done, total) if done < total else Progress(then)

        return Pace(apart=True, on_progress=tell, on_checked=on_checked)

    def analysis(self, method: str, file: PileFile) -> Any:
        """A test's working. It is slow, so call it through `work`."""
        batch = self.site.batches.get(method) if self.site else None
        settings = batch.settings if batch else {}
        key = f"{file.pile.name} {stored_under(method_named(method), file, settings).key}"
        found = self._analyses.pop(key, None) or method_named(method).analyse(file, **settings)
        self._analyses = dict([*self._analyses.items(), (key, found)][-_ANALYSES_KEPT:])
        return found

    async def _run(self, thread: ThreadPoolExecutor, call: Callable[[], Done]) -> Done:
        def in_units(system: System) -> Done:
            with showing(system):
                return call()

        try:
            return await asyncio.get_running_loop().run_in_executor(thread, in_units, current_system())
        except InputError as error:
            raise self.inside(error) from error

    def _stamps(self) -> Stamps:
        """Of the user's files; and of the history, which a command in a terminal may add to."""
        try:
            status = (self.folder / HISTORY_FILE).stat()
            history = status.st_size, status.st_mtime_ns
        except OSError:
            history = None
        return stamps(self.folder, self.job.details.ignore if self.job else ()), history

    def _held_open(self) -> bool:
        """A file that another program lets go of looks just as it did, so it must be tried again."""
        errors = [self.refusal, *(self.site.refusals if self.site else ()), *(each.why for each in self.files)]
        return any(error and error.code.endswith(".unreadable") for error in errors)

    def _look_up_issues(self) -> None:
        with suppress(InputError):  # the check has said so
            self.issues = self.site.history.issues() if self.site and self.site.history else []

    def _check(self, asked: bool, signed: Signed) -> None:
        before = self._stamps()
        if before == self._seen and not asked:
            return
        self.progress = Progress("Reading the job")
        self.left_out, self.kept = left_out(self.folder), kept_files(self.folder)
        try:
            self._check_job(signed)
            self.error = self.refusal = None
        except _StoppingError:
            raise
        except Exception as error:
            self.refusal = self.inside(error) if isinstance(error, InputError) else None
            self.site, self.error = None, explained(self.refusal or error)
            self.files = listing(self.folder, None, self.left_out)
        self._seen = before[0], self._stamps()[1]

    def _check_job(self, signed: Signed) -> None:
        job = self.job = open_job(self.folder)
        history = self.history() if job.entries or job.slabs else None
        arrivals = Arrivals(job, history, self.site)

        def on_checked(checked: Checked) -> None:
            self.version += arrivals.add(checked)

        if arrivals.waiting:
            self.site, self.files = arrivals.site, listing(self.folder, job, self.left_out)
            self.opened, self.version = True, self.version + 1
        site = check_job(
            job, history=history, pace=replace(self.pace(on_checked), few=_FEW_TESTS), by=signed.by, why=signed.why
        )
        self.site, self.files = site, listing(self.folder, job, self.left_out)
