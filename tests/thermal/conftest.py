from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import pytest

from castwell.core.pile import pile_file_from
from castwell.thermal import simulate
from castwell.thermal.checking import analyse_readings
from castwell.thermal.config import Thermal

PILE = {
    "diameter": "1200 mm",
    "length": "12 m",
    "concrete": {"cement": "380 kg/m3", "placing_temperature": "20 degC"},
    "thermal": {"readings": "unused.csv", "cover": "100 mm"},
    "simulate": {"duration": "60 h", "interval": "30 min", "station": [{"depth": "0 m", "overbreak": "10 mm"}]},
}


class Site:
    """A simulated pile, whose description or readings a test may then spoil."""

    def __init__(self, **changes):
        self.data = self._merged(PILE, changes)
        self.readings = simulate(pile_file_from(self.data, Path("P1.toml")), refinement=1.2)
        self.wire, self.depth = self.readings.wire[self.readings.sensor], self.readings.depth_m[self.readings.sensor]
        self.hours, self.values = self.readings.hours, self.readings.temperature_c

    @staticmethod
    def _merged(data, changes):
        return data | {key: data.get(key, {}) | new if isinstance(new, dict) else new for key, new in changes.items()}

    def at(self, wire, depth):
        return (self.wire == wire - 1) & np.isclose(self.depth, depth)

    def analyse(self, values=None, readings=None, until_h=None, mix=None, **told):
        """``values`` replace the temperatures; a NaN leaves its reading out."""
        readings = readings or self.readings
        if values is not None:
            kept = ~np.isnan(values)
            changed = {"sensor": readings.sensor[kept], "hours": readings.hours[kept]}
            readings = replace(readings, **changed, temperature_c=values[kept].astype("f4"))
        file = pile_file_from(self._merged(self.data, told), Path("P1.toml"))
        return analyse_readings(file.pile, file.section("thermal", Thermal), readings, until_h=until_h, mix=mix)

    def check(self, *arguments, **options):
        return self.analyse(*arguments, **options).result


@cache
def _site(flawed):
    inclusion = {"kind": "inclusion", "top": "4 m", "bottom": "5 m", "azimuth": 100, "diameter": "480 mm"}
    return Site(simulate={"defect": [inclusion | {"distance": "340 mm"}] * flawed})


@pytest.fixture(scope="session")
def site():
    return Site


@pytest.fixture
def sound():
    return _site(False)


@pytest.fixture
def flawed():
    """An inclusion from 4 to 5 m, towards 100°, that takes 16 % of the section."""
    return _site(True)
