"""A defect's resistance and its next step, as the report and the app give them."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from castwell.core.display import number, say, span
from castwell.core.names import capitalised
from castwell.core.pile import Pile
from castwell.core.pile.sections import Circle
from castwell.report.blocks import Table
from castwell.structure import messages
from castwell.structure.interaction import MOST_UTILISATION
from castwell.structure.resistance import bar_azimuth_rad
from castwell.structure.result import AgainstDesign, FollowUp, Resistance
from castwell.structure.section import Array, DesignSection, bare_bars, edge_m, half_sides_m, shapes_of, to_edge_m

AN_AID = "These figures are an aid to the engineer. They change no verdict, and do not replace the designer's check."
_MEANINGS = {each.code for each in (messages.KEEPS, messages.KEEPS_AXIAL, messages.CARRIES, messages.SOFT_BASE)}
_WARNINGS = {each.code for each in (messages.MAY_NOT_CARRY, messages.DOES_NOT_CARRY, messages.DESIGN_DOES_NOT_CARRY)}
_SKETCH_CELLS = 90


def title(each: FollowUp) -> str:
    """Such as "Neck at 9.2 to 10.1 m (thermal)"."""
    depths = ""
    if each.top_m is not None and each.bottom_m is not None:
        short = each.bottom_m - each.top_m < 0.05
        depths = f" at {say(each.top_m, 'length') if short else span(each.top_m, each.bottom_m, 'length')}"
    return f"{capitalised(each.kind)}{depths} ({each.source})"


def in_brief(follow_ups: Iterable[FollowUp]) -> Iterator[str]:
    """What each means for the section, and its next step. A second test's view counts if it sizes the defect."""
    for each in follow_ups:
        if each.resistance or not _is_second_view(each):
            meaning = [remark for remark in each.remarks if remark.code in _MEANINGS | _WARNINGS]
            yield " ".join([f"{title(each)}.", *(message.text for message in (*meaning, *each.steps))])


def table(found: Resistance) -> Table:
    def row(name: str, figure: AgainstDesign, kind: str, scale: float = 1.0) -> tuple[str, ...]:
        decimals = 0 if kind == "percent" else None
        design, built, least, most = (scale * each for each in (figure.design, figure.as_built, *figure.interval))
        designed, as_built, low, high = (say(each, kind, decimals) for each in (design, built, least, most))
        return name, designed, as_built, low if low == high else span(least, most, kind, decimals)

    def rows() -> Iterator[tuple[str, ...]]:
        yield row("Compression", found.compression_kn, "force")
        if found.bar_count:
            yield row("Tension", found.tension_kn, "force")
        under = f"under {say(found.bending_at_kn, 'force')}" if found.bending_at_kn else "with no axial force"
        if found.bending_knm.design:
            yield row(f"Bending in the weakest direction, {under}", found.bending_knm, "moment")
        if found.bending_along_knm and found.bending_along_knm.design:
            yield row(f"Bending in the plane of the width, {under}", found.bending_along_knm, "moment")
        if used := found.utilisation:
            cells = row("Load over resistance", used, "percent", 100)
            yield tuple(cell.replace(number(100 * MOST_UTILISATION, "percent", 0), "over 999") for cell in cells)
        if found.cover:
            yield row("Least cover", found.cover.least_m, "small")
            yield row("Bare bars", found.cover.bare_bars, "count")

    return Table([*rows()], (f"At {say(found.depth_m, 'length')}", "As designed", "As built", "90 % interval"))


def basis(found: Resistance, pile: Pile) -> str:
    """All that a checker needs to work it out again."""
    given, bars = pile.structure, "no bars"
    if found.bar_count:
        size = say(found.bar_diameter_m, "small", None if pile.units == "si" else 3)
        bars = f"{found.bar_count} bars of {size}, of {say(given.steel_mpa, 'stress', 0)} / {given.steel_factor:g}"
    strength = f"{given.long_term_factor:g} × {say(found.concrete_mpa, 'stress', 0)} / {given.concrete_factor:g}"
    said = [f"Concrete of {strength}, with {bars}."]
    if given.resistance_factor < 1:
        said.append(f"The resistance is multiplied by {given.resistance_factor:g}.")
    if found.loads:
        load = found.loads[0]
        case = f" ({load.case})" if load.case else ""
        said.append(f"The governing load is {say(load.axial_kn, 'force')} with {say(load.moment_knm, 'moment')}{case}.")
    return " ".join(said)


class Sketch(NamedTuple):
    """A section seen from above, in metres. Places are complex, to the right and up the page.

    Attributes
    ----------
    axes
        What runs to the right, and what runs up.
    lost
        As (up, right), the share of the strength that is lost; NaN outside the section.
    """

    axes: tuple[str, str]
    outline_m: Array
    right_m: Array
    up_m: Array
    lost: Array
    covered_m: Array
    bare_m: Array
    core_m: Array


def is_drawn(each: FollowUp) -> bool:
    """Whether there is a resistance or a core to show. A second view of a defect gets no second figure."""
    return bool(each.resistance or (each.core and each.core.worth_naming)) and not _is_second_view(each)


def _is_second_view(each: FollowUp) -> bool:
    return each.steps[0].code == messages.SAME_DEFECT.code


def sketch(each: FollowUp, pile: Pile) -> Sketch | None:
    if each.loss is None or not is_drawn(each):
        return None
    section = DesignSection.of(pile, each.resistance.depth_m if each.resistance else each.top_m or 0.0)
    outline, left = section.outline, shapes_of(section.outline, each.loss, each.loss.share)[0]
    a, b = half_sides_m(outline)
    is_round = isinstance(outline, Circle)

    def on_page(place: Array) -> Array:
        """North is up, and so a bearing runs clockwise. Doing it twice gives the place again."""
        return 1j * np.conj(place) if is_round else place

    right, up = (np.linspace(-half, half, round(_SKETCH_CELLS * half / np.sqrt(a * b))) for half in (a, b))
    grid = on_page(right + 1j * up[:, None])
    bars = section.bars_m(bar_azimuth_rad(section, each.loss)) if each.resistance else np.zeros(0, complex)
    bare = bare_bars(section, bars, left) & (each.loss.form != "weak")
    axes = ("East", "North") if is_round else ("Along the width", "Across the thickness")
    return Sketch(
        axes=("", "") if each.loss.form == "unknown" else axes,
        outline_m=edge_m(outline),
        right_m=right,
        up_m=up,
        lost=np.where(to_edge_m(outline, grid) > -0.03 * b, 1 - left(grid), np.nan),
        covered_m=on_page(bars[~bare]),
        bare_m=on_page(bars[bare]),
        core_m=on_page(
            np.array([complex(*each.core.place_m)] if each.core and each.core.worth_naming else [], complex)
        ),
    )
