"""Plots, and the look that they share with the reports'. A figure is a plain dictionary, as Plotly takes it."""

import html
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from castwell.core.display import label, shown, values

Figure = dict[str, Any]
INK, MUTED, FAINT, GRID = "#1c2430", "#566070", "#aab2be", "#e9ecf1"
ACCENT, ALARM, DOUBT, GOOD = "#1f6fb2", "#c0362c", "#b97800", "#17714b"
_LINES = ("#1f6fb2", "#e08a00", "#1a9870", "#b8508f", "#56b4e9", "#8a5a2b", "#6a51a3", "#7f8c1f")
_DASHES = ("solid", "dash", "dot", "dashdot")
_BUTTONS = [["zoom2d", "pan2d", "resetScale2d", "toImage"]]


def plain(text: str) -> str:
    """Plotly reads tags and entities in every label."""
    return html.escape(text, quote=False)


def numbers(metric: Any, kind: str | None = None, decimals: int = 5) -> Any:
    """As JSON holds them, in the unit shown, with None for a gap."""
    array = np.array(metric, float)
    array = (values(array, kind) if kind else array).round(decimals)
    return np.where(np.isfinite(array), array, None).tolist()  # type: ignore[call-overload]


def hover(field: str, kind: str, more: int = 0) -> str:
    """A value with its unit, for a hover template."""
    return f"%{{{field}:.{shown(kind).decimals + more}f}} {label(kind)}"


def titled(name: str, kind: str | None) -> str:
    return f"{name} ({label(kind)})" if kind else name


def axis(title: str = "", /, **more: Any) -> dict[str, Any]:
    look = {"gridcolor": GRID, "linecolor": FAINT, "zeroline": False, "showline": True, "automargin": True}
    return look | {"title": {"text": title, "standoff": 8, "font": {"size": 12, "color": MUTED}}} | more


def pen(number: int, width: float = 1.6) -> dict[str, Any]:
    """Lines differ in their dashes as well as their colour."""
    return {"color": _LINES[number % len(_LINES)], "dash": _DASHES[(number + number // 8) % 4], "width": width}


def line(
    x: Any, y: Any, name: str, colour: str = INK, width: float = 1.6, dash: str = "solid", /, **more: Any
) -> Figure:
    pen = {"color": colour, "width": width, "dash": dash}
    return {"type": "scatter", "mode": "lines", "x": x, "y": y, "name": plain(name), "line": pen} | more


def box(x: Sequence[float], y: Sequence[float], name: str, colour: str, hatch: str = "", **more: Any) -> Figure:
    """A filled rectangle. It is a trace, so that it can be hatched and have a key."""
    pattern = {"shape": hatch, "bgcolor": colour, "fgcolor": FAINT, "size": 8, "solidity": 0.1}
    filled = {"fill": "toself", "fillcolor": colour, "fillpattern": pattern, "hoverinfo": "skip"}
    return line([x[0], x[1], x[1], x[0], x[0]], [y[0], y[0], y[1], y[1], y[0]], name, colour, 0) | filled | more


def heading(text: str, x: float, y: float = 1.0) -> dict[str, Any]:
    """The title of a panel whose top left corner is at this place on the paper."""
    place = {"xref": "paper", "yref": "paper", "x": x, "y": y, "xanchor": "left", "yanchor": "bottom", "yshift": 4}
    return {"text": f"<b>{plain(text)}</b>", "showarrow": False} | place


def once_each(traces: Iterable[Figure]) -> list[Figure]:
    """Traces with one name get one key."""
    seen: set[str] = set()
    keyed = []
    for trace in traces:
        keyed.append({"showlegend": trace["name"] not in seen, "legendgroup": trace["name"]} | trace)
        seen.add(trace["name"])
    return keyed


def chart(traces: Iterable[Figure], config: dict[str, Any] | None = None, **layout: Any) -> Figure:
    look = {
        "font": {"family": "Roboto, sans-serif", "size": 12, "color": INK},
        "margin": {"l": 52, "r": 12, "t": 28, "b": 44},
        "legend": {"orientation": "h", "x": 0, "y": 0, "yref": "container", "yanchor": "bottom"},
        "hoverlabel": {"bgcolor": "white", "bordercolor": FAINT, "font": {"color": INK}, "align": "left"},
        "modebar": {"bgcolor": "rgba(255,255,255,0.85)", "color": FAINT, "activecolor": ACCENT},
        "hovermode": "closest",
        "uirevision": "kept",  # a zoom outlives new numbers
    }
    settings = {"displaylogo": False, "showSendToCloud": False, "showTips": False, "modeBarButtons": _BUTTONS}
    return {"data": list(traces), "layout": look | layout, "config": settings | (config or {})}
