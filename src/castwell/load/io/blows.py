"""SPT results and soils, as a log words them."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from castwell.core.display import say
from castwell.core.ground.soils import main_soil
from castwell.core.reasons import Message
from castwell.load import messages
from castwell.load.config import SoilName
from castwell.load.recording import Borehole

REFUSAL_BLOWS = (50.0, 100.0)
"""A refusal is scaled to 300 mm, and then held within these."""

_NUMBER = r"(\d{1,3}(?:[.,]\d{1,3})?)"
_PARTIAL = re.compile(rf"{_NUMBER} ?(?:blows?)? ?(?:/|for|in) ?{_NUMBER} ?(mm|cm|in(?:ch(?:es)?)?|\"|”)?[ *)]*$")
_SOILS: dict[Any, SoilName] = {
    "rock": "rock",
    "gravel": "sand",
    "sand": "sand",
    "silt": "silt",
    "clay": "clay",
    "peat": "clay",
}


class Drive(NamedTuple):
    """``blows`` is NaN if the log gives no result."""

    blows: float
    refusal: bool = False


def refusal(blows: float, penetration_mm: float) -> Drive:
    return Drive(float(np.clip(300 * blows / max(penetration_mm, 1), *REFUSAL_BLOWS)), True)


def scaled(blows: float, penetration_mm: float) -> Drive:
    """A drive of any length. A few blows that went far, as in soft ground, met no refusal."""
    full = 300 * blows / max(penetration_mm, 1)
    soft = penetration_mm >= 300 or (penetration_mm >= 75 and full < 30)
    return Drive(full) if soft else refusal(blows, penetration_mm)


def read_drive(written: str, unit: str | None = "mm") -> Drive | None:
    """Such as "23", "N=23 (2,3/5,5,6,7)", "50/75", "50 for 3 in", ">50", "R" or "WOH". None for anything else.

    ``unit`` is that of a bare penetration. If it is not known, "12/30" could be soft ground or hard, and is no result.
    """
    text = re.sub(r"^n ?[=:] ?", "", " ".join(written.lower().split())[:120])
    if not text:
        return Drive(np.nan)
    if re.fullmatch(r"\d{1,3} ?([/-]) ?\d{1,3} ?\1 ?\d{1,3}(?: ?\(.*\))?", text):  # the blows of each 150 mm
        return Drive(float(sum(map(int, re.findall(r"\d+", text)[1:3]))))
    if part := _PARTIAL.search(text):
        blows, depth = (float(each.replace(",", ".")) for each in part.group(1, 2))
        if not (part[3] or unit) and blows < REFUSAL_BLOWS[0] and 0 < depth <= 45:
            return None
        bare = "mm" if unit is None or depth > 24 else unit
        return scaled(blows, depth * {"m": 1, "c": 10}.get((part[3] or bare)[0], 25.4))
    if whole := re.fullmatch(rf"([>≥]?) ?{_NUMBER} ?([+*r]?)(?: ?\(.*\))?", text):
        blows = float(whole[2].replace(",", "."))
        return refusal(blows, 300) if whole[1] or whole[3] else Drive(blows)
    if re.fullmatch(r"r|ref\.?|refusal|refused|rebound|bouncing|hb", text):
        return refusal(0, 300)
    return Drive(0.0) if re.fullmatch(r"w\.?o?\.?[hr]\.?|weight of (?:hammer|rods?)", text) else None


def soil_named(description: str) -> SoilName | None:
    """The main soil, as the SPT rules class it."""
    return _SOILS.get(main_soil(description))


def borehole(
    name: str,
    tests: Sequence[tuple[float, Drive, float]],
    strata: Sequence[tuple[float, float, str]],
    ground_level_m: float | None = None,
    remarks: Sequence[Message] = (),
) -> Borehole:
    """From each test's depth, result, and energy ratio in per cent or as a share; and each layer's depths and words."""
    rows = np.array(sorted((depth, *drive, energy) for depth, drive, energy in tests), dtype=float).reshape(-1, 4)
    blank, notes = np.isnan(rows[:, 1]), list(remarks)
    if blank.any():
        notes.append(messages.SPT_BLANK(depths=[say(depth, "length") for depth in rows[blank, 0]]))
    depth, blows, refused, energy = rows[~blank].T
    energy = np.where(energy > 1, energy / 100, energy)
    if (odd := (energy < 0.3) | (energy > 1)).any():
        notes.append(messages.ENERGY_ODD(ratio=100 * energy[odd][0]))
    layers = [((top, bottom, kind), words) for top, bottom, words in sorted(strata) if (kind := soil_named(words))]
    known, described = zip(*layers, strict=True) if layers else ((), ())
    energy = np.where(odd, np.nan, energy)
    return Borehole(name, depth, blows, refused > 0, energy, known, ground_level_m, tuple(notes), described)
