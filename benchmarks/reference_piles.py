"""The piles of the shared benchmark, described to castwell's solver."""

import sys
from pathlib import Path

import numpy as np

from castwell.concrete.mix import Mix
from castwell.thermal.physics.flaws import Box, Flaw, Neighbour, Pocket, Rim, Wedge
from castwell.thermal.physics.pile import BuiltPile, ConcreteBatch, SoilBed, Weather, solve_pile

SHARED = Path(__file__).resolve().parents[2] / "shared" / "benchmarks"
sys.dont_write_bytecode = True
sys.path.insert(0, str(SHARED))

import field  # noqa: E402
import piles  # noqa: E402


def solve(drawn, **options):
    """Hourly temperatures (wire, level, hour) of one of `piles.draw`'s piles."""

    def flaw(d):
        shapes = {
            "inclusion": Pocket(d["radius"], d["distance"]),
            "neck": Rim(drawn["radius"], d["bite"], d["lopsided"]),
        }
        shape = shapes.get(d["kind"], Wedge())
        filling = {"conductivity_w_mk": d["k"], "capacity_mj_m3k": d["c"]}
        return Flaw(d["kind"], d["top"], d["bottom"], shape, d["azimuth"], d["cement_lost"], **filling)

    def wires(depth):
        return np.array([1j * np.interp(depth, piles.DEPTHS, path).conj() for path in drawn["wire_path"]])

    mix = Mix(
        *(drawn[key] for key in ("cement", "q_max", "tau_h", "beta", "activation")),
        conductivity_w_mk=drawn["concrete_k"],
        capacity_mj_m3k=drawn["concrete_c"],
    )
    pile = BuiltPile(
        length_m=drawn["length"],
        bore_m=lambda azimuth, depth: np.interp(depth, piles.DEPTHS, drawn["built"]),
        batches=[ConcreteBatch(mix, drawn["placing_c"])],
        ground_c=lambda depth: np.full_like(depth, drawn["ground_c"]),
        layers=[SoilBed(*row) for row in zip([0, *drawn["layer_tops"]], drawn["soil_k"], drawn["soil_c"], strict=True)],
        flaws=[flaw(d) for d in drawn["defects"]],
        weather=Weather(drawn["air_c"], 5.0, 6 - 12 * drawn["air_phase"] / np.pi),
        aged_h=lambda depth: drawn["pour_h"] * depth / drawn["length"],
    )
    return solve_pile(pile, wires, piles.HOURS, **options).at(piles.sensor_depths(drawn), np.arange(piles.HOURS + 1))


def solve_panel(drawn, **options):
    """Hourly temperatures (wire, level, hour) of one of `field.draw`'s panels."""
    depths, half, half_width = field.DEPTHS, drawn["radius"], drawn["half_width"]

    def along(name):
        return lambda depth: np.interp(depth, depths, drawn[name])

    def batch(n):
        mix = Mix(
            drawn["cement"] * drawn["truck_cement"][n],
            *(drawn[key] for key in ("q_max", "tau_h", "beta", "activation")),
            delay_h=drawn["truck_delay_h"][n],
            conductivity_w_mk=drawn["concrete_k"],
            capacity_mj_m3k=drawn["concrete_c"],
        )
        return ConcreteBatch(mix, drawn["placing_c"] + drawn["truck_c"][n], depths[n] - 0.05, blend_m=0.05)

    def bore(azimuth, depth):
        wall = along("built")(depth) + abs(drawn["oval"]) + (drawn["oval"] * np.exp(2j * azimuth)).real
        for middle, height, size, towards, lopsided in drawn["cavities"]:
            side = 1 - lopsided * (1 - np.cos(azimuth - towards)) / 2
            wall = wall + size * np.exp(-(((depth - middle) / height) ** 2)) * side**2
        return wall

    def flaw(d, n):
        place, centre = (2 * depths[n] - d["top"] - d["bottom"]) / (d["bottom"] - d["top"]), d["centre"]
        shape, turn = Wedge(), 0.0
        if d["shape"] in ("lens", "joint"):
            shape, turn = Pocket(d["size"] * np.sqrt(1 - place**2), abs(centre)), np.angle(centre)
        elif d["shape"] == "cover":
            middle, turn = np.sign(centre.imag) * centre.real, np.pi * (centre.imag < 0)
            shape = Box(middle - 0.7 * d["arc"] + 1j * drawn["reach"], middle + 0.7 * d["arc"] + 2j)
        kind = "inclusion" if d["cement_lost"] == 1 else "weak_concrete"
        filling = {"conductivity_w_mk": d["k"], "capacity_mj_m3k": d["c"]}
        return Flaw(kind, depths[n] - 0.05, depths[n] + 0.05, shape, turn, d["cement_lost"], **filling)

    beside = Box(half_width - 1j * half, 9 + 1j * half)
    panel = BuiltPile(
        length_m=drawn["length"],
        bore_m=bore,
        batches=[batch(n) for n in range(len(depths))],
        ground_c=along("ground_c"),
        layers=[SoilBed(*row) for row in zip(depths - 0.05, drawn["soil_k"], drawn["soil_c"], strict=True)],
        flaws=[flaw(d, n) for d in drawn["defects"] for n in field.levels(d)],
        weather=Weather(drawn["air_c"], 5.0, 6 - 12 * drawn["air_phase"] / np.pi),
        placed_h=lambda depth: np.ceil(2 * drawn["pour_h"] * (depth / drawn["length"]).clip(0, 1)) / 2,
        half_width_m=half_width,
        neighbours=[] if drawn["neighbour_k"] is None else [Neighbour(beside, drawn["neighbour_k"])],
    )

    def wires(depth):
        return np.array([np.interp(depth, depths, path) for path in drawn["wire_path"]])

    sensors = np.maximum(drawn["sensor_m"] + drawn["slipped_m"][:, None], 0.05)
    return solve_pile(panel, wires, field.HOURS, **options).at(sensors, np.arange(field.HOURS + 1))
