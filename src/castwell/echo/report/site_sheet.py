"""A site's sheet of all its echo tests, as blocks."""

from collections import Counter

from castwell.core.display import say
from castwell.core.result import Verdict
from castwell.echo.report import figures
from castwell.echo.report.pages import METHOD, depth_words
from castwell.echo.result import EchoResult
from castwell.echo.site import results_of
from castwell.report.blocks import Banner, Block, Heading, Plot, Report, Table, Text
from castwell.report.method import Review

_PILES_A_SHEET = 20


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
    blocks.append(Heading("All traces"))
    traces = [(result, each.strip) for result, each in zip(results, review.checked, strict=True)]
    deepest = max((strip.depth_m[-1] for _, strip in traces if strip), default=10)
    for first in range(0, len(traces), _PILES_A_SHEET):
        part = traces[first : first + _PILES_A_SHEET]
        caption = f"{part[0][0].pile} to {part[-1][0].pile}. Each reflectogram has its own gain."
        if any(result.unusual for result, _ in part):
            caption += " A star marks a pile unlike its neighbours."
        blocks.append(Plot(figures.site_sheet(part, deepest), caption))
    header = ["Pile", "Verdict", "Design", "Toe", "Length (90 % interval)", "Wave speed", "Blows used"]
    blocks += [Heading("Lengths"), Table([_row(result) for result in results], header), Heading("Method"), Text(METHOD)]
    return Report("Site sheet", f"Low-strain echo tests of {len(results)} piles", blocks)


def _verdict(result: EchoResult) -> str:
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
