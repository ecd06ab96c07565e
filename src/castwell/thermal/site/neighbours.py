"""Slender piles read with their neighbours.

One wire can't see which side of a pile is cool, so a neck and a layer of conductive ground look much alike. Ground
cools every pile at the same level. But augered piles also neck together in a soft layer, so a cool spot that they
share is taken for ground only if their fits or the boring log support that.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, cast

import numpy as np

from castwell.core.pile import PileFile
from castwell.core.reasons import Message
from castwell.report.method import Checked
from castwell.thermal import messages
from castwell.thermal.config import Thermal
from castwell.thermal.processing.known import strata_of
from castwell.thermal.result import Defect, ThermalResult

WIDEST_M = 0.9  # the usual limit of augered piles; a wider one is compared only if its one wire is on the axis
FARTHEST_M, NEAREST, FEWEST = 20.0, 12, 2  # a thin layer can't be traced further; and counts of neighbours
# These were tried on the sites of benchmarks/thermal_augered_sites.py, with other seeds than the one that is reported.
AS_DEEP = 0.6  # a neighbour shares a dip if its own is at least this share of it
NO_DEEPER = 0.9  # a defect among sound neighbours stands unless their dips are at least this share of its own
FAINTEST_DIP = 0.025  # of the temperature in °C: several times what sensors' offsets and an uneven bore give
MOST_FROM_GROUND = 0.4  # no layer of ground is read as a larger loss than this
MOST_FROM_LOG = 0.1  # the upper end of a loss's interval; more is serious enough to be looked into
MORE_CONDUCTIVE = 1.15  # than the ground beside it: the least step between the usual soils that can cool a pile
_LEVEL_M, _FLANK_M = 0.5, 2.0  # how far a layer's level may differ between piles; and the length held against a dip

Levels = tuple[float, float]


class _Slender(NamedTuple):
    """One pile, whose head as tested is at ``head_m`` on the site's scale of elevation."""

    file: PileFile
    result: ThermalResult
    head_m: float

    @property
    def losses(self) -> list[Defect]:
        """Its defects and suspects that ground could have made."""
        return [*filter(_could_be_ground, self.result.defects + self.result.suspects)]

    def levels(self, top_m: float, bottom_m: float) -> Levels:
        """Depths as elevations, or elevations as depths."""
        return self.head_m - top_m, self.head_m - bottom_m

    def dip(self, levels: Levels) -> float:
        """How much cooler it is there than on its warmer side, as a share. NaN if it was not read there."""
        assert self.result.effective_radius is not None
        practice, (top, bottom) = self.result.effective_radius, self.levels(*levels)
        depth, warmth = np.array([practice.depth_m, practice.radius_m], float)
        warmth /= self.file.pile.profile(depth + self.result.head_m).radius_m
        beyond = np.where(np.isnan(warmth), np.inf, np.maximum(top - depth, depth - bottom) - _LEVEL_M)
        flanks = [warmth[side & (beyond > 0) & (beyond < _FLANK_M)] for side in (depth < top, depth > bottom)]
        if beyond.min() > -_LEVEL_M / 2 or not any(map(len, flanks)):
            return np.nan
        return float(1 - warmth[beyond <= 0].min() / max(np.median(side) for side in flanks if len(side)))

    def near(self, indications: Sequence[Defect], levels: Levels) -> list[Defect]:
        top, bottom = self.levels(*levels)
        return [each for each in indications if each.top_m < bottom + _LEVEL_M and each.bottom_m > top - _LEVEL_M]

    def named(self, levels: Levels) -> bool:
        """Whether its own check, before any dismissal, had a defect or a suspect there."""
        return bool(self.near((*self.result.defects, *self.result.suspects, *self.result.dismissed), levels))

    def logged(self, levels: Levels) -> bool:
        """Whether the boring log has more conductive ground there than beside it, or the engineer marked a change."""
        thermal, (top, bottom) = self.file.section("thermal", Thermal), self.levels(*levels)
        if any(top - _LEVEL_M < each.depth_m < bottom + _LEVEL_M for each in thermal.ground_changes):
            return True
        strata = strata_of(thermal.pile_as_tested(self.file.pile))
        conductivity = np.array([None, *(each.conductivity_w_mk for each in strata)], float)
        inside, beside = (
            conductivity[np.searchsorted([each.top_m for each in strata], depths)]
            for depths in (np.linspace(top, bottom, 9), [top - _FLANK_M / 2, bottom + _FLANK_M / 2])
        )
        return bool((inside[:, None] > MORE_CONDUCTIVE * beside).any())

    def dismissed(self, levels: Levels) -> bool:
        top, bottom = self.levels(*levels)
        dismissals = self.file.section("thermal", Thermal).dismissals
        return any(each.top_m < bottom and each.bottom_m > top for each in dismissals)


