"""The shapes that the report and the app draw: the pile as built, its cage, and each defect.

Places are north + i·east of the middle of the concrete, or in a panel, along its width + i·across its thickness.
"""

from collections.abc import Iterator

import numpy as np

from castwell.thermal.cage import Array, Cage
from castwell.thermal.checking import Analysis
from castwell.thermal.physics.flaws import Box, Flaw, Rim, Shape, Wedge, edge_along_m, inclusion_taking
from castwell.thermal.result import KIND_NAMES, Defect, ThermalResult

_THINNEST_BITE_M = 0.1  # of a panel's face, as drawn


def resimulated(analysis: Analysis, time_h: float | None) -> Array | None:
    """The temperatures of the pile as built at this time, as (wire, depth) like the readings."""
    if analysis.resimulated_c is None or analysis.history is None:
        return None
    then = analysis.resimulated_c[..., np.abs(analysis.history.hours - (time_h or 0)).argmin()]
    return None if np.isnan(then).all() else then


def marked(result: ThermalResult) -> Iterator[tuple[str, Defect, str]]:
    """Each indication with its label, and whether it is a "defect", a "suspect" or "dismissed"."""
    yield from ((f"{n}: {KIND_NAMES[each.kind]}", each, "defect") for n, each in enumerate(result.defects, 1))
    yield from ((f"?: {KIND_NAMES[each.kind]}", each, "suspect") for each in result.suspects)
    yield from ((f"dismissed: {KIND_NAMES[each.kind]}", each, "dismissed") for each in result.dismissed)


def faces(cage: Cage) -> list[tuple[str, Array]]:
    """A panel's two faces, each with its wires in order along the width. A wire on an end belongs to both."""
    assert cage.places_m is not None
    order = np.argsort(cage.places_m.real)
    return [(name, order[sign * cage.direction[order].imag >= 0]) for name, sign in (("Face +", 1), ("Face −", -1))]


def cage_offset_m(result: ThermalResult, depth_m: Array) -> Array:
    profile = result.as_built or result.cage
    if profile is None:
        return np.zeros(len(depth_m), complex)
    offset = np.array(profile.offset_m, float) * np.exp(1j * np.radians(np.array(profile.offset_azimuth_deg, float)))
    return np.interp(depth_m, profile.depth_m, np.nan_to_num(offset))


def wires_m(analysis: Analysis, depth_m: Array) -> Array:
    """Where each wire lies, as (wire, depth)."""
    return analysis.cage.paths_m(analysis.pile, depth_m) + cage_offset_m(analysis.result, depth_m)


def edge_m(analysis: Analysis, rays: Array, depth_m: Array) -> Array:
    """How far the design's edge lies along each ray from the middle, as (ray, depth)."""
    return edge_along_m(rays[:, None], analysis.cage.edge_m(analysis.pile, depth_m), analysis.cage.half_width_m)


def outline_m(analysis: Analysis, depth_m: Array, count: int = 49, as_built: bool = True) -> Array:
    """A closed ring of about ``count`` places on the wall at each depth, as (depth, place).

    Between wires, the wall is interpolated. Without a fit, it is the design's.
    """
    cage, built = analysis.cage, analysis.result.as_built if as_built else None
    half = np.interp(depth_m, built.depth_m, built.radius_m) if built else cage.edge_m(analysis.pile, depth_m)
    labels = analysis.history.wires if analysis.history else ()
    walls = {}
    if built:
        walls = {labels.index(wire): np.interp(depth_m, built.depth_m, wall) for wire, wall in built.wall_m.items()}
    middle = cage_offset_m(analysis.result, depth_m)[:, None]

    def between(wires: Array, at: Array, wanted: Array, period: float | None = None) -> Array | None:
        if len(known := [wire for wire in wires if wire in walls]) < 2:
            return None
        return np.array(
            [np.interp(wanted, at[known], row, period=period) for row in np.transpose([walls[n] for n in known])]
        )

    if cage.places_m is None:
        rays = np.linspace(0, 2 * np.pi, count)
        wall = between(np.flatnonzero(~cage.central), cage.azimuth_rad, rays, 2 * np.pi)
        return half[:, None] * np.exp(1j * rays) if wall is None else middle + wall * np.exp(1j * rays)
    along, sides = np.linspace(-1, 1, count // 2) * cage.half_width_m, []
    for sign, (_, wires) in zip((1, -1), faces(cage), strict=True):
        wall = between(wires[cage.direction[wires].imag != 0], cage.places_m.real, along)
        sides.append((along + 1j * (sign * half[:, None] if wall is None else middle.imag + sign * wall))[:, ::sign])
    return np.hstack([*sides, sides[0][:, :1]])


def defect_m(analysis: Analysis, defect: Defect, count: int) -> tuple[Array, Array]:
    """Where ``count`` rays enter and leave a defect, drawn as the simplest shape with its loss and centroid."""
    middle, rays = np.array([(defect.top_m + defect.bottom_m) / 2]), np.linspace(0, 2 * np.pi, count)
    flaw = _as_flaw(analysis, defect, middle)
    inner, outer = np.minimum(flaw.stretches(middle)(rays[:, None]), edge_m(analysis, rays, middle))[..., 0]
    return inner * np.exp(1j * rays), outer * np.exp(1j * rays)


def _as_flaw(analysis: Analysis, defect: Defect, middle_m: Array) -> Flaw:
    radius, half_width = float(analysis.cage.edge_m(analysis.pile, middle_m)[0]), analysis.cage.half_width_m
    azimuth = np.radians(defect.azimuth_deg or 0)

    def shaped(shape: Shape, turn: float = azimuth) -> Flaw:
        return Flaw(defect.kind, defect.top_m, defect.bottom_m, shape, turn, cement_lost=defect.loss)

    if defect.kind == "weak_concrete" or defect.loss > 0.9 or (half_width and defect.kind == "soft_toe"):
        return shaped(Wedge())
    if half_width and defect.kind == "neck":
        (along, across), area = defect.place_m or (0, 0), 4 * radius * half_width * defect.loss
        bite = max(area / (2 * half_width), _THINNEST_BITE_M)
        ends = along + np.array([-0.5, 0.5]) * area / bite
        return shaped(Box(*(ends + 1j * np.sort(np.copysign([radius - bite, radius], across)))), 0)
    if defect.kind != "inclusion":
        bite = radius * (1 - np.sqrt(1 - defect.loss))
        push = defect.distance_m * defect.loss / (1 - defect.loss)  # the centroids of what is lost and left balance
        return shaped(Rim(radius, bite, min(push / bite, 1)))

    # The wall trims a pocket, so that its centre lies further out than the centroid of what it takes.
    wall = float(edge_m(analysis, np.array([azimuth]), middle_m)[0, 0])
    centres = np.linspace(min(defect.distance_m, wall), wall, 8) * np.exp(1j * azimuth)
    tries = [inclusion_taking(defect.loss, at, defect.top_m, defect.bottom_m, radius, half_width) for at in centres]
    return min(tries, key=lambda flaw: abs(abs(flaw.measure(radius, half_width).centroid_m) - defect.distance_m))
