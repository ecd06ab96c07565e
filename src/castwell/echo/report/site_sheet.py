"""A site's sheet of all its echo tests, as blocks."""

from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from statistics import median

from castwell.core.display import say
from castwell.core.names import listed
from castwell.core.result import Verdict
from castwell.echo.report import figures
from castwell.echo.report.pages import METHOD, depth_words
from castwell.echo.result import EchoResult
from castwell.echo.site.neighbours import FEWEST_NEIGHBOURS, SiteTraces, results_of
from castwell.report.blocks import Banner, Block, Heading, Plot, Report, Table, Text
from castwell.report.method import Review

_PILES_A_SHEET = 20
_APART_M = 1.0  # shared echoes that lie closer than this are listed as one
_READINGS = {
    "Oversize through a layer, or stiffer ground": ("bulge", True),
    "The ground: the wave model needs no loss": ("neck", True),
    "The ground, or a loss that the piles share": ("neck", False),
}


def site_report(review: Review) -> Report:
    results = results_of(review.checked)
    counts = Counter(result.verdict for result in results)
    worst: Verdict = "anomaly" if counts["anomaly"] else "inconclusive" if counts["inconclusive"] else "clear"
    tally = f"Of {len(results)} piles: {counts['clear']} clear, {counts['anomaly']} with an anomaly, "
    blocks: list[Block] = [Banner(worst, f"{tally}{counts['inconclusive']} inconclusive.", review.remarks)]
    attention = sorted((r for r in results if r.verdict != "clear" or r.unusual), key=lambda r: r.verdict != "anomaly")
    if attention:
        header = ["Pile\N{NO-BREAK SPACE}name", "Echo\N{NO-BREAK SPACE}verdict", "Why"]
        rows = [
            (r.pile, _verdict(r), " ".join([*(each.text for each in r.weighing("fault", "doubt")), *r.unusual]))
            for r in attention
        ]
        blocks += [Heading("Piles to look at"), Table(rows, header)]
    site = SiteTraces(review.checked)
    blocks += [*_zones(site), Heading("All traces")]
    deepest = max((each.strip.depth_m[-1] for each in review.checked if each.strip), default=10)
    for first in range(0, len(results), _PILES_A_SHEET):
        part = results[first : first + _PILES_A_SHEET]
        caption = f"{part[0].pile} to {part[-1].pile}. Each reflectogram has its own gain."
        if len(results) > FEWEST_NEIGHBOURS:
            caption += " The grey line behind it is the median of its neighbours."
        if any(result.unusual for result in part):
            caption += " A star marks a pile unlike its neighbours."
        blocks.append(Plot(figures.site_sheet(site, range(first, first + len(part)), deepest), caption))
    header = ["Pile", "Verdict", "Design", "Toe", "Length (90 % interval)", "Wave speed", "Blows used"]
    blocks += [Heading("Lengths"), Table([_row(result) for result in results], header), Heading("Method"), Text(METHOD)]
    return Report("Site sheet", f"Low-strain echo tests of {len(results)} piles", blocks)


def _zones(site: SiteTraces) -> Iterator[Block]:
    """Each zone's traces against the ground, and a row for each echo that its piles share."""
    for zone in dict.fromkeys(each.casefold() for each in site.zones):
        piles = [pile for pile, own in enumerate(site.zones) if own.casefold() == zone]
        if not site.placed or site.readable[piles].sum() <= FEWEST_NEIGHBOURS:
            continue
        yield Heading(f"The ground in zone {site.zones[piles[0]]}" if zone else "The ground")
        caption = "An echo that many piles show at one elevation may be the ground."
        if site.log(piles[0]):
            caption += " The dashed lines are the boring log."
        yield Plot(figures.zone(site, piles), caption)
        if rows := sorted(_shared_rows(site, piles), reverse=True):
            header = ["Elevation" if site.levelled else "Depth", "Shared echo", "Boring log", "Piles"]
            yield Table([cells for _, cells in rows], header)


def _shared_rows(site: SiteTraces, piles: list[int]) -> Iterator[tuple[float, list[str]]]:
    """The elevation and the cells of each run of shared echoes of one kind."""
    for name, (kind, ground) in _READINGS.items():
        echoes = sorted(
            (site.heads_m[pile] - echo.reflector.top_m, echo.layer or "", site.results[pile].pile)
            for pile in piles
            for echo in site.results[pile].shared
            if (echo.reflector.kind, echo.ground) == (kind, ground)
        )
        starts = [n for n in range(len(echoes)) if n == 0 or echoes[n][0] - echoes[n - 1][0] > _APART_M]
        for first, last in pairwise([*starts, len(echoes)]):
            levels, layers, names = zip(*echoes[first:last], strict=True)
            level = median(levels)
            place = say(level if site.levelled else -level, "length")
            yield level, [place, name, layers[(len(layers) - 1) // 2], listed(sorted(names), 12)]


def _verdict(result: EchoResult) -> str:
    if result.verdict == "clear" and result.clear_to_m:
        return f"clear to {say(result.clear_to_m, 'length')}"
    return "test again" if result.retest and result.verdict != "anomaly" else result.verdict


def _row(result: EchoResult) -> list[str]:
    return [
        result.pile,
        _verdict(result),
        say(result.design_length_m, "length") if result.design_length_m else "unknown",
        f"{result.toe_ms:.2f} ms{', faint' if result.faint_toe else ''}" if result.toe_ms else "not seen",
        depth_words(result.length_m, result.length_interval) if result.length_m else "",
        f"{say(result.wave_speed_m_s, 'speed')}, {result.wave_speed_source}",
        f"{result.blows_used} of {result.blows_used + len(result.rejected)}",
    ]
