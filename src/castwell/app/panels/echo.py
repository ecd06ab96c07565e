"""An echo test: the reflectogram, with its gain, its filters, and picks that can be dragged."""

import math
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from nicegui import ui

from castwell.app.figures import plots
from castwell.app.figures.plots import Figure, axis, box, chart, hover, line, numbers, once_each
from castwell.app.panels.base import Panel
from castwell.app.widgets.basics import button, facts, group, handler, icon_button, text
from castwell.app.widgets.forms import quantity, quantity_entry
from castwell.app.widgets.plot import Plot
from castwell.app.widgets.slider import Slider
from castwell.core.display import label, number, say, shown
from castwell.core.errors import InputError
from castwell.core.units import convert, parse
from castwell.echo.picks import Picked, add_pick, move_pick, picks_of, remove_pick
from castwell.site.verdict.findings import sentence

if TYPE_CHECKING:
    from castwell.echo.checking import EchoAnalysis
    from castwell.echo.processing.reflectogram import Display

_OWN = ("gain", "low_pass", "high_pass", "toe", "pick")
_HANDLE, _HEIGHT, _STEM = 46, 400, 268  # pixels
_MOST_POINTS = 1500


class _Look(NamedTuple):
    name: str
    colour: str


def _look(pick: Picked) -> _Look:
    colour = {"toe": plots.GOOD, "neck": plots.ALARM, "bulge": plots.ACCENT}[pick.kind]
    return _Look(pick.kind.capitalize() + "?" * pick.doubted, plots.DOUBT if pick.doubted else colour)


def _hertz(value: float) -> str:
    return f"{value:g} Hz" if value else "Off"