def compared(checked: Sequence[Checked]) -> Iterator[tuple[int, "Comparison"]]:
    """Each slender pile that has neighbours, by its place in ``checked``.

    Neighbours are in the same zone, and near by if they have positions. A pile with neither has none. Unless all have
    a head elevation, the heads are taken to be level.
    """
    places = [number for number, each in enumerate(checked) if _is_compared(each)]
    piles = [checked[number].pile.pile for number in places]
    levelled = all(pile.head_elevation_m is not None for pile in piles)
    slender = [
        _Slender(file, cast(ThermalResult, result), (file.pile.head_elevation_m or 0) * levelled - result.head_m)
        for file, result, _ in map(checked.__getitem__, places)
    ]
    zones = np.array([(pile.zone or "").strip().casefold() for pile in piles])
    plan = np.array([complex(*(pile.position_m or (np.nan, np.nan))) for pile in piles])
    for own, number in enumerate(places):
        apart = np.abs(plan - plan[own])
        near = np.flatnonzero((zones == zones[own]) & np.where(np.isnan(apart), bool(zones[own]), apart <= FARTHEST_M))
        near = near[near != own]
        near = near[np.lexsort((np.abs(near - own), apart[near]))][:NEAREST]
        if len(near) >= FEWEST:
            yield number, Comparison(slender[own], [slender[other] for other in near])


def _is_compared(checked: Checked) -> bool:
    pile, result = checked.pile.pile, checked.result
    if not (isinstance(result, ThermalResult) and result.as_built and result.effective_radius):
        return False
    return (pile.diameter_m <= WIDEST_M or not result.as_built.wall_m) and bool(pile.position_m or pile.zone)


