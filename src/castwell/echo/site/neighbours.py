"""A pile against its neighbours: their typical trace, the echoes that they share, and the ways in which it differs."""

from collections.abc import Sequence
from functools import cached_property
from statistics import median
from typing import cast

import numpy as np

from castwell.core.display import say
from castwell.echo.recording import MEDIAN_TO_DEVIATION, Array
from castwell.echo.result import EchoResult, Reflector, SharedEcho
from castwell.report.method import Checked

FEWEST_NEIGHBOURS, _NEAREST = 4, 20
_LIKE, _FAR = 0.15, 4.0  # a share of a pile's size; and robust standard deviations
_FEWEST_SHARING, _MANY = 3, 0.3  # an echo is shared by at least so many neighbours, and this share of them
_ALIKE, _AS_LARGE = 0.8, 0.6  # the least correlation of two echoes that are the same, and the least ratio of sizes
_LEVEL_M, _LEVEL = 0.3, 0.04  # how far one elevation may seem to differ between piles, and that share of the depth
_AROUND_M = np.linspace(-1.2, 1.8, 21)  # the stretch of trace that holds an echo, from the reflector's top
_TOO_LIKELY, _FEW_LOSSES = 0.8, 0.25  # no ground: a neck more likely than this, or needed in more of the piles
_NEARLY_ALL = 0.9  # of the neighbours must show one kind of toe, for another to be unusual
_LOG_REACH_M = 1.0  # a boring is not at the pile, so its boundaries may be this far off


def results_of(checked: Sequence[Checked]) -> list[EchoResult]:
    return [cast(EchoResult, each.result) for each in checked]


class SiteTraces:
    """The traces of a site, on one scale of elevation.

    Neighbours are the nearest piles of the same zone: by position if all have one, and by their order otherwise. Only
    piles that are ``placed``, by position or by zone, are taken to stand in the same ground. Unless every pile has a
    head elevation, the heads are taken to be level.
    """

    def __init__(self, checked: Sequence[Checked]) -> None:
        self.checked, self.results = checked, results_of(checked)
        positions = [each.pile.pile.position_m for each in checked]
        heads = [each.pile.pile.head_elevation_m for each in checked]
        self.zones = [(each.pile.pile.zone or "").strip() for each in checked]
        self.placed, self.levelled = all(positions) or any(self.zones), None not in heads
        self.places = np.array(positions if all(positions) else [(n, 0) for n in range(len(checked))], float)
        self.heads_m = np.array(heads if self.levelled else [0] * len(heads), float) - [r.head_m for r in self.results]
        self.readable = np.array([not each.retest for each in self.results], bool)
        self._zone_of = np.unique([zone.casefold() for zone in self.zones], return_inverse=True)[1]

    def nearest(self, pile: int, among: Array | bool = True) -> Array:
        """The neighbours whose records could be read."""
        others = np.flatnonzero(among & self.readable & (self._zone_of == self._zone_of[pile]))
        others = others[others != pile]
        return others[np.argsort(np.hypot(*(self.places[others] - self.places[pile]).T), kind="stable")[:_NEAREST]]

    def gain(self, pile: int, depth_m: Array) -> Array:
        """What a pile's strip was amplified by."""
        result = self.results[pile]
        full_m = result.length_m or result.design_length_m or result.seen_to_m or 1
        return (result.processing.gain if result.processing else 1) ** np.clip(depth_m / full_m, 0, 1)

    @cached_property
    def _traces(self) -> list[tuple[Array, Array]]:
        strips = [each.strip for each in self.checked]
        pairs = [np.array([it.depth_m, it.lines["velocity"]] if it else [[0], [np.nan]], float) for it in strips]
        return [(depth, velocity / self.gain(pile, depth)) for pile, (depth, velocity) in enumerate(pairs)]

    def at(self, pile: int, elevation_m: Array) -> Array:
        """A pile's filtered velocity without gain, or NaN where it has none."""
        return np.interp(self.heads_m[pile] - elevation_m, *self._traces[pile], left=np.nan, right=np.nan)

    def typical(self, piles: Sequence[int] | Array, elevation_m: Array) -> Array:
        """The median of these piles' traces, or NaN where too few of them reach."""
        traces = np.reshape([self.at(pile, elevation_m) for pile in piles], (-1, len(elevation_m)))
        enough = np.isfinite(traces).sum(0) >= FEWEST_NEIGHBOURS
        return np.where(enough, np.ma.median(np.ma.masked_invalid(traces), 0).filled(np.nan), np.nan)

    def log(self, pile: int) -> list[tuple[float, str]]:
        """The elevation of the top of each layer in a pile's boring log, and its description."""
        head_m = self.heads_m[pile] + self.results[pile].head_m
        return [(head_m - top, layer.description) for top, layer in self.checked[pile].pile.pile.strata()]

    def shared(self, pile: int) -> list[SharedEcho]:
        """The pile's necks and bulges that many of its neighbours show at the same elevation."""
        echoes = [echo for echo in self.results[pile].reflectors if echo.impedance_ratio and not echo.by_hand]
        if not (echoes and self.readable[pile]):
            return []
        others, shared = self.nearest(pile), []
        for echo in echoes:
            votes = {other: vote for other in others if (vote := self._shows(other, pile, echo)) is not None}
            sharing = [other for other, vote in votes.items() if vote]
            if len(sharing) >= max(_FEWEST_SHARING, _MANY * len(votes)):
                elevation = self.heads_m[pile] - echo.top_m
                shared.append(
                    SharedEcho(
                        reflector=echo,
                        elevation_m=elevation if self.levelled else None,
                        piles=len(sharing),
                        neighbours=len(votes),
                        layer=_boundary(self.log(pile), elevation),
                        ground=echo.kind == "bulge" or self._is_ground(pile, echo, sharing),
                    )
                )
        return shared

    def _is_ground(self, pile: int, echo: Reflector, sharing: Sequence[int]) -> bool:
        """Whether a loss that these neighbours share can be put down to the ground.

        The pile's own fit must speak against a loss, or else need none where the log has a boundary. Piles neck
        together, so one fit is not enough: few of the neighbours' may need a loss there.
        """
        elevation = self.heads_m[pile] - echo.top_m
        logged = any(abs(top - elevation) <= _LOG_REACH_M for top, _ in self.log(pile)[1:])
        supported = echo.fit == "explained" or (echo.fit == "open" and logged)
        if not supported or (echo.probability or 0) > _TOO_LIKELY:
            return False
        return sum(self._has_loss(other, elevation) for other in sharing) <= _FEW_LOSSES * len(sharing)

    def _has_loss(self, pile: int, elevation_m: float) -> bool:
        result, depth = self.results[pile], self.heads_m[pile] - elevation_m
        necks = (neck for neck in result.necks if neck.fit not in ("open", "explained"))
        return any(neck.top_m - _LOG_REACH_M < depth < neck.bottom_m + _LOG_REACH_M for neck in necks)

    def _shows(self, other: int, pile: int, echo: Reflector) -> bool | None:
        """Whether a neighbour's trace has this echo, named or not. None if its shaft doesn't reach there."""
        elevation, result = self.heads_m[pile] - echo.top_m, self.results[other]
        depth = self.heads_m[other] - elevation
        if not 0 < depth < (result.length_m or result.design_length_m or np.inf) - _AROUND_M[-1] / 2:
            return None
        around = elevation - _AROUND_M[echo.top_m + _AROUND_M > 1]  # below the impact itself
        shifts = (_LEVEL_M + _LEVEL * depth) * np.linspace(-1, 1, 7)[:, None]
        own, theirs = (
            each - each.mean(-1, keepdims=True) for each in (self.at(pile, around), self.at(other, around + shifts))
        )
        if np.isnan(theirs).any() or np.isnan(own).any():
            return None
        common = theirs @ own
        alike = common > _ALIKE * np.linalg.norm(theirs, axis=1) * np.linalg.norm(own)
        return bool(np.any(alike & (common > _AS_LARGE * own @ own)))


