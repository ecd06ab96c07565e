import numpy as np
import pandas as pd
import pytest

from castwell.core.errors import InputError
from castwell.core.messages import TWO_READINGS
from castwell.thermal import read_readings


def spliced(pile, path, upper, lower, lap=(3.7, 5.3), change=lambda lower: lower):
    """The pile's wires as those of two cages, whose sensors in the lap each have errors of their own."""
    table = pd.DataFrame({"wire": pile.wire, "depth_m": pile.depth, "time_h": pile.hours, "temperature_c": pile.values})
    top, bottom = table[table.depth_m < lap[1]], table[table.depth_m > lap[0]]
    errors = np.random.default_rng(1).normal(0.1, 0.05, len(bottom)) * (bottom.depth_m < lap[1])
    bottom = change(bottom.assign(temperature_c=bottom.temperature_c + errors))
    cages = [cage.assign(wire=np.array(labels.split())[cage.wire]) for cage, labels in ((top, upper), (bottom, lower))]
    pd.concat(cages).to_csv(path / "P1.csv", index=False)
    return read_readings(path / "P1.csv")


@pytest.mark.parametrize(
    ("upper", "lower", "told"),
    [
        ("1 2 3 4", "1 2 3 4", {}),
        ("1U 2U 3U 4U", "1L 2L 3L 4L", {}),
        ("1 2 3 4", "5 6 7 8", {}),
        ("1 2 3 4", "8 7 6 5", {"azimuths": dict(zip("12348765", [0, 90, 180, 270] * 2, strict=True))}),
    ],
)
def test_spliced_wires_give_the_result_of_whole_ones(flawed, tmp_path, upper, lower, told):
    result = flawed.check(readings=spliced(flawed, tmp_path, upper, lower), thermal=told)
    (defect,), (true,) = result.defects, flawed.check().defects
    assert (defect.top_m, defect.loss) == pytest.approx((true.top_m, true.loss), abs=0.02)
    assert (defect.azimuth_deg, result.unseen) == (pytest.approx(true.azimuth_deg, abs=3), ())


def test_a_dead_end_in_the_lap_gives_way_to_the_other_cage(sound, tmp_path):
    def dead(lower):
        return lower.assign(temperature_c=lower.temperature_c.where(lower.depth_m > 5.3, -127))

    result = sound.check(readings=spliced(sound, tmp_path, "1 2 3 4", "5 6 7 8", change=dead))
    assert (result.verdict, result.unseen, result.screened) == ("clear", (), ())


@pytest.mark.parametrize("lap", [(-1, 2), (2, 9), (10, 13)])
def test_repeats_that_are_no_lap_are_still_refused(sound, tmp_path, lap):
    with pytest.raises(InputError) as refused:
        spliced(sound, tmp_path, "1 2 3 4", "1 2 3 4", lap)
    assert refused.value.code == TWO_READINGS.code


def test_cages_whose_wires_cannot_be_paired_are_refused(sound, tmp_path):
    readings = spliced(sound, tmp_path, "1 2 3 4", "5 6 7 8", change=lambda lower: lower[lower.wire > 0])
    with pytest.raises(InputError) as refused:
        sound.check(readings=readings)
    assert refused.value.key == "thermal.azimuths"