class EchoPanel(Panel):
    method = "echo"
    analysis: Any

    def shape(self, analysis: "EchoAnalysis") -> Any:
        return analysis.display and True

    def build(self, analysis: "EchoAnalysis") -> None:
        self.plot, self.drawings = Plot("Reflectogram", _HEIGHT), 0
        self.plot.on("moved", handler(lambda event: self._dragged(**event.args), self.problem))

        def slider(key: str, name: str, ends: tuple[float, float, float], words: Any) -> Slider:
            on_move = self.plot.follower("atGain") if key == "gain" else partial(self._preview, key)
            return Slider(name, ends, words, on_move, partial(self._keep, key))

        with group("sliders"):
            self.sliders = {
                "gain": slider("gain", "Gain at the toe", (0, 2.3, 0.01), lambda power: f"× {_gain(power):g}"),
                "low_pass": slider("low_pass", "Low-pass filter", (0, 6000, 50), _hertz),
                "high_pass": slider("high_pass", "High-pass filter", (0, 400, 5), _hertz),
            }
        self.table = group("picks")
        with group("tools"):
            for kind in ("neck", "bulge", "toe"):
                self.add_toe = button(kind.capitalize(), partial(self._add, kind), icon="add", problem=self.problem)
            group("grow")
            self.reset = button("Back to castwell's own", self._reset, "quiet", "undo", self.problem)

    def show(self, analysis: "EchoAnalysis") -> None:
        assert analysis.display is not None
        display, self.picks = analysis.display, picks_of(analysis.result, analysis.echo)
        self.display = display
        self.sliders["gain"].set(math.log10(display.gain), f"× {display.gain:g}")
        self.sliders["low_pass"].set(display.low_pass_hz)
        self.sliders["high_pass"].set(display.high_pass_hz)
        self.drawings += 1
        self.plot.show(self._figure(analysis, display) | {"moves": self._before_gain(analysis, display)})
        self.add_toe.set_visibility(all(pick.kind != "toe" for pick in self.picks))
        echo = analysis.echo
        self.reset.set_visibility(
            bool(echo.picks) or {echo.gain, echo.low_pass_hz, echo.high_pass_hz, echo.toe_ms} != {None}
        )
        with self.table.clear():
            if self.picks:
                facts(("Pick", "Depth", "Time", "Picked by", ""), map(self._row, self.picks))
            text(
                "Drag a pick by its label, or type its depth. Picks change the verdict; gain and filters don't.", "note"
            )

    def _row(self, pick: Picked) -> list[Any]:
        def depth() -> None:
            typed = quantity_entry("", "length", start := number(pick.depth_m, "length", 2))
            typed.props["aria-label"] = f"Depth of the {pick.kind}"

            async def entered() -> None:
                nonlocal start
                if typed.value != start:
                    start = typed.value
                    await self._move(pick, parse(quantity(typed.value, "length"), "m"))

            for event in ("keydown.enter", "blur"):
                typed.on(event, handler(entered, self.problem), [])

        remove = partial(
            icon_button, "delete_outline", f"Remove the {pick.kind}", lambda: self._edit(remove_pick, pick)
        )
        return [_look(pick).name, depth, f"{pick.time_ms:.2f} ms", "You" if pick.by_hand else "castwell", remove]

    def _value(self, key: str) -> float:
        value = self.sliders[key].value
        return _gain(value) if key == "gain" else value

    def _preview(self, key: str) -> None:
        self.display = self.display._replace(**{f"{key}_hz": self._value(key)})
        self.plot.restyle([{"y": curve} for curve in self._curves(self.analysis, self.display)])

    async def _keep(self, key: str) -> None:
        value = self._value(key)
        await self.change({f"echo.{key}": value if key == "gain" else f"{value:g} Hz"})

    async def _edit(self, edit: Any, *arguments: Any) -> None:
        try:
            keys = edit(self.analysis.result, self.analysis.echo, *arguments)
        except InputError as error:
            self.show(self.analysis)  # which puts the pick back
            raise InputError(sentence(str(error))) from error
        await self.change({f"echo.{key}": value for key, value in keys.items()})

    async def _move(self, pick: Picked, depth_m: float) -> None:
        await self._edit(move_pick, pick, depth_m)

    async def _dragged(self, shape: int, x: float) -> None:
        await self._move(self.picks[shape], float(convert(x, shown("length").unit, "m")))

    async def _add(self, kind: str) -> None:
        await self._edit(add_pick, kind)
        ui.notify(f"Now drag the {kind} to its echo.", position="bottom")

    async def _reset(self) -> None:
        await self.change({f"echo.{key}": None for key in _OWN})

    def _window(self, analysis: "EchoAnalysis") -> tuple[Any, Any]:
        """Which samples are drawn, and their depths."""
        trace, result = analysis.stack.trace, analysis.result
        assert trace is not None
        depth = result.wave_speed_m_s * trace.time_ms / 2e3
        reach = max(
            result.design_length_m or 0,
            np.interp(self.display.toe_ms, trace.time_ms, depth),
            *(p.depth_m for p in self.picks),
        )
        near = np.flatnonzero((depth > -0.1 * reach) & (depth < 1.35 * reach))
        near = near[:: -(-len(near) // _MOST_POINTS)]
        return near, depth[near]

    def _curves(self, analysis: "EchoAnalysis", display: "Display") -> list[Any]:
        """The band of noise, and the trace."""
        trace, (near, _) = analysis.stack.trace, self._window(analysis)
        assert trace is not None
        noise = 2 * trace.noise * display.amplification(trace.time_ms[near])
        return [numbers(np.r_[noise, -noise[::-1]]), numbers(display.apply(trace.time_ms, trace.velocity)[near])]

    def _before_gain(self, analysis: "EchoAnalysis", display: "Display") -> list[Figure]:
        """Each of the `_curves` with no gain, and the power of the gain that multiplies each of its points."""
        assert analysis.stack.trace is not None
        time_ms = analysis.stack.trace.time_ms[self._window(analysis)[0]]
        exponent = numbers(np.log10(display._replace(gain=10).amplification(time_ms)))
        noise, trace = self._curves(analysis, display._replace(gain=1))
        return [{"y": noise, "exponent": exponent + exponent[::-1]}, {"y": trace, "exponent": exponent}]

    def _figure(self, analysis: "EchoAnalysis", display: "Display") -> Figure:
        trace, result, (near, depth_m) = analysis.stack.trace, analysis.result, self._window(analysis)
        assert trace is not None
        depth, (noise, filtered) = numbers(depth_m, "length"), self._curves(analysis, display)
        low, high = min(min(filtered) - 0.15, -0.5), max(max(filtered), 1) + 0.08
        said = f"<b>%{{y:.3f}}</b> at {hover('x', 'length', 1)}, %{{customdata:.2f}} ms<extra></extra>"
        traces = [
            line(
                depth + depth[::-1],
                noise,
                "Noise",
                plots.FAINT,
                0,
                fill="toself",
                fillcolor="rgba(123,133,148,0.2)",
                hoverinfo="skip",
            ),
            line(
                depth,
                filtered,
                "Filtered, with gain",
                plots.INK,
                2,
                customdata=numbers(trace.time_ms[near]),
                hovertemplate=said,
            ),
            line(depth, numbers(trace.velocity[near]), "As averaged", plots.FAINT, 1, hoverinfo="skip"),
        ]
        parts = (numbers([part.top_m, part.bottom_m], "length") for part in result.unseen)
        traces += once_each(box(ends, [-50, 50], "Not seen, or in part", "rgba(0,0,0,0)", "/") for ends in parts)
        others = [
            ("Repeat of an echo", each.depth_m, plots.MUTED, "dash")
            for each in result.repeats
            if each.depth_m < depth_m[-1]
        ]
        others += [("Design length", result.design_length_m, plots.ACCENT, "dot")] if result.design_length_m else []
        traces += once_each(
            line(numbers([at, at], "length"), [-50, 50], name, colour, 1.2, dash, hoverinfo="skip")
            for name, at, colour, dash in others
        )
        x = axis(
            f"Depth ({label('length')}) at {say(result.wave_speed_m_s, 'speed')}",
            range=[depth[0], depth[-1]],
            automargin=False,
        )
        y = axis("Relative velocity", range=[low, high], zeroline=True, zerolinecolor=plots.FAINT, automargin=False)
        shapes, last, raised = [], -np.inf, False
        for pick in self.picks:
            raised, last = pick.depth_m - last < 0.14 * np.ptp(depth_m) and not raised, pick.depth_m
            shapes.append(
                _flag(pick, 26 * raised) | ({"fillcolor": plots.ALARM} if pick.kind == "toe" and result.short else {})
            )
        layout = {
            "shapes": shapes,
            "margin": {"l": 56, "r": 12, "t": 56, "b": _HEIGHT - 56 - _STEM},
            "editrevision": self.drawings,
        }
        return chart(traces, {"edits": {"shapePosition": True}, "displayModeBar": False}, xaxis=x, yaxis=y, **layout)


def _gain(power: float) -> float:
    return float(f"{10**power:.2g}")


def _flag(pick: Picked, lift: int) -> dict[str, Any]:
    """A label on a stem, drawn in pixels about its depth, so that dragging moves it whole."""
    look, low, high = _look(pick), 3 + lift, 26 + lift
    half = [(0.7, -_STEM), (0.7, low), (_HANDLE, low), (_HANDLE, high)]
    outline = "M" + "L".join(f"{x},{y}" for x, y in [*half, *((-x, y) for x, y in reversed(half))]) + "Z"
    place = {
        "xsizemode": "pixel",
        "xanchor": numbers(pick.depth_m, "length"),
        "ysizemode": "pixel",
        "yref": "paper",
        "yanchor": 1,
    }
    words = {
        "text": f"{look.name} {say(pick.depth_m, 'length')}",
        "textposition": "top center",
        "yanchor": "top",
        "padding": 4,
    }
    look_of = {
        "fillcolor": look.colour,
        "line": {"width": 0},
        "label": words | {"font": {"color": "white", "size": 12}},
    }
    return {"type": "path", "path": outline, **place, **look_of}
