"""A mass pour's temperatures and its cracks, each against its limit."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from castwell.app.figures import plots
from castwell.app.figures.plots import Figure, axis, chart, heading, hover, line, numbers
from castwell.core.display import label

if TYPE_CHECKING:
    from castwell.slab.checking import PourAnalysis

_FACES = {"top": 0, "sides": 2, "bottom": 6}
_MOST_DOTS = 300
_GAP = {"xaxis": "x2", "yaxis": "y2", "showlegend": False}
_CRACKS = {"xaxis": "x3", "yaxis": "y3", "showlegend": False}
_DAY = {"unifiedhovertitle": {"text": "Day %{x:.1f}"}}


def forecast(analysis: "PourAnalysis") -> Figure:
    limits, last_d = analysis.limits, analysis.result.series.time_h[-1] / 24
    traces = [
        *_intervals(analysis),
        *_predicted(analysis),
        *_measured(analysis),
        _limit([0, last_d], numbers(limits.peak_c, "temperature")),
        _limit([0, last_d], numbers(limits.difference_k, "difference"), **_GAP),
    ]
    cracks, title, along, up = _widths(analysis) if analysis.result.cracks else _chances(analysis)
    early = {"range": [0, analysis.shown_until_h(logged=analysis.log is not None) / 24], **_DAY}
    return chart(
        [*traces, *cracks],
        xaxis=axis("", anchor="y", **early),
        yaxis=axis(label("temperature"), domain=[0.5, 1]),
        xaxis2=axis("Days since the start", domain=[0, 0.44], anchor="y2", **early),
        yaxis2=axis(label("difference"), domain=[0, 0.34], anchor="x2", rangemode="tozero"),
        xaxis3=along | {"domain": [0.57, 1], "anchor": "y3"},
        yaxis3=up | {"domain": [0, 0.34], "anchor": "x3"},
        annotations=[heading("Temperatures", 0), heading("Core less the surface", 0, 0.34), heading(title, 0.57, 0.34)],
        hovermode="x unified",
    )


def _limit(ends: list[float], value: float, **on: Any) -> Figure:
    return line(ends, [value, value], "Limit", plots.ALARM, 1.2, "dash", hoverinfo="skip", **on)


def _days(time_h: Any) -> Any:
    return numbers(np.divide(time_h, 24))


def _predicted(analysis: "PourAnalysis") -> Iterator[Figure]:
    series, warm = analysis.result.series, {"hovertemplate": hover("y", "temperature")}
    days = _days(series.time_h)
    yield line(days, numbers(series.air_c, "temperature"), "Air", "#c5cbd4", 1, **warm)
    for face, each in series.surface_c.items():
        yield line(days, numbers(each, "temperature"), face.capitalize(), **warm) | {"line": plots.pen(_FACES[face])}
    if series.outlet_c:
        yield line(days, numbers(series.outlet_c, "temperature"), "Water out", **warm) | {"line": plots.pen(4)}
    yield line(days, numbers(series.core_c, "temperature"), "Core", plots.INK, 2.2, **warm)
    gap = numbers(series.difference_k, "difference")
    yield line(days, gap, "Difference", hovertemplate=hover("y", "difference"), **_GAP)


def _intervals(analysis: "PourAnalysis") -> Iterator[Figure]:
    if found := analysis.forecast:
        days, filled = _days(found.time_h), {"fill": "toself", "fillcolor": "rgba(28,36,48,0.12)", "hoverinfo": "skip"}
        for ends, kind, on in ((found.core_c, "temperature", {}), (found.difference_series_k, "difference", _GAP)):
            low, high = numbers(np.transpose(ends), kind)
            yield line(days + days[::-1], low + high[::-1], "90 % interval", plots.INK, 0) | filled | on


def _measured(analysis: "PourAnalysis") -> Iterator[Figure]:
    def dots(time_h: np.ndarray, values: np.ndarray, kind: str) -> Figure:
        """Thinned, but with the highest reading kept."""
        kept = np.union1d(np.arange(0, len(values), -(-len(values) // _MOST_DOTS)), values.argmax())
        trace = line(_days(time_h[kept]), numbers(values[kept], kind), "Measured", hovertemplate=hover("y", kind))
        return trace | {"mode": "markers", "marker": {"size": 3, "color": plots.DOUBT}}

    if log := analysis.log:
        for number, sensor in enumerate(log.readings.sensors):
            yield dots(sensor.time_h, sensor.temperature_c, "temperature") | {"showlegend": not number}
        time_h, difference = log.difference()
        if len(time_h):
            yield dots(time_h, difference, "difference") | _GAP


def _chances(analysis: "PourAnalysis") -> tuple[list[Figure], str, Figure, Figure]:
    series = analysis.result.series
    days, percent = _days(series.time_h), numbers(np.multiply(100, series.cracking_probability))
    traces = [
        line(days, percent, "Chance", hovertemplate="%{y:.1f} %", **_CRACKS),
        _limit([0, days[-1]], 100 * analysis.limits.probability, **_CRACKS),
    ]
    along, up = axis("Days since the start", **_DAY), axis("", ticksuffix=" %", rangemode="tozero")
    return traces, "Chance of cracking", along, up


def _widths(analysis: "PourAnalysis") -> tuple[list[Figure], str, Figure, Figure]:
    from castwell.slab.prediction.cracks import widths_by_spacing

    curve, bars = widths_by_spacing(analysis.simulation, *analysis.limits.allowances), analysis.pour.bars
    spacing, limit = numbers(curve.spacing_m, "small"), numbers(analysis.limits.crack_mm, "crack")
    planned, wide = numbers(bars and bars.spacing_m, "small"), {"hovertemplate": hover("y", "crack"), **_CRACKS}
    traces = [
        line(spacing, numbers(curve.width_mm, "crack"), "Width", **wide),
        line(spacing, numbers(curve.worst_mm, "crack"), "With the model's error", plots.DOUBT, 1.2, **wide),
        line([planned, planned], [0, 2.5 * limit], "As planned", plots.MUTED, 1, "dot", hoverinfo="skip", **_CRACKS),
        _limit([spacing[0], spacing[-1]], limit, **_CRACKS),
    ]
    along, up = axis(plots.titled("Spacing of the bars", "small")), axis(label("crack"), range=[0, 2.5 * limit])
    return traces, "Crack width", along, up
