"""A clear verdict must be earned: no slip in one input turns a bad pile good."""

from dataclasses import replace

import numpy as np
import pytest

from castwell.core.errors import InputError
from castwell.core.pile import pile_file_from
from castwell.echo import check, read_recording, write_recording
from castwell.echo.method import ECHO


def neck(top, ratio):
    return {"defect": [{"top": f"{top:.2f} m", "bottom": f"{top + 0.8:.2f} m", "impedance_ratio": ratio}]}


def told(file, pile=None, **echo):
    keys = {"diameter": "600 mm", "length": "14 m", "echo": file.tables["echo"] | echo}
    return pile_file_from(keys | (pile or {}), file.path)


@pytest.mark.parametrize("length_m", [11, 12.2, 12.6, 12.9, 13.5, 15, 15.9, 17])
def test_a_length_whose_interval_excludes_the_design_is_never_clear(struck, length_m):
    result = check(struck(world={"length": f"{length_m} m"}))
    assert (result.verdict == "clear") == (result.length_interval[0] <= 14 <= result.length_interval[1])
    assert (result.verdict == "clear") == (12.8 < length_m < 15.5)


def site_results(piles):
    settings = ECHO.site.prepare(piles)
    return [check(pile, **settings) for pile in piles]


def test_a_known_length_that_needs_an_odd_speed_clears_no_pile(struck):
    known, other = site_results(
        [
            struck("K", {"length": "12.5 m"}, {"length_is": "known"}),
            struck("P", {"length": "12 m", "wave_speed": "3700 m/s"}),
        ]
    )
    assert (known.verdict, other.verdict, other.wave_speed_source) == ("inconclusive", "inconclusive", "assumed")
    assert "echo.known_misfits" in known.codes and "echo.speed_disputed" in other.codes


def test_a_known_pile_must_agree_with_the_other_known_ones(struck):
    worlds = [{"wave_speed": "3700 m/s", "seed": n, "length": "14 m" if n else "12 m"} for n in range(4)]
    odd, *others = site_results([struck(f"K{n}", world, {"length_is": "known"}) for n, world in enumerate(worlds)])
    assert (odd.verdict, odd.wave_speed_m_s) == ("anomaly", pytest.approx(3700, rel=0.01))
    assert [each.verdict for each in others] == ["clear"] * 3


def test_an_impossible_stated_speed_clears_no_short_pile(struck):
    assert "echo.odd_speed" in check(struck(world={"length": "10.8 m"}, echo={"wave_speed": "5200 m/s"})).codes


def test_what_the_engineer_leaves_out_is_still_said(struck):
    sound, necked = (
        read_recording(struck(name, world).path.with_suffix(".csv")) for name, world in (("S", {}), ("N", neck(5, 0.5)))
    )
    file = struck(echo={"leave_out": [6, 7]})
    write_recording(file.path.with_suffix(".csv"), replace(sound, blows=np.vstack([sound.blows, necked.blows[:2]])))
    result = check(file)
    assert result.verdict == "clear" and {"echo.left_out_shows", "echo.overrides"} <= set(result.codes)
    assert "echo.dissent" in check(told(file, leave_out=[1])).codes


def test_copies_of_a_blow_prove_no_more_than_that_blow(struck):
    def copy(blows):
        blows[1:] = blows[0] * np.array([[1], [-9.81]])

    def noisy(count, spoil):
        return check(struck(world={"blows": count, "noise": 0.02}, echo={"limits": {"min_blows": 2}}, spoil=spoil))

    result = noisy(3, copy)
    assert (result.verdict, result.blows_used) == ("inconclusive", 1)
    assert [each.cause for each in result.rejected] == ["a copy"] * 2
    assert result.processing.noise > noisy(3, None).processing.noise


def rewritten(file, change):
    path = file.path.with_suffix(".csv")
    path.write_text("\n".join(change(path.read_text().splitlines())))
    return file


def with_sound_blows(file, sound, rng, heading="{}"):
    """From one to five sound blows join two to five of the bad pile's, whose headings may have been changed."""
    own, count = read_recording(file.path.with_suffix(".csv")), rng.integers(2, 6)
    blows = np.vstack([own.blows[:count], sound.blows[: rng.integers(1, 6)]])
    write_recording(file.path.with_suffix(".csv"), replace(own, blows=blows))

    def renamed(lines):
        names = (heading.format(name) if 0 < n <= count else name for n, name in enumerate(lines[0].split(",")))
        return [",".join(names), *lines[1:]]

    return rewritten(file, renamed)


def with_sound_file(file, sound, rng):
    write_recording(file.path.with_name("again.csv"), sound)
    return told(file, readings=[file.tables["echo"]["readings"], "again.csv"][:: rng.choice([-1, 1])])


def in_heading(old, new):
    return lambda file, *_: rewritten(file, lambda lines: [lines[0].replace(old, new), *lines[1:]])


SLIPS = {
    "seconds for ms": in_heading("time_ms", "time_s"),
    "microseconds for ms": in_heading("time_ms", "time_us"),
    "no unit of time": in_heading("time_ms", "time"),
    "velocity for acceleration": in_heading("(m/s2)", "(m/s)"),
    "time swapped with a blow": in_heading("time_ms,acceleration_1 (m/s2)", "acceleration_1 (m/s2),time_ms"),
    "feet for metres": lambda file, *_: told(file, {"length": "14 ft"}),
    "inches for cm": lambda file, *_: told(file, {"diameter": "60 in"}),
    "no length": lambda file, *_: told(file, {"length": None}),
    "marked as known": lambda file, *_: told(file, length_is="known"),
    "cut short": lambda file, _, rng: rewritten(file, lambda lines: lines[: rng.integers(80, 450)]),
    "start lost": lambda file, _, rng: rewritten(file, lambda lines: [lines[0], *lines[rng.integers(40, 250) :]]),
    "columns dropped": lambda file, *_: rewritten(file, lambda lines: [",".join(x.split(",")[:2]) for x in lines]),
    "sound blows added": with_sound_blows,
    "its own blows renamed": lambda *all_: with_sound_blows(*all_, heading="east {}"),
    "a sound file added": with_sound_file,
}


@pytest.mark.parametrize("slip", SLIPS)
@pytest.mark.parametrize("seed", range(4))
def test_no_slip_turns_a_bad_pile_good(struck, slip, seed):
    rng, brief = np.random.default_rng([seed, len(slip)]), {"duration": "16 ms", "seed": seed}
    sound = read_recording(struck("S", brief | {"seed": 9}).path.with_suffix(".csv"))
    flaw = neck(rng.uniform(2.5, 10), rng.uniform(0.4, 0.7)) if seed % 2 else {"length": f"{rng.uniform(8, 12):.1f} m"}
    file = struck(world=brief | flaw)
    assert check(file).verdict == "anomaly"
    try:
        verdict = check(SLIPS[slip](file, sound, rng)).verdict
    except InputError:
        verdict = "refused"
    assert verdict != "clear"
