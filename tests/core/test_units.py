import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import TypeAdapter, ValidationError

from castwell.core import units
from castwell.core.errors import InputError


@pytest.mark.parametrize(
    ("text", "unit", "value"),
    [
        *((text, "m", 1.2) for text in ["1200 mm", "1,2 m", "1 200 mm", "1\u202f200 mm", "1.2M", "1.200 m"]),
        *((text, "m", 1.2192) for text in ["48 in", '48"', "4 ft", "4 feet", "48 in."]),
        *((text, "m", 12.3444) for text in ["40 ft 6 in", "40'-6\"", "12,344.4 mm", "12.344,4 mm"]),
        *((text, "kg/m3", 380) for text in ["380 kg/m3", "380 kg/m³", "380 kg/m^3", "380 kg m-3", "0,380 t/m3"]),
        ("650 lb/yd3", "kg/m3", 385.6297),
        *((text, "degC", 21) for text in ["21 degC", "21°C", "21 ºC", "21 ℃", "21 C", "21 deg C", "69.8 °F"]),
        ("−5 degrees Celsius", "degC", -5),
        ("36 degF", "K", 20),
        ("20 °C", "K", 20),
        ("20 K", "delta_degF", 36),
        ("12.5 m³", "m3", 12.5),
        *((text, "m3", 12.23288) for text in ["16 yd3", "16 cy", "16 cubic yards"]),
        *((text, "h", 48) for text in ["48 h", "48 Hrs", "2 days", "2880 min"]),
        ("330 J/g", "kJ/kg", 330),
        *((f"2.1 {unit}", "W/m/K", 2.1) for unit in ["W/m/K", "W/(m K)", "W/mK", "W/m·K", "W/(m °C)", "W/m.K"]),
        ("1 BTU/(h ft °F)", "W/m/K", 1.730735),
        ("2400 kJ/m3/K", "MJ/m3/K", 2.4),
        ("40000 J/mol", "kJ/mol", 40),
        ("45°", "deg", 45),
        ("34 GN", "kN", 34e6),
        ("5 ms", "s", 0.005),
        *((text, "kN", 980.665) for text in ["100 MT", "100 tonnes", "100000 kgf", "100000 kg"]),
        *((text, "kPa", 98.0665) for text in ["1 kg/cm²", "1 kgf/cm2", "10 t/m²", "10 MT/m2", "0.980665 bar"]),
        ("1 tsf", "kPa", 95.76052),
        ("2.4 Mg/m³", "kg/m3", 2400),
        *((text, "mm", 0.25) for text in ["250 µm", "250 um", "250 microns"]),
        *((text, "m/s", 5.144444) for text in ["10 knots", "10 kt"]),
        ("69.8 *F", "degC", 21),
    ],
)
def test_reads_what_engineers_type(text, unit, value):
    assert units.parse(text, unit) == pytest.approx(value, rel=1e-6)


@pytest.mark.parametrize(
    ("text", "unit", "cause"),
    [
        ("1200", "m", 'no unit.*"1200 mm"'),
        ("1,200 mm", "m", '"1200 mm" or "1.2 mm"'),
        ("200 tons", "kN", "short, long or metric"),
        ("12 kg", "m", "wrong kind.*a length"),
        ("6 %", "deg", "wrong kind"),
        ("20 K", "degC", "temperature difference"),
        ("12 cubits", "m", "not a unit"),
        ("1 m 20", "m", "not a unit"),
        *((text, "m", "not a number") for text in ["nan m", "inf m", "1e999 m", "", "1 20 mm", "1.2.3 m"]),
    ],
)
def test_refuses_with_the_cause(text, unit, cause):
    with pytest.raises(InputError, match=cause):
        units.parse(text, unit)


@pytest.mark.parametrize(("text", "mpa"), [("C32/40", 32), ("c 25 / 30", 25), ("4000 psi", 27.579)])
def test_a_strength_class_gives_its_cylinder_strength(text, mpa):
    assert TypeAdapter(units.Strength).validate_python(text) == pytest.approx(mpa, rel=1e-4)


def test_converts_arrays():
    np.testing.assert_allclose(units.convert([32, 212, np.nan], "°F", "degC"), [0, 100, np.nan], atol=1e-9)


@pytest.mark.parametrize(
    ("kind", "typed", "value"),
    [(units.Share, "6 %", 0.06), (units.Share, 0.06, 0.06), (units.Angle, 45, 45), (units.Length, "700 mm", 0.7)],
)
def test_fields_hold_the_metric_number(kind, typed, value):
    assert TypeAdapter(kind).validate_python(typed) == value


@pytest.mark.parametrize(("kind", "typed"), [(units.Share, 6), (units.Angle, float("nan")), (units.Length, 1.2)])
def test_fields_refuse_doubtful_numbers(kind, typed):
    with pytest.raises(ValidationError):
        TypeAdapter(kind).validate_python(typed)


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(st.text("0123 .,-e/()^*mftK°%'\"", max_size=12))
def test_any_text_gives_a_finite_number_or_a_refusal(text):
    try:
        value = units.parse(f"1{text}", "m")
    except InputError:
        return
    assert np.isfinite(value)
