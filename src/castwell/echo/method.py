"""Echo testing, as the layers above see it."""

from pathlib import Path

from castwell.core.lazy import later
from castwell.core.pile import PileFile
from castwell.echo.config import Echo
from castwell.echo.result import EchoResult
from castwell.report.method import Method, SiteSteps


def _inputs(pile: PileFile) -> list[Path]:
    return pile.section("echo", Echo).files()


ECHO = Method(
    name="echo",
    result=EchoResult,
    analyse=later("castwell.echo.checking:analyse"),
    report=later("castwell.echo.report:report"),
    strip=later("castwell.echo.site:strip"),
    inputs=_inputs,
    claims=later("castwell.echo.readers.gather:claims"),
    piles_per_worker=400,
    site=SiteSteps(
        review=later("castwell.echo.site:review"),
        prepare=later("castwell.echo.site:calibrate"),
        report=later("castwell.echo.site_report:site_report"),
    ),
)