def _boundary(log: Sequence[tuple[float, str]], elevation_m: float) -> str | None:
    """What a boring log has at an elevation: a boundary if one is near, or else the layer there."""
    gaps = [abs(top - elevation_m) for top, _ in log[1:]]
    if gaps and min(gaps) <= _LOG_REACH_M:
        upper = int(np.argmin(gaps))
        return f"{log[upper + 1][1]} below {log[upper][1]}"
    return next((name for top, name in reversed(log) if top >= elevation_m), None)


def _traits(result: EchoResult) -> list[float]:
    """Logarithms of the apparent wave speed, the toe's echo and the stiffness; and the toe's sign, 0 if unseen."""
    speed = result.toe_ms and result.design_length_m and 2e3 * result.design_length_m / result.toe_ms
    stiffness = result.mobility and result.mobility.stiffness_mn_m
    logs = [np.log(abs(value)) if value else np.nan for value in (speed, result.toe_echo, stiffness)]
    return [*logs, np.sign(result.toe_echo or 0)]


def unusual(site: SiteTraces) -> list[tuple[str, ...]]:
    """For each pile, the ways in which it is unlike its neighbours of like size."""
    sizes = np.log([[each.diameter_m, each.design_length_m or np.nan] for each in site.results]).reshape(-1, 2)
    traits, found = np.array([_traits(result) for result in site.results]), []
    for pile, size in enumerate(sizes):
        nearest = site.nearest(pile, (np.abs(sizes - size) <= _LIKE).all(1))
        compared = site.readable[pile] and len(nearest) >= FEWEST_NEIGHBOURS
        found.append(_differences(traits[pile], traits[nearest]) if compared else ())
    return found


def _differences(own: Array, others: Array) -> tuple[str, ...]:
    wordings = (  # with the least scatter that sound neighbours are taken to have
        (0.02, "speed", "its design length implies a wave speed of {}, and theirs {}"),
        (0.35, None, "its toe echoes at {} of the impact, and theirs at {}"),
        (0.12, "spring", "its dynamic stiffness is {}, and theirs {}"),
    )
    ways = []
    for value, column, (least, kind, words) in zip(own, others.T, wordings, strict=False):
        theirs = column[~np.isnan(column)]
        if len(theirs) < FEWEST_NEIGHBOURS or np.isnan(value):
            continue
        usual = median(theirs.tolist())
        if abs(value - usual) > _FAR * max(least, MEDIAN_TO_DEVIATION * median(np.abs(theirs - usual).tolist())):
            both = np.exp([value, usual])
            ways.append(words.format(*(say(each, kind) if kind else f"{100 * each:.1f} %" for each in both)))
    toes = {1: "a toe softer than the pile", -1: "a toe stiffer than the pile", 0: "no toe"}
    for sign in (1, -1):
        if own[3] != sign and np.mean(others[:, 3] == sign) >= _NEARLY_ALL:
            ways.append(f"it shows {toes[int(own[3])]}, and they show {toes[sign]}")
    return tuple(f"Unlike its neighbours: {way}." for way in ways)
