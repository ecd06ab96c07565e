import re
import subprocess
import sys
from datetime import date

import numpy as np
import pytest
from matplotlib.text import Text
from scipy.signal import lfilter

from castwell.core.errors import InputError
from castwell.core.pile import pile_file_from
from castwell.echo import analyse, check
from castwell.echo.method import ECHO
from castwell.report.blocks import Plot
from castwell.report.html import render_html


def refused(code):
    return pytest.raises(InputError, check=lambda error: error.code == code)


def change(top, bottom, ratio, **more):
    return {"defect": [{"top": f"{top} m", "bottom": f"{bottom} m", "impedance_ratio": ratio, **more}]}


STIFF = {"soil": [{"top": "3 m", "shear_wave_speed": "450 m/s"}], "toe_shear_wave_speed": "700 m/s"}


@pytest.mark.parametrize("signal", ["acceleration", "velocity"])
def test_a_sound_pile_is_clear_and_says_what_it_could_not_see(struck, signal):
    result = check(struck(world={"wave_speed": "3800 m/s"}, echo={"signal": signal}))
    assert (result.verdict, result.defects, result.rejected) == ("clear", (), ())
    assert result.toe_ms == pytest.approx(2 * 14 / 3.8, rel=0.01)
    assert result.length_interval[0] < 14 < result.length_interval[1]
    assert result.unseen[0].top_m == 0 and 0.5 <= result.mildest_neck <= 0.8
    assert [each.code for each in result.weighing("scope")] == ["echo.assessed", "echo.shortfall"]


def test_a_neck_is_sized_and_its_repeat_is_no_second_neck(struck):
    analysis = analyse(struck(world=change(4, 4.9, 0.4)))
    (neck,), result = analysis.result.defects, analysis.result
    assert (result.verdict, neck.top_m) == ("anomaly", pytest.approx(4, abs=0.25))
    assert neck.ratio_interval[0] < 0.4 < neck.ratio_interval[1]
    assert (result.repeats[0].of, result.repeats[0].depth_m) == ("neck", pytest.approx(8, abs=0.5))
    profile = result.profile
    assert (neck.fit, profile.explained > 0.95) == ("needed", True)
    assert np.interp([2, 4.45, 9], profile.depth_m, profile.ratio) == pytest.approx([1, 0.4, 1], abs=0.12)


def test_a_mild_neck_shows_within_its_stated_reach(struck):
    reach = check(struck()).reach
    assert [each.depth_m for each in reach] == sorted(each.depth_m for each in reach)
    top = 0.8 * reach[0].depth_m
    (neck,) = check(struck(world=change(top, top + 1, reach[0].impedance_ratio))).defects
    assert neck.top_m == pytest.approx(top, abs=0.5)


def test_a_lingering_push_is_no_shallow_neck(struck):
    def linger(blows):
        blows += 0.6 * lfilter([0.04], [1, -0.96], blows)

    assert check(struck(spoil=linger)).verdict == "clear"


def test_a_return_to_the_design_size_below_overbreak_is_no_neck(struck):
    result = check(struck(world=change(3, 6.2, 1.35)))
    assert result.verdict == "clear"
    assert np.interp([4.6, 9], result.profile.depth_m, result.profile.ratio) == pytest.approx([1.35, 1], abs=0.13)


def test_a_long_gentle_loss_is_not_clear(struck):
    result = check(struck(world=change(4, 10, 0.65, taper=True)))
    assert result.verdict != "clear" and np.interp(7, result.profile.depth_m, result.profile.ratio) < 0.85


def test_a_bulge_is_no_defect(struck):
    result = check(struck(world=change(6, 7.5, 1.5)))
    assert (result.verdict, [round(bulge.top_m) for bulge in result.bulges]) == ("clear", [6])


@pytest.mark.parametrize("top", [0.6, 1.0, 1.8])
def test_a_crack_near_the_head_is_never_clear(struck, top):
    assert check(struck(world=change(top, top + 0.02, 0.01))).verdict != "clear"


def test_the_stated_shortfall_is_the_one_that_shows(struck):
    shortfall = check(struck()).shortfall_seen_m
    beyond, within = (check(struck(world={"length": f"{14 - shortfall + more:.2f} m"})) for more in (-0.3, 0.5))
    assert (beyond.verdict, beyond.short, beyond.defects, within.short) == ("anomaly", True, (), False)


def test_a_lost_toe_is_inconclusive_but_needs_no_retest(struck):
    result = check(struck(world=STIFF, length="28 m"))
    assert (result.verdict, result.toe_ms, result.retest) == ("inconclusive", None, False)
    assert result.summary == f"No anomaly down to {result.seen_to_m:.1f} m."


