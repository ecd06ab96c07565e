import re
from datetime import datetime

import numpy as np
import pytest

from castwell.core.errors import InputError
from castwell.slab import simulate
from castwell.slab.io.weather_file import read_weather
from castwell.slab.prediction.weather import Weather

FILES = {"723170TYA.CSV": (30.0, 14.42, 1566.2), "tmy_45.000_8.000_2005_2023.epw": (27.0, 13.56, 1435.9)}


def test_a_forecast_meets_its_lows_and_highs_and_carries_on():
    weather = Weather.daily([5, 0], [15, 20], 15.0, datetime(2026, 3, 2, 7))
    np.testing.assert_allclose(weather.hourly(np.array([8.0, 20, 32, 8 + 24 * 100])).air_c, [15, 0, 20, 20])
    np.testing.assert_allclose(weather.mean(np.array([500.0, 513.0]), 300).air_c, 10, atol=0.5)
    assert Weather.daily([18], [18], 15.0, None).is_steady and not weather.is_steady


@pytest.mark.parametrize("name", FILES)
def test_real_files(data, name):
    weather, (july_c, mean_c, sun_kwh) = read_weather(data / "weather" / name, datetime(2028, 7, 15, 6)), FILES[name]
    assert weather.hourly(np.array([8.0, 8 + 8760])).air_c == pytest.approx(july_c)
    assert weather.record.air_c.mean() == pytest.approx(mean_c, abs=0.01)
    assert weather.record.sun_w_m2.sum() / 1e3 == pytest.approx(sun_kwh, abs=0.1)


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize(("separator", "decimal"), [(";", ","), ("\t", ".")])
def test_a_file_saved_again_by_a_spreadsheet_gives_the_same_year(data, tmp_path, name, separator, decimal):
    text = (data / "weather" / name).read_text().replace(",", separator).replace(".", decimal).upper()
    text = re.sub(rf"(?<={separator}1)(?=[0-4]\d\d{separator})", "." if decimal == "," else ",", text)
    (tmp_path / name).write_text(f"Weather for the raft\n\n{text}")
    saved, original = (read_weather(folder / name, datetime(2026, 1, 1)) for folder in (tmp_path, data / "weather"))
    np.testing.assert_array_equal(saved.record, original.record)


@pytest.mark.parametrize("name", FILES)
def test_a_cut_or_foreign_file_is_refused(data, tmp_path, name):
    lines = (data / "weather" / name).read_text().splitlines()
    for kept, message in ((lines[:500], "each hour of a year"), (lines[20:40], "not an EPW or TMY3")):
        (tmp_path / name).write_text("\n".join(kept))
        with pytest.raises(InputError, match=message):
            read_weather(tmp_path / name, datetime(2026, 1, 1))


def test_a_missing_value_code_is_refused(data, tmp_path):
    text = (data / "weather/tmy_45.000_8.000_2005_2023.epw").read_text()
    (tmp_path / "site.epw").write_text(text.replace(",2.04,1.21,", ",99.9,1.21,", 1))
    with pytest.raises(InputError, match="01 January 00:00: the air temperature is missing"):
        read_weather(tmp_path / "site.epw", datetime(2026, 1, 1))


def test_the_sun_warms_a_top_and_not_a_soffit(data, planned):
    options = {"air": None, "weather": data / "weather/723170TYA.CSV", "start": "2026-06-01T06:00", "base": "air"}
    run = simulate(planned(**options).pour).hourly
    assert (run.surface_c["top"] - run.surface_c["bottom"]).mean() > 2
    assert (run.surface_c["top"] > run.core_c).any()  # a sunlit skin is not the core
