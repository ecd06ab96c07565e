"""Echo testing, as the layers above see it."""

from collections.abc import Iterator
from pkgutil import resolve_name

from castwell.core.display import number, say, span
from castwell.core.lazy import later
from castwell.echo import messages
from castwell.echo.config import Echo
from castwell.echo.result import EchoResult
from castwell.report.method import Columns, Files, Integrity, Method, ResultCell, ResultRow, SiteSteps
from castwell.report.sharing import Sharing


def _row(result: EchoResult) -> Iterator[ResultCell]:
    if result.clear_to_m:
        yield ResultCell("Length", f"not verified; clear to {say(result.clear_to_m, 'length')}")
    elif result.length_m and result.length_interval:
        low, high = (number(each, "length") for each in result.length_interval)
        yield ResultCell("Length", f"{say(result.length_m, 'length')} ({low} to {high})")
    yield ResultCell("Wave speed", f"{say(result.wave_speed_m_s, 'speed')}, {result.wave_speed_source}")
    if assessed := result.values_of(code := messages.ASSESSED.code):
        (top_m, bottom_m), loss = assessed["depths_m"], say(100 * assessed["loss"], "percent", 0)
        yield ResultCell("Assessed", (depths := span(top_m, bottom_m, "length")), code, f"assessed from {depths}")
        yield ResultCell("Neck", loss, "", f"a neck of {loss}")
    if shortfall := result.values_of(code := messages.SHORTFALL.code):
        yield ResultCell(
            "Shortfall", (short := say(shortfall["shortfall_m"], "length")), code, f"a shortfall of {short}"
        )


ECHO = Method(
    name="echo",
    about=(
        "Low-strain echo test. A hammer blow echoes from the toe and from each change of impedance. A neural network "
        "reads the averaged blows. Depths and lengths are only as good as the wave speed. The test misses small "
        "defects, sees little below a large one, and says nothing of capacity."
    ),
    config=Echo,
    result=EchoResult,
    files=Files(
        claims=later("castwell.echo.io.gather:claims"),
        words="echo|echoes|pit|pet",
        brief=True,
        headings={"time": ("ms", "s", "us")} | {f"{what} {n}": () for what in ("blow", "force") for n in range(1, 7)},
        columns=lambda: resolve_name("castwell.echo.io.tables:COLUMNS"),
        outcome=lambda r: f"{r.blows_used} blows used" + (f", {len(r.rejected)} left out" if r.rejected else ""),
        own_formats=(".wav", ".sgy", ".segy", ".sg2", ".seg2", ".snc"),
    ),
    analyse=later("castwell.echo.checking:analyse"),
    report=later("castwell.echo.report.pages:report"),
    strip=later("castwell.echo.site.review:strip"),
    integrity=Integrity("an echo misses a small or thin loss of section", depth_error=0.08),  # as its wave speed
    workbook=[
        Columns(
            ("Toe (ms)", ("Wave speed", "speed"), ("Length", "length"), ("At least", "length"), ("At most", "length")),
            lambda r: [(r.toe_ms, r.wave_speed_m_s, r.length_m, *(r.length_interval or (None, None)))],
        )
    ],
    row=ResultRow(
        _row,
        "The length has its 90 % interval. The neck and the shortfall are the smallest that would have shown. The neck "
        "is the loss of impedance that is found nine times in ten in simulated piles, if it is {one_m} tall.",
    ),
    sharing=Sharing(later("castwell.echo.sharing:pack"), later("castwell.echo.sharing:check")),
    follow_ups={"shortfall": messages.NEXT_TOO_SHORT, "length": messages.NEXT_TOO_SHORT},
    piles_per_worker=400,
    site=SiteSteps(
        review=later("castwell.echo.site.review:review"),
        prepare=later("castwell.echo.site.review:calibrate"),
        report=later("castwell.echo.report.site_sheet:site_report"),
    ),
)
