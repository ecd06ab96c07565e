"""What the site's records say about a pile, beyond its design. The fit leans on whatever is given."""

from dataclasses import dataclass

from castwell.core.ground.soils import main_soil
from castwell.core.pile import Pile

USUAL_GROUND: dict[str, tuple[float, float]] = {
    "rock": (2.6, 2.3),
    "gravel": (1.9, 2.4),
    "sand": (2.3, 2.6),
    "silt": (1.7, 2.6),
    "clay": (1.5, 2.8),
    "peat": (0.5, 3.8),
}
"""Round figures for each kind below the water table, in W/(m K) and MJ/(m³ K). The fit only starts from them."""


@dataclass(frozen=True)
class Truck:
    """One load of concrete, placed ``placed_h`` before the end of the pour. It raised the surface to ``top_m``."""

    volume_m3: float
    placed_h: float | None = None
    placing_c: float | None = None
    top_m: float | None = None
    label: str = ""


@dataclass(frozen=True)
class Stratum:
    """Ground from ``top_m`` down to the next stratum, with the properties that are usual for its kind."""

    top_m: float
    conductivity_w_mk: float | None = None
    capacity_mj_m3k: float | None = None
    soil: str = ""


@dataclass(frozen=True)
class Known:
    """Depths run from the head as it was tested.

    Attributes
    ----------
    trucks
        In the order poured, so the first lies at the toe.
    strata, water_table_m
        From a boring log.
    ground_changes_m
        Depths at which the engineer says that the ground changes.
    fixed_wires
        The labels of wires whose depths the engineer has corrected. The fit doesn't move them again.
    """

    trucks: tuple[Truck, ...] = ()
    strata: tuple[Stratum, ...] = ()
    water_table_m: float | None = None
    ground_changes_m: tuple[float, ...] = ()
    fixed_wires: tuple[str, ...] = ()


def strata_of(pile: Pile) -> tuple[Stratum, ...]:
    """The pile's layers, each with what is usual for its main soil. Made ground and the like may be anything."""
    strata = []
    for top, layer in pile.strata():
        soil = main_soil(layer.description) or ""
        conductivity, capacity = USUAL_GROUND.get(soil, (None, None))
        strata.append(Stratum(top, conductivity, capacity, soil))
    return tuple(strata)
