"""The figures of a thermal test."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from castwell.app.figures import plots
from castwell.app.figures.plots import Figure, axis, box, chart, heading, hover, line, numbers, once_each, plain, titled
from castwell.core.display import label
from castwell.report.levels import levels_of
from castwell.thermal.cage import Cage
from castwell.thermal.checking import Analysis
from castwell.thermal.model.features import median
from castwell.thermal.report import shapes
from castwell.thermal.result import Defect

_MAGMA = ("#000004", "#3b0f70", "#8c2981", "#de4968", "#fe9f6d", "#fcfdbf")
_COLOURS = {"defect": plots.ALARM, "suspect": plots.DOUBT, "dismissed": plots.MUTED}
_MOST_DEPTHS, _MOST_RINGS, _RAYS, _HOOPS = 400, 120, 49, 14
_FACE = 0.47  # of the sheet's width
_WIDTH_TO_LENGTH = 0.3  # a true pile is too slender to see into


class Figures:
    def __init__(self, analysis: Analysis) -> None:
        assert analysis.history is not None
        self.analysis, self.history = analysis, analysis.history
        thinned = slice(None, None, -(-len(self.history.depth_m) // _MOST_DEPTHS))
        self.depth_m, self.read_c = self.history.depth_m[thinned], self.history.hourly_c[:, thinned]
        self.ring, self.turns, self.sheet, self.across = _unrolled(analysis.cage)
        low, high = np.nanmin(self.read_c), np.nanmax(self.read_c)
        self.range = numbers([low - 0.03 * (high - low) - 0.1, high + 0.03 * (high - low) + 0.1], "temperature")

    def moves(self) -> Figure:
        """What the browser needs to draw `profiles` at another hour. It is read by hour, wire and depth."""
        read = numbers(self.read_c.transpose(2, 0, 1), "temperature", 2)
        return {"hours": numbers(self.history.hours), "ring": self.ring.tolist(), "read": read}

    def profiles(self, index: int) -> Figure:
        """Each wire against depth on one scale for all hours, beside the unrolled cage on that hour's own."""
        now, depth, result = self.read_c[..., index], numbers(self.depth_m, "length"), self.analysis.result
        where, tip = hover("y", "length"), {}
        if (head_m := self.analysis.pile.head_elevation_m) is not None:
            where += f", elevation {hover('customdata', 'length')}"
            tip = {"customdata": numbers(head_m - self.depth_m, "length")}
        tip["hovertemplate"] = f"%{{fullData.name}}<br><b>{hover('x', 'temperature')}</b> at {where}<extra></extra>"
        traces = [
            line(each, depth, f"Wire {wire}", **tip) | {"line": plots.pen(number)}
            for number, (wire, each) in enumerate(zip(self.history.wires, numbers(now, "temperature"), strict=True))
        ]
        bar = {"thickness": 10, "outlinewidth": 0, "xpad": 6, "title": {"text": label("temperature")}}
        sheet = {
            "type": "heatmap",
            "xaxis": "x2",
            "x": self.turns.tolist(),
            "y": depth,
            "z": numbers(now[self.ring].T, "temperature"),
            "zsmooth": "best",
        }
        sheet |= {
            "colorscale": [[n / 5, colour] for n, colour in enumerate(_MAGMA)],
            "colorbar": bar,
            "hoverongaps": False,
        }
        traces.append(
            sheet | {"hovertemplate": f"<b>{hover('z', 'temperature')}</b> at {hover('y', 'length')}<extra></extra>"}
        )
        unseen = (part for part in result.unseen if not part.in_part)
        traces += once_each(
            box(self.range, numbers([part.top_m, part.bottom_m], "length"), "Not seen", "rgba(0,0,0,0)", "/")
            for part in unseen
        )
        notes, bands = [heading("Each wire", 0), heading(self.sheet, 0.62)], []
        for name, defect, colour in self._defects():
            top, bottom = numbers([defect.top_m, defect.bottom_m], "length")
            band = {"type": "rect", "xref": "x domain", "x0": 0, "x1": 1, "y0": top, "y1": bottom, "layer": "below"}
            bands.append(band | {"fillcolor": colour, "opacity": 0.13, "line": {"width": 0}})
            place = {"xref": "x domain", "x": 0.01, "xanchor": "left", "y": (top + bottom) / 2, "showarrow": False}
            notes.append(place | {"text": f"<b>{name}</b>", "font": {"color": colour}, "bgcolor": "#ffffffc0"})
        for level in levels_of(self.analysis.pile):
            at, pen = numbers(level.depth_m, "length"), {"color": level.colour, "width": 1, "dash": "dash"}
            bands.append({"type": "line", "xref": "x domain", "x0": 0, "x1": 1, "y0": at, "y1": at, "line": pen})
            place = {"xref": "x domain", "x": 0, "xanchor": "left", "y": at, "yanchor": "top", "showarrow": False}
            notes.append(place | {"text": plain(level.name), "font": {"color": level.colour, "size": 10}})
        if self.analysis.cage.layout == "panel":  # the gap between the two faces
            gap = {"type": "rect", "xref": "x2", "yref": "paper", "x0": _FACE, "x1": 1 - _FACE, "y0": 0, "y1": 1}
            bands.append(gap | {"fillcolor": "white", "line": {"width": 0}})
        return chart(
            traces,
            xaxis=axis(titled("Temperature", "temperature"), domain=[0, 0.58], range=self.range),
            xaxis2=axis(domain=[0.62, 1], fixedrange=True, showgrid=False) | self.across,
            yaxis=axis(
                titled("Depth below the head", "length"), range=numbers([self.analysis.pile.length_m, 0], "length")
            ),
            shapes=bands,
            annotations=notes,
        )

    def through_time(self) -> Figure:
        hours, fit = numbers(self.history.hours), self.analysis.fit
        every = self.read_c[self.analysis.cage.ring].reshape(-1, len(hours))
        said = {"hovertemplate": hover("y", "temperature")}
        coolest, warmest = (numbers(extreme.reduce(every), "temperature") for extreme in (np.fmin, np.fmax))
        traces = [
            line(hours, coolest, "Coolest sensor", "#c9d6e6", 0.5, showlegend=False, **said),
            line(
                hours,
                warmest,
                "Warmest sensor",
                "#c9d6e6",
                0.5,
                showlegend=False,
                fill="tonexty",
                fillcolor="#dfe8f3",
                **said,
            ),
            line(hours, numbers(median(every, 0), "temperature"), "Median sensor", **said),
        ]
        if fit is not None:
            fitted = np.arange(int(max(self.history.hours[-1], self.analysis.result.look_again_h or 0)) + 1)
            core = numbers(fit.core_c[fitted], "temperature")
            traces.append(line(fitted.tolist(), core, "Core, by the fitted model", plots.ACCENT, 1.6, "dash", **said))
        x = axis("Hours after the end of the pour", unifiedhovertitle={"text": "%{x} h"})
        y = axis(label("temperature"))
        return chart(
            traces, xaxis=x, yaxis=y, hovermode="x unified", annotations=[heading("All sensors through time", 0)]
        )

    def pile(self) -> Figure:
        """The pile as built, the cage where it was found, and each defect as the simplest shape that fits it."""
        analysis = self.analysis
        pile, cage, built = analysis.pile, analysis.cage, analysis.result.as_built
        ends = [
            depth + side for each in pile.segments for depth in (each.top_m, each.bottom_m) for side in (-0.02, 0.02)
        ]
        fitted = built.depth_m[:: 1 + len(built.depth_m) // _MOST_RINGS] if built else ()
        depth = np.unique(np.clip([0, pile.length_m, *ends, *fitted], 0, pile.length_m))
        wall = shapes.outline_m(analysis, depth, _RAYS)
        traces = [_skin(wall, depth, "#aab2be", 0.3) | {"name": "Pile", "hoverinfo": "skip"}]
        if cage.layout != "axis":
            levels = np.linspace(0.02, 0.98, _HOOPS) * (cage.length_m or pile.length_m)
            if cage.places_m is None:
                hoop = cage.reach_m(pile, levels)[:, None] * np.exp(1j * np.linspace(0, 2 * np.pi, _RAYS))
            else:
                hoop = cage.places_m[np.argsort(cage.azimuth_rad)[[*range(len(cage.places_m)), 0]]][None]
            hoops = np.pad(
                hoop + shapes.cage_offset_m(analysis.result, levels)[:, None], ((0, 0), (0, 1)), constant_values=np.nan
            )
            traces.append(_wire(hoops.ravel(), levels.repeat(hoops.shape[1]), plots.MUTED, 1.5) | {"hoverinfo": "skip"})
        paths = shapes.wires_m(analysis, self.depth_m)
        paths[cage.ring[:, None] & (self.depth_m > (cage.length_m or np.inf))] = np.nan
        for number, (wire, places) in enumerate(zip(self.history.wires, paths, strict=True)):
            said = {
                "name": plain(f"Wire {wire}"),
                "hovertemplate": f"%{{fullData.name}} at {hover('z', 'length')}<extra></extra>",
            }
            traces.append(_wire(places, self.depth_m, plots.pen(number)["color"], 4) | said)
        labels, reach = [], 1.1 * numbers(np.abs(wall).max(), "length")
        for name, defect, colour in self._defects():
            traces.append(
                self._flaw(defect, colour) | {"name": name, "hovertemplate": "%{fullData.name}<extra></extra>"}
            )
            middle = numbers((defect.top_m + defect.bottom_m) / 2, "length")
            labels.append(
                {
                    "x": 0,
                    "y": 0,
                    "z": middle,
                    "text": f"<b>{name.split(':')[0]}</b>",
                    "ax": 62,
                    "ay": 0,
                    "font": {"color": colour},
                    "arrowcolor": colour,
                    "arrowwidth": 1,
                    "arrowhead": 0,
                    "standoff": 30,
                }
            )
        towards = "+ end" if cage.layout == "panel" else "N"
        labels.append({"x": 0, "y": reach, "z": 0, "text": f"<b>{towards}</b>", "showarrow": False, "yshift": 10})
        across = {"visible": False, "range": [-reach, reach], "showspikes": False}
        down = {
            "title": {"text": ""},
            "tickangle": 0,
            "ticksuffix": f" {label('length')}",
            "range": numbers([pile.length_m, 0], "length"),
        }
        scene: dict[str, Any] = {
            "xaxis": across,
            "yaxis": across,
            "zaxis": down | {"showspikes": False, "showgrid": False, "zeroline": False},
        }
        scene |= {
            "aspectmode": "manual",
            "aspectratio": {"x": 1.75 * _WIDTH_TO_LENGTH, "y": 1.75 * _WIDTH_TO_LENGTH, "z": 1.75},
        }
        scene |= {"camera": {"eye": {"x": 1.15, "y": -2.2, "z": 0.45}}, "dragmode": "turntable", "annotations": labels}
        note = heading("Drag to turn. Not to scale.", 0, 0) | {
            "text": "Drag to turn. The width is exaggerated.",
            "font": {"size": 11, "color": plots.MUTED},
        }
        config = {"modeBarButtons": [["resetCameraLastSave3d", "toImage"]], "scrollZoom": False}
        margin = {"l": 0, "r": 0, "t": 28, "b": 0}
        return chart(
            traces,
            config,
            scene=scene,
            showlegend=False,
            margin=margin,
            annotations=[heading("The pile as built" if built else "Cage and defects", 0), note],
        )

    def _defects(self) -> Iterator[tuple[str, Defect, str]]:
        return ((name, defect, _COLOURS[sort]) for name, defect, sort in shapes.marked(self.analysis.result))

    def _flaw(self, defect: Defect, colour: str) -> Figure:
        inner, outer = shapes.defect_m(self.analysis, defect, 6 * _RAYS)
        rings = np.where(np.abs(outer - inner) > 1e-4, [inner, outer, outer, inner, inner], np.nan)
        depth = np.array([defect.top_m, defect.top_m, defect.bottom_m, defect.bottom_m, defect.top_m])
        return _skin(rings, depth, colour, 0.55 if defect.kind == "weak_concrete" else 1)


def _unrolled(cage: Cage) -> tuple[Any, Any, str, Figure]:
    """The wires of the sheet's columns, their places across it, its title, and its axis."""
    if cage.places_m is not None:
        wires, places = [], []
        for start, (_, own) in zip((0, 1 - _FACE), shapes.faces(cage), strict=True):
            wires += [*own[:1], *own, *own[-1:]]
            along = 0.5 + cage.places_m[own].real / cage.half_width_m / 2
            places += list(start + _FACE * np.r_[0, along, 1]) if len(own) else []
        ticks = {"tickvals": [_FACE / 2, 1 - _FACE / 2], "ticktext": [name for name, _ in shapes.faces(cage)]}
        return np.array(wires), np.array(places), "The two faces", ticks | {"range": [0, 1]}
    if cage.layout == "axis":
        return np.zeros(2, int), np.array([0, 1]), "The axis", {"range": [0, 1], "showticklabels": False}
    ring = np.flatnonzero(cage.ring)
    turns = np.degrees(cage.azimuth_rad[ring]) % 360
    order = np.argsort(turns)[[-1, *range(len(ring)), 0]]  # once more at each side, since the cage is round
    compass = {"tickvals": [0, 90, 180, 270, 360], "ticktext": list("NESWN"), "range": [0, 360]}
    across = compass | {"title": {"text": "Round the cage"}}
    return ring[order], turns[order] + np.r_[-360, np.zeros(len(ring)), 360], "The cage, unrolled", across


def _space(places: Any, depth_m: Any) -> dict[str, Any]:
    """Places are north + i·east."""
    return {
        name: numbers(each, "length") for name, each in zip("xyz", (places.imag, places.real, depth_m), strict=True)
    }


def _wire(places: Any, depth_m: Any, colour: str, width: float) -> Figure:
    return {"type": "scatter3d", "mode": "lines", "line": {"color": colour, "width": width}} | _space(places, depth_m)


def _skin(rings: Any, depth_m: Any, colour: str, opacity: float) -> Figure:
    """Triangles between each ring and the next, wherever both have a place."""
    corner = np.arange(rings.size).reshape(rings.shape)
    a, b, c, d = (each.ravel() for each in (corner[:-1, :-1], corner[:-1, 1:], corner[1:, 1:], corner[1:, :-1]))
    faces = np.c_[[a, b, c], [a, c, d]]
    faces = faces[:, np.isfinite(rings.ravel()[faces]).all(0)]
    look = {"type": "mesh3d", "color": colour, "opacity": opacity, "flatshading": True, "lighting": {"ambient": 0.75}}
    return (
        look
        | _space(np.nan_to_num(rings).ravel(), depth_m.repeat(rings.shape[1]))
        | dict(zip("ijk", faces.tolist(), strict=True))
    )
