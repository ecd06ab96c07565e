"""One more process, which works beside this one on a job that is too small for a pool of them.

A pool would leave this process idle, and each of its workers would load the libraries and compile the solvers anew.
"""

import atexit
import gc
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from importlib import import_module
from typing import Any, TypeVar

Done = TypeVar("Done")


class SecondCore:
    """Work waits here, not in the other process's queue, so this one can take back whatever has not begun."""

    def __init__(self) -> None:
        from joblib.externals.loky import ProcessPoolExecutor

        self._process = ProcessPoolExecutor(1, initializer=_start, initargs=gc.get_threshold())
        self._waiting = ThreadPoolExecutor(1)

    def begin(self, work: Callable[..., Done], *arguments: Any) -> Callable[[], Done]:
        """Start ``work(*arguments)`` there. Gives a function that waits for it, or does it here if it has not begun."""
        future = self._waiting.submit(lambda: self._process.submit(work, *arguments).result())
        return lambda: work(*arguments) if future.cancel() else future.result()

    def load(self, *modules: str) -> None:
        """Import there, while there is time, what later work will need."""
        for module in modules:
            self.begin(_load, module)

    def share(self, work: Callable[..., Done], tasks: Sequence[Iterable[Any]]) -> Iterator[Done]:
        """``work(*task)`` for each task, in order. This process starts from the first, and the other from the last."""
        begun = [self.begin(work, *task) for task in reversed(tasks)]
        return (finish() for finish in reversed(begun))

    def close(self) -> None:
        self._waiting.shutdown(cancel_futures=True)
        self._process.shutdown()


def _start(*thresholds: int) -> None:
    """Look for garbage as seldom as the first process does, and not at all on the way out."""
    gc.set_threshold(*thresholds)
    atexit.register(gc.freeze)


def _load(module: str) -> None:
    import_module(module)


@contextmanager
def second_core(wanted: bool) -> Iterator[SecondCore | None]:
    """None unless it is ``wanted`` and the computer has one."""
    if not wanted or import_module("joblib").cpu_count() < 2:
        yield None
        return
    core = SecondCore()
    try:
        yield core
    finally:
        core.close()
