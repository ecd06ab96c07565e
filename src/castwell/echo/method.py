"""Echo testing, as the layers above see it."""

from pkgutil import resolve_name

from castwell.core.lazy import later
from castwell.echo.config import Echo
from castwell.echo.result import EchoResult
from castwell.report.method import Columns, Files, Integrity, Method, SiteSteps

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
    piles_per_worker=400,
    site=SiteSteps(
        review=later("castwell.echo.site.review:review"),
        prepare=later("castwell.echo.site.review:calibrate"),
        report=later("castwell.echo.report.site_sheet:site_report"),
    ),
)