class Comparison(NamedTuple):
    """A pile and its neighbours."""

    pile: _Slender
    others: Sequence[_Slender]

    def result(self) -> ThermalResult:
        """The pile's result, with each cool spot judged again."""
        result = self.pile.result
        for indication in self.pile.losses:
            result = self._judged_again(result, indication)
        return result.adding(*self._lone_spots(), *self._losses_of_the_others())

    def _sharing(self, levels: Levels) -> tuple[list[_Slender], int]:
        """The neighbours that are as cool there as this pile, and how many were read there."""
        dips = np.array([other.dip(levels) for other in self.others])
        as_cool = dips >= np.maximum(AS_DEEP * self.pile.dip(levels), FAINTEST_DIP)
        return [self.others[each] for each in np.flatnonzero(as_cool).tolist()], int(np.isfinite(dips).sum())

    def _judged_again(self, result: ThermalResult, indication: Defect) -> ThermalResult:
        levels = self.pile.levels(indication.top_m, indication.bottom_m)
        sharing, read = self._sharing(levels)
        if not _most(len(sharing), read):
            return result
        facts = {"piles": len(sharing), "neighbours": read, **indication.values}
        if indication.loss_interval[0] > MOST_FROM_GROUND:
            return result.adding(messages.SHARED_DEFECT(**facts))
        named = sum(other.named(levels) for other in sharing)
        theirs = np.median([other.dip(levels) for other in sharing])
        if (
            _most(len(sharing) - named, len(sharing))
            and indication in result.defects
            and theirs < NO_DEEPER * self.pile.dip(levels)
        ):
            return result
        by_fits = not _several(1 + named, 1 + len(sharing))
        by_log = _log_may_explain(indication) and self.pile.logged(levels)
        ground = (by_fits or by_log) and not _any_defect([self.pile, *sharing], levels)
        wording = messages.SHARED_LOSS if not ground else messages.LOGGED_GROUND if by_log else messages.SHARED_GROUND
        suspects = [each for each in result.suspects if each != indication] + ([] if ground else [indication])
        said = [each for each in result.messages if not _is_about(each, indication)]
        return result.adding(
            messages=(*said, wording(defect=indication, **facts)),
            defects=tuple(each for each in result.defects if each != indication),
            suspects=tuple(sorted(suspects, key=lambda each: each.top_m)),
        )

    def _lone_spots(self) -> Iterator[Message]:
        """Cool spots that the pile's own fit put down to ground, which no neighbour stands in."""
        for said in self.pile.result.messages:
            if said.code == messages.EXPLAINED.code and said.values["by"] == "ground":
                levels = self.pile.levels(*said.values["depths_m"])
                sharing, read = self._sharing(levels)
                plain = self.pile.dip(levels) * AS_DEEP > FAINTEST_DIP and read > FEWEST and not sharing
                if plain and not self.pile.logged(levels) and not self.pile.dismissed(levels):
                    yield messages.NOT_SHARED(depths_m=said.values["depths_m"], neighbours=read)

    def _losses_of_the_others(self) -> Iterator[Message]:
        """Levels at which several neighbours show a loss, and where this pile is as cool without one."""
        done: list[Levels] = []
        for levels in (other.levels(each.top_m, each.bottom_m) for other in self.others for each in other.losses):
            if any(levels[0] + _LEVEL_M > low and levels[1] - _LEVEL_M < high for high, low in done):
                continue
            done.append(levels)
            dip = self.pile.dip(levels)
            if self.pile.named(levels) or not dip > FAINTEST_DIP or self.pile.dismissed(levels):
                continue
            read = [other for other in self.others if np.isfinite(other.dip(levels))]
            flawed = [
                other for other in read if other.near(other.losses, levels) and dip >= AS_DEEP * other.dip(levels)
            ]
            slight = all(_log_may_explain(each) for other in flawed for each in other.near(other.losses, levels))
            by_log = slight and not _any_defect(flawed, levels) and self.pile.logged(levels)
            if _several(len(flawed), len(read)) and not by_log:
                depths = self.pile.levels(*levels)
                yield messages.AS_COOL_AS_A_LOSS(depths_m=depths, piles=len(flawed), neighbours=len(read))


def _any_defect(piles: Sequence[_Slender], levels: Levels) -> bool:
    """Whether the fit of any of these piles tried ground there, and needed a defect all the same."""
    return any(each.near(each.result.defects, levels) for each in piles)


def _could_be_ground(indication: Defect) -> bool:
    """Ground cools a pile all round, and doesn't make a soft toe."""
    return indication.azimuth_deg is None and indication.kind != "soft_toe"


def _log_may_explain(indication: Defect) -> bool:
    """The pile's own fit already had the boring log, and piles neck in logged sand too. So the loss must be small."""
    return indication.loss_interval[1] < MOST_FROM_LOG


def _most(count: int, among: int) -> bool:
    return count >= max(FEWEST, among / 2)


def _several(count: int, among: int) -> bool:
    """Whether more piles show a loss than ground alone would make. A slight neck shows in only some that have it."""
    return count >= max(FEWEST, among / 4)


def _is_about(message: Message, indication: Defect) -> bool:
    named = message.code in (messages.DEFECT.code, messages.SUSPECT.code)
    return named and np.allclose(message.values["depths_m"], indication.values["depths_m"], atol=1e-3)
