"""The parts of a site report that take time to draw. Each is kept under a digest of what it shows."""

import io
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from castwell.core.display import System, showing
from castwell.core.files import read_bytes, write_atomically
from castwell.core.pile import PileFile
from castwell.core.result import Result
from castwell.report.blocks import Block, Page, Plot
from castwell.report.method import Method, Strip
from castwell.report.stored import store_blocks
from castwell.site import messages
from castwell.site.record.entries import Mark
from castwell.site.record.fingerprints import stored_under
from castwell.site.report.depth_axis import DepthAxis
from castwell.site.report.plan import Spot
from castwell.site.verdict.batch import report_of

_LOGO_MB, _LOGO_PIXELS = 20, 40e6


class Part(NamedTuple):
    """``make(*arguments)`` gives the blocks that ``path`` is to hold."""

    path: Path
    units: System
    make: Callable[..., Sequence[Block]]
    arguments: tuple[Any, ...]


def draw(part: Part) -> None:
    with showing(part.units):
        store_blocks(part.make(*part.arguments), part.path)


def plan_blocks(spots: Sequence[Spot], surveyed: bool, missing: int) -> list[Block]:
    from castwell.site.report.figures import plan

    caption = "The plan." if surveyed else "The piles in the schedule's order, since it gives no coordinates."
    if missing:
        caption += f" Piles with no coordinates are left out: {missing}."
    return [Plot(plan(spots, surveyed), caption)]


def axis_blocks(marks: Sequence[Mark], strips: Mapping[str, tuple[Strip, float]], length_m: float) -> list[Block]:
    from castwell.site.report.figures import depth_axis

    return [
        Plot(
            depth_axis(DepthAxis(marks, strips, length_m)),
            "Every test on one depth axis. The black line is the design toe.",
        )
    ]


def report_blocks(
    method: Method, pile: PileFile, settings: Mapping[str, Any], result: Result[Any], key: str
) -> list[Block]:
    report = report_of(method, pile, settings, result)
    if stored_under(method, pile, settings).key != key:
        raise messages.READINGS_CHANGED(method=method.name, pile=pile.pile.name)
    return [Page(f"{report.title}: the {method.name} test", report.subtitle), *report.blocks]


def slab_blocks(pour: Any, anchor: str) -> list[Block]:
    from castwell.slab.report.pages import report

    plan = report(pour)
    return [Page(plan.title, plan.subtitle, anchor), *plan.blocks]


def store_logo(source: Path, target: Path) -> None:
    """As a small PNG, whatever kind of picture it was."""
    from PIL import Image

    png = io.BytesIO()
    try:
        with Image.open(io.BytesIO(read_bytes(source, _LOGO_MB)), formats=("PNG", "JPEG", "GIF", "BMP")) as logo:
            if logo.width * logo.height > _LOGO_PIXELS:
                raise messages.LOGO_TOO_LARGE(source, millions=_LOGO_PIXELS / 1e6)
            logo.thumbnail((1200, 400))
            logo.convert("RGBA").save(png, "png")
    except (OSError, SyntaxError, Image.DecompressionBombError) as error:
        raise messages.NO_LOGO(source) from error
    write_atomically(target, png.getvalue())
