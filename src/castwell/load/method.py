"""Load testing, as the layers above see it."""

from pathlib import Path

from castwell.core.lazy import later
from castwell.core.pile import PileFile
from castwell.load.config import LoadTest
from castwell.load.result import LoadResult
from castwell.report.method import Method


def _inputs(pile: PileFile) -> list[Path]:
    return pile.section("load", LoadTest).files()


LOAD = Method(
    name="load",
    result=LoadResult,
    analyse=later("castwell.load.checking:analyse"),
    report=later("castwell.load.report:report"),
    strip=later("castwell.load.strip:strip"),
    inputs=_inputs,
    claims=later("castwell.load.readers.gather:claims"),
    piles_per_worker=30,
)