def test_a_record_that_ends_too_soon_needs_a_retest(struck):
    result = check(struck(world={"duration": "10 ms"}, length="25 m", diameter="900 mm"))
    assert (result.verdict, result.retest) == ("inconclusive", True)


def test_a_pile_outside_the_training_is_never_clear(struck):
    assert "echo.untrained" in check(struck(diameter="4.5 m")).codes


def test_the_design_length_may_be_unknown(struck):
    result = check(struck(world={"length": "9 m"}, length=None))
    assert (result.length_m, result.short, result.design_length_m) == (pytest.approx(9, rel=0.02), False, None)
    assert (result.verdict, result.retest) == ("inconclusive", False) and "echo.no_design_length" in result.codes
    assert (
        check(struck(world={"length": "9 m"}, length=None, echo={"limits": {"min_length": "8 m"}})).verdict == "clear"
    )
    with refused("echo.no_length_to_know"):
        check(struck(world={"length": "9 m"}, length=None, echo={"length_is": "known"}))


def test_a_designed_step_and_a_trimmed_head_are_no_defects(struck):
    wide = [{"top": "0 m", "bottom": "7 m", "diameter": "780 mm"}]
    result = check(struck(segment=wide, head_elevation="5 m", echo={"head_elevation": "3 m"}))
    assert (result.verdict, result.length_m, result.head_m) == ("clear", pytest.approx(12, rel=0.02), 2)


@pytest.mark.parametrize(("width", "contact"), [("0.6 m", "1 ms"), ("2.2 m", "2 ms")])
def test_square_piles_and_barrettes_are_read(struck, width, contact):
    section, hammer = {"diameter": None, "width": width, "thickness": "0.6 m"}, {"contact_time": contact}
    sound, necked = (check(struck(world=hammer | flaw, **section)) for flaw in ({}, change(6, 7, 0.5)))
    assert (sound.verdict, sound.length_m) == ("clear", pytest.approx(14, rel=0.03))
    assert (necked.verdict, necked.defects[0].top_m) == ("anomaly", pytest.approx(6, abs=0.6))


def test_the_day_of_the_test_and_its_instrument_are_kept(struck):
    result = check(struck(cast="2026-03-02T14:00:00", echo={"tested": date(2026, 3, 6), "instrument": "PET 17"}))
    assert (result.age_h, result.instrument) == (96, "PET 17") and "echo.young" in result.codes


@pytest.mark.parametrize("world", [change(4, 4.9, 0.4) | {"force": True}, {"length": "9 m"}, STIFF])
def test_us_units_change_every_word_and_no_number(struck, world):
    told = {"limits": {"min_length": "13 m"}, "wave_speed": "4000 m/s"}
    si, us = (analyse(struck(world=world, echo=told, units=units)) for units in ("si", "us"))
    assert (us.result.verdict, us.result.length_m, us.result.defects) == (
        si.result.verdict,
        si.result.length_m,
        si.result.defects,
    )
    report = ECHO.report(us)
    drawn = [
        text.get_text() for block in report.blocks if isinstance(block, Plot) for text in block.figure.findobj(Text)
    ]
    words = " ".join([repr(report), *drawn]).replace("m/s2", "")
    assert "45.9 ft" in words and not re.findall(r"[\d(] ?(?:m|mm|m/s|MN/m|mm/s)\b", words)


def test_a_second_hit_in_one_of_two_blows_is_no_defect(struck):
    def bounce(blows):
        blows[0, 180:] += 0.25 * blows[0, :-180]

    assert check(struck(world={"blows": 2}, spoil=bounce)).verdict == "inconclusive"
    assert check(struck(world={"blows": 2} | change(7, 8, 0.6))).verdict == "anomaly"


def spoil(blows):
    blows[0] = blows[0].clip(-0.6 * blows[0].max(), 0.6 * blows[0].max())
    blows[2, 200:] += 0.4 * blows[2, :-200]
    blows[4] = np.random.default_rng(0).normal(size=blows.shape[1])
    blows[5, 150:] += 0.3 * blows[5].max() * np.sin(np.arange(blows.shape[1] - 150) / 12)


def test_bad_blows_are_named_and_left_out(struck):
    result = check(struck(world={"blows": 9}, spoil=spoil))
    causes = {each.blow: each.cause for each in result.rejected}
    assert causes == {"1": "clipped", "3": "double hit", "5": "no blow", "6": "inconsistent"}
    assert (result.verdict, result.blows_used) == ("clear", 5)


@pytest.mark.parametrize("make", [np.zeros, np.ones, np.random.default_rng(1).standard_normal])
def test_a_record_without_a_blow_needs_a_retest(struck, make):
    analysis = analyse(struck(spoil=lambda blows: np.copyto(blows, make(blows.shape))))
    assert (analysis.result.verdict, analysis.result.retest, analysis.result.length_m) == ("inconclusive", True, None)


