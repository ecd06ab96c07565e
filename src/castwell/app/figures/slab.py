"""A mass pour's temperatures and its chance of cracking, each against its limit."""

from typing import TYPE_CHECKING

from castwell.app.figures import plots
from castwell.app.figures.plots import Figure, axis, chart, heading, hover, line, numbers
from castwell.core.display import label

if TYPE_CHECKING:
    from castwell.slab.checking import Analysis

_FACES = {"top": 0, "sides": 2, "bottom": 6}


def forecast(analysis: "Analysis") -> Figure:
    result, limits = analysis.result, analysis.plan.given.limits
    series, days = result.series, numbers([hours / 24 for hours in result.series.time_h])
    warm = {"hovertemplate": hover("y", "temperature")}
    traces = [line(days, numbers(series.air_c, "temperature"), "Air", "#c5cbd4", 1, **warm)]
    for face, each in series.surface_c.items():
        traces.append(
            line(days, numbers(each, "temperature"), face.capitalize(), **warm) | {"line": plots.pen(_FACES[face])}
        )
    traces.append(line(days, numbers(series.core_c, "temperature"), "Core", plots.INK, 2.2, **warm))
    gap = {"xaxis": "x2", "yaxis": "y2", "showlegend": False, "hovertemplate": hover("y", "difference")}
    odds = {"xaxis": "x3", "yaxis": "y3", "showlegend": False, "hovertemplate": "%{y:.1f} %"}
    traces.append(line(days, numbers(series.difference_k, "difference"), "Difference", **gap))
    traces.append(line(days, numbers([100 * each for each in series.cracking_probability]), "Chance", **odds))
    for number, sensor in enumerate(analysis.readings.sensors if analysis.readings else ()):
        thinned = slice(None, None, -(-len(sensor.time_h) // 300))
        read = line(
            numbers(sensor.time_h[thinned] / 24),
            numbers(sensor.temperature_c[thinned], "temperature"),
            "Measured",
            **warm,
        )
        traces.append(read | {"mode": "markers", "marker": {"size": 3, "color": plots.DOUBT}, "showlegend": not number})
    bounds = (
        numbers(limits.peak_c, "temperature"),
        numbers(limits.difference_k, "difference"),
        100 * limits.probability,
    )
    for on, bound in zip(("", "2", "3"), bounds, strict=True):
        more = {"xaxis": f"x{on}", "yaxis": f"y{on}", "showlegend": not on, "hoverinfo": "skip"}
        traces.append(line([0, days[-1]], [bound] * 2, "Limit", plots.ALARM, 1.2, "dash", **more))
    needed_h = max(result.control_ends_h or 28 * 24, *(each.time_h or 0 for each in result.limits[:2]))
    day = {"unifiedhovertitle": {"text": "Day %{x:.1f}"}}
    early = {"range": [0, min(1.15 * needed_h / 24 + 2, days[-1])], **day}
    return chart(
        traces,
        xaxis=axis("", anchor="y", **early),
        yaxis=axis(label("temperature"), domain=[0.5, 1]),
        xaxis2=axis("Days since the start", domain=[0, 0.46], anchor="y2", **early),
        yaxis2=axis(label("difference"), domain=[0, 0.34], anchor="x2", rangemode="tozero"),
        xaxis3=axis("Days since the start", domain=[0.57, 1], anchor="y3", **day),
        yaxis3=axis("", ticksuffix=" %", domain=[0, 0.34], anchor="x3", rangemode="tozero"),
        annotations=[
            heading("Temperatures", 0),
            heading("Core less the surface", 0, 0.34),
            heading("Chance of cracking", 0.57, 0.34),
        ],
        hovermode="x unified",
    )
