import re
from datetime import datetime

import numpy as np
import pandas as pd
import pytest

from castwell.core.errors import InputError
from castwell.slab import simulate
from castwell.slab.io.weather_file import read_weather
from castwell.slab.prediction.weather import SiteWeather

FILES = {"723170TYA.CSV": (30.0, 14.42, 1566.2), "tmy_45.000_8.000_2005_2023.epw": (27.0, 13.56, 1435.9)}


def test_a_forecast_meets_its_lows_and_highs_and_carries_on():
    weather = SiteWeather.daily([5, 0], [15, 20], 15.0, datetime(2026, 3, 2, 7))
    np.testing.assert_allclose(weather.hourly(np.array([8.0, 20, 32, 8 + 24 * 100])).air_c, [15, 0, 20, 20])
    np.testing.assert_allclose(weather.mean(np.array([500.0, 513.0]), 300).air_c, 10, atol=0.5)
    assert SiteWeather.daily([18], [18], 15.0, None).is_steady and not weather.is_steady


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


def epw(tmp_path, first="2025-01-01", last="2025-12-31 23:59", every="1h", spoil=lambda table: table):
    """Air that swings by 5 K each day round a mean that follows the seasons."""
    begun = pd.date_range(first, last, freq=every)
    table = pd.DataFrame(0.0, begun, range(35))
    table[[0, 1, 2, 3]] = np.transpose([begun.year, begun.month, begun.day, begun.hour + 1])
    table[6] = 12 - 8 * np.cos(2 * np.pi * begun.day_of_year / 365) - 5 * np.cos(2 * np.pi * (begun.hour - 3) / 24)
    table[21] = 3.0
    rows = spoil(table).to_csv(header=False, index=False, float_format="%.5g")
    (tmp_path / "site.epw").write_text("LOCATION,Site,,,,,45,8,1,250\n" + "COMMENTS,\n" * 7 + rows)
    return tmp_path / "site.epw"


def missing(column, code, rows):
    def spoil(table):
        table.iloc[rows, column] = code
        return table

    return spoil


@pytest.mark.parametrize(
    ("imperfect", "codes"),
    [
        ({"first": "2025-03-01", "last": "2025-10-31 23:59"}, ["slab.weather_ends"]),
        ({"every": "30min"}, []),
        ({"first": "2024-01-01", "last": "2024-12-31 23:59"}, []),
        ({"spoil": missing(6, 99.9, slice(4700, 4730))}, ["slab.weather_filled"]),
        ({"spoil": missing(21, 999, slice(None))}, ["slab.weather_lacks"]),
    ],
)
def test_an_imperfect_file_gives_the_same_air_and_says_what_it_lacks(tmp_path, imperfect, codes):
    whole, found = (read_weather(epw(tmp_path, **each), datetime(2026, 7, 15, 12)) for each in ({}, imperfect))
    hours = np.arange(500.0)
    np.testing.assert_allclose(found.hourly(hours).air_c, whole.hourly(hours).air_c, atol=0.1)
    assert [message.code for message in found.messages] == codes


def test_a_file_that_misses_the_pour_or_is_no_weather_is_refused(tmp_path):
    (tmp_path / "other.csv").write_text("time,core\n0,20\n1,21\n")
    winter = epw(tmp_path, last="2025-03-01")
    (tmp_path / "saved.epw").write_text(re.sub(r",-([\d.]+),", r",(\1),", winter.read_text()))
    refusals = {"site.epw": "no_weather_then", "other.csv": "not_weather", "saved.epw": "bad_weather_value"}
    for name, code in refusals.items():
        with pytest.raises(InputError) as refused:
            read_weather(tmp_path / name, datetime(2026, 7, 15))
        assert refused.value.code == f"slab.{code}"


@pytest.mark.parametrize(("column", "cell", "code"), [(6, "1O.5", "bad_weather_value"), (1, "13", "not_weather")])
def test_a_bad_row_is_refused_with_its_line(tmp_path, column, cell, code):
    path = epw(tmp_path, last="2025-03-01")
    rows = [line.split(",") for line in path.read_text().splitlines()]
    rows[99][column] = cell
    path.write_text("\n".join(map(",".join, rows)))
    with pytest.raises(InputError, match="line 100") as refused:
        read_weather(path, datetime(2026, 1, 15))
    assert refused.value.code == f"slab.{code}"


def test_the_sun_warms_a_top_and_not_a_soffit(data, planned):
    options = {"air": None, "weather": data / "weather/723170TYA.CSV", "start": "2026-06-01T06:00", "base": "air"}
    run = simulate(planned(**options).pour).hourly
    assert (run.surface_c["top"] - run.surface_c["bottom"]).mean() > 2
    assert (run.surface_c["top"] > run.core_c).any()  # a sunlit skin is not the core