def test_sign_scale_and_offset_change_nothing(struck):
    plain = check(struck(world=change(5, 6, 0.5)))
    other = check(struck(world=change(5, 6, 0.5), spoil=lambda blows: np.copyto(blows, 7 - 300 * blows)))
    assert other.toe_ms == pytest.approx(plain.toe_ms, abs=1e-3)
    assert other.defects[0].impedance_ratio == pytest.approx(plain.defects[0].impedance_ratio, abs=2e-3)


def test_overrides_are_obeyed_and_reported(struck):
    picks = [{"kind": "nothing", "depth": "5 m"}, {"kind": "neck", "depth": "9 m", "impedance_ratio": 0.7}]
    told = {"toe": "7.2 ms", "pick": picks, "leave_out": 2, "gain": 3, "low_pass": "1.5 kHz", "high_pass": "0 Hz"}
    analysis = analyse(struck("<b>", change(5, 6, 0.5), told | {"wave_speed": "3900 m/s", "readings": "<b>.csv"}))
    result, page = analysis.result, render_html(ECHO.report(analysis))
    assert (result.length_m, [neck.top_m for neck in result.defects]) == (pytest.approx(14.04), [9])
    assert (result.processing.gain, result.processing.low_pass_hz, result.blows_used) == (3, 1500, 4)
    assert "toe at 7.2 ms" in page and "1500 Hz, set by the engineer" in page and "<b>" not in page
    with refused("echo.no_such_blow"):
        check(struck(echo={"leave_out": [8]}))


@pytest.mark.parametrize(
    ("limits", "verdict"),
    [({"min_length": "12 m"}, "clear"), ({"min_length": "13 m"}, "inconclusive"),
     ({"min_impedance_ratio": 0.5}, "clear"),
     ({"min_length": "14.6 m"}, "inconclusive"),
     ({"min_length": "17 m"}, "anomaly"),
     ({"min_blows": 6}, "inconclusive"), ({"min_impedance_ratio": 0.95}, "inconclusive")],
)  # fmt: skip
def test_limits(struck, limits, verdict):
    assert check(struck(echo={"limits": limits})).verdict == verdict


def test_mobility_gives_the_section_the_length_and_the_stiffness(struck):
    mobility = check(struck(world={"force": True, "ringing": 0})).mobility
    rigidity, spring = 2400 * 4000**2 * np.pi * 0.3**2, 2.75 * 1800 * 150**2
    wave = np.sqrt(spring / rigidity)
    toe = 4 * 1800 * 250**2 * 0.3 / 0.65 / (rigidity * wave)
    static = rigidity * wave * (toe + np.tanh(14 * wave)) / (1 + toe * np.tanh(14 * wave))
    assert mobility.mobility_mm_s_kn == pytest.approx(mobility.design_mobility_mm_s_kn, rel=0.05)
    assert mobility.peak_spacing_hz == pytest.approx(4000 / 28, rel=0.03)
    assert static < 1e6 * mobility.stiffness_mn_m < 1.35 * static  # damping adds to it


def real_check(path, diameter, length):
    return check(
        pile_file_from({"diameter": f"{diameter} m", "length": f"{length} m", "echo": {"readings": path}}, path)
    )


@pytest.mark.parametrize("diameter", [0.3, 0.5, 0.9])
@pytest.mark.parametrize("error", [0.9, 1.0, 1.1])
def test_the_real_records(real, diameter, error):
    pet = real_check(next(real.glob("A_9*")), diameter, 12.4 * error)
    assert 6.16 <= pet.toe_ms <= 6.24 and not pet.defects
    assert {"echo.ringing", "echo.odd_ringing"} & set(pet.codes)
    snc = real_check(next(real.glob("*.snc")), diameter, round(5.86 * error, 2))
    assert (round(snc.length_m, 2), snc.repeats[0].of) == (5.86, "toe")
    assert snc.verdict == "clear" or (error != 1 and len(snc.reasons) == 1 and not snc.suspects)


def test_the_real_records_that_cant_be_read(real):
    zbl = real_check(real / "ZBL1.txt", 0.1, 15)
    assert (
        zbl.messages[0].values["cause"] == "clipped" and zbl.retest and zbl.length_m is None and len(zbl.rejected) == 12
    )
    with refused("echo.bad_rate"):
        real_check(real / "signal.txt", 0.6, 10)


def test_a_check_imports_nothing_heavy():
    code = (
        "import sys, castwell.echo.method; print({'jax', 'scipy', 'numba', 'matplotlib', 'sklearn'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
