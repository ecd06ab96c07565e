"""What the site's records say about a pile, beyond its design. The fit leans on whatever is given."""

from dataclasses import dataclass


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
    description: str = ""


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
