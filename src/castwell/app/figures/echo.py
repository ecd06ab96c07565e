"""The figures of an echo test."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from castwell.app.figures import plots
from castwell.app.figures.plots import Figure, axis, box, chart, hover, line, numbers, once_each
from castwell.core.display import label, say
from castwell.echo.picks import Picked

if TYPE_CHECKING:
    from castwell.echo.checking import EchoAnalysis
    from castwell.echo.processing.reflectogram import Display

FLAGS = {"toe": plots.GOOD, "neck": plots.ALARM, "bulge": plots.ACCENT}
HEIGHT, PROFILE_HEIGHT, _HANDLE, _STEM = 400, 220, 46, 268  # pixels
_CROWDED = 0.35  # of the axis: labels that are closer than this would overlap on a phone
_MOST_POINTS = 1500
_BAND = {"fill": "toself", "fillcolor": "rgba(123,133,148,0.2)", "hoverinfo": "skip"}
_FULL_HEIGHT = [-50, 50]  # far beyond any trace


class Look(NamedTuple):
    name: str
    colour: str


def look_of(pick: Picked) -> Look:
    name = "Dismissed" if pick.kind == "nothing" else pick.kind.capitalize()
    return Look(f"{name}?", plots.DOUBT) if pick.doubted else Look(name, FLAGS.get(pick.kind, plots.MUTED))


class Reflectogram:
    """The trace against depth, from above the head to a third beyond the toe, with a flag on each of the ``picks``."""

    def __init__(self, analysis: "EchoAnalysis", display: "Display", picks: Sequence[Picked]) -> None:
        assert analysis.stack.trace is not None
        self.result, self.trace, self.display, self.picks = analysis.result, analysis.stack.trace, display, picks
        deepest = self._depth_m(min(display.toe_ms, self.trace.time_ms[-1]))
        reach = max(self.result.design_length_m or 0, deepest, *(pick.depth_m for pick in picks))
        depth_m = self._depth_m(self.trace.time_ms)
        near = np.flatnonzero((depth_m > -0.1 * reach) & (depth_m < 1.35 * reach))
        self.near = near[:: -(-len(near) // _MOST_POINTS)]
        self.depth_m, self.time_ms = depth_m[self.near], self.trace.time_ms[self.near]

    def curves(self, display: "Display") -> list[Any]:
        """The band of noise, and the trace."""
        noise = 2 * self.trace.noise * display.amplification(self.time_ms)
        filtered = display.apply(self.trace.time_ms, self.trace.velocity)[self.near]
        return [numbers(np.r_[noise, -noise[::-1]]), numbers(filtered)]

    def figure(self, revision: int) -> Figure:
        """A new ``revision`` puts back any flag that was dragged."""
        depth, (noise, filtered) = numbers(self.depth_m, "length"), self.curves(self.display)
        said = f"<b>%{{y:.3f}}</b> at {hover('x', 'length', 1)}, %{{customdata:.2f}} ms<extra></extra>"
        tip = {"customdata": numbers(self.time_ms), "hovertemplate": said}
        unseen = (numbers([part.top_m, part.bottom_m], "length") for part in self.result.unseen)
        traces = [
            line(depth + depth[::-1], noise, "Noise", plots.FAINT, 0, **_BAND),
            line(depth, filtered, "Filtered, with gain", plots.INK, 2, **tip),
            line(depth, numbers(self.trace.velocity[self.near]), "As averaged", plots.FAINT, 1, hoverinfo="skip"),
            *once_each(box(ends, _FULL_HEIGHT, "Not seen, or in part", "rgba(0,0,0,0)", "/") for ends in unseen),
            *once_each(self._marks()),
        ]
        title = f"Depth ({label('length')}) at {say(self.result.wave_speed_m_s, 'speed')}"
        ends = [min(min(filtered) - 0.15, -0.5), max(max(filtered), 1) + 0.08]
        figure = chart(
            traces,
            {"edits": {"shapePosition": True}, "displayModeBar": False},
            xaxis=axis(title, range=[depth[0], depth[-1]], automargin=False),
            yaxis=axis("Relative velocity", range=ends, zeroline=True, zerolinecolor=plots.FAINT, automargin=False),
            shapes=list(self._flags()),
            margin={"l": 56, "r": 12, "t": 56, "b": HEIGHT - 56 - _STEM},
            editrevision=revision,
        )
        return figure | {"moves": self._before_gain()}

    def profile(self) -> Figure:
        """The fitted impedance against the design, on the same depths."""
        profile, ends = self.result.profile, numbers(self.depth_m[[0, -1]], "length")
        assert profile is not None
        depth = numbers(profile.depth_m, "length")
        said = f"<b>%{{y:.2f}}</b> at {hover('x', 'length', 1)}<extra></extra>"
        traces = [
            line(depth + depth[::-1], [*profile.high, *profile.low[::-1]], "90 % band", plots.FAINT, 0, **_BAND),
            line(ends, [1, 1], "Design", plots.ACCENT, 1.2, "dot", hoverinfo="skip"),
            line(depth, list(profile.ratio), "Fitted wave model", plots.INK, 2, hovertemplate=said),
        ]
        x = axis(f"Depth ({label('length')})", range=ends, automargin=False)
        y = axis("Impedance over design", range=[min(0.6, *profile.low), max(1.4, *profile.high)], automargin=False)
        return chart(traces, {"displayModeBar": False}, xaxis=x, yaxis=y, margin={"l": 56, "r": 12, "t": 8, "b": 76})

    def _depth_m(self, time_ms: Any) -> Any:
        return self.result.wave_speed_m_s * time_ms / 2e3

    def _before_gain(self) -> list[Figure]:
        """Each of the `curves` with no gain, and the power of the gain that multiplies each of its points."""
        exponent = numbers(np.log10(self.display._replace(gain=10).amplification(self.time_ms)))
        noise, trace = self.curves(self.display._replace(gain=1))
        return [{"y": noise, "exponent": exponent + exponent[::-1]}, {"y": trace, "exponent": exponent}]

    def _marks(self) -> Iterator[Figure]:
        def mark(name: str, at_m: float, colour: str, dash: str) -> Figure:
            return line(numbers([at_m, at_m], "length"), _FULL_HEIGHT, name, colour, 1.2, dash, hoverinfo="skip")

        for repeat in self.result.repeats:
            if repeat.depth_m < self.depth_m[-1]:
                yield mark("Repeat of an echo", repeat.depth_m, plots.MUTED, "dash")
        if self.result.design_length_m:
            yield mark("Design length", self.result.design_length_m, plots.ACCENT, "dot")
        if self.result.clear_to_m:
            yield mark("Depth required", self.result.clear_to_m, plots.GOOD, "dashdot")
        for echo in self.result.overruled:
            yield mark("Overruled by you", self._depth_m(echo.time_ms), plots.DOUBT, "dot")

    def _flags(self) -> Iterator[Figure]:
        """One that is close to the last stands higher."""
        last, raised = -np.inf, False
        for pick in self.picks:
            raised, last = pick.depth_m - last < _CROWDED * np.ptp(self.depth_m) and not raised, pick.depth_m
            flag = _flag(pick, 26 if raised else 0)
            yield flag | {"fillcolor": plots.ALARM} if pick.kind == "toe" and self.result.short else flag


def _flag(pick: Picked, lift: int) -> dict[str, Any]:
    """A label on a stem, drawn in pixels about its depth, so that dragging moves it whole."""
    look, low, high = look_of(pick), 3 + lift, 26 + lift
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
    style = {
        "fillcolor": look.colour,
        "line": {"width": 0},
        "label": words | {"font": {"color": "white", "size": 12}},
    }
    return {"type": "path", "path": outline, **place, **style}
