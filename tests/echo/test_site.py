"""A site's piles, read together; and slender piles, which are cleared to a depth."""

import pytest

from castwell.echo import check
from castwell.echo.method import ECHO
from castwell.echo.site.neighbours import SiteTraces
from castwell.report.html import render_html
from castwell.report.method import Checked, Strip

BRIEF = {"duration": "18 ms", "sample_interval": "40 us"}
SLENDER = BRIEF | {"soil": [{"top": "2 m", "shear_wave_speed": "260 m/s"}], "toe_shear_wave_speed": "500 m/s"}
NECK = {"defect": [{"top": "5 m", "bottom": "6 m", "impedance_ratio": 0.5}]}
LOG = [{"top": "0 m", "description": "sand"}, {"top": "5 m", "description": "peat"}]


def reviewed(piles):
    settings = ECHO.site.prepare(piles)
    analyses = [ECHO.analyse(pile, **settings) for pile in piles]
    checked = [Checked(pile, done.result, ECHO.strip(done)) for pile, done in zip(piles, analyses, strict=True)]
    return ECHO.site.review(checked, **settings)


def test_a_site_calibrates_its_speed_and_points_out_the_odd_pile(struck):
    slow = {"wave_speed": "3700 m/s"}
    piles = [struck(f"P{n}", slow | {"seed": n}, {"length_is": "known" if n < 3 else "design"}) for n in range(5)]
    piles += [struck("SHORT", slow | {"length": "12.2 m"}), struck("DEAD", spoil=lambda blows: blows.fill(0))]
    assert check(piles[5]).verdict == "clear"  # alone, a faster wave would explain it
    site = reviewed(piles)
    assert [each.result.verdict for each in site.checked] == ["clear"] * 5 + ["anomaly", "inconclusive"]
    assert site.checked[4].result.length_m == pytest.approx(14, rel=0.01)
    assert site.remarks[1:] == ["Unlike their neighbours: SHORT.", "Test again: DEAD."]


def test_a_site_speed_serves_only_its_own_concrete(struck):
    known = struck("K", {"wave_speed": "3600 m/s"}, {"length_is": "known"}, concrete={"name": "C25"})
    others = [struck(name, concrete={"name": name}) for name in ("c25", "C50")]
    checked = reviewed([known, *others]).checked
    assert [each.result.wave_speed_source for each in checked] == ["measured", "site", "assumed"]


def test_stored_results_are_reviewed_and_drawn_as_fresh_ones(struck):
    piles = [
        struck(f"P{n}", {"seed": n, "length": "14 m" if n else "12.5 m"}, position=[f"{n} m", "0 m"]) for n in range(6)
    ]
    fresh = reviewed(piles)
    stored = [
        Checked(
            pile,
            ECHO.result.model_validate_json(result.model_dump_json()),
            Strip.model_validate_json(strip.model_dump_json()),
        )
        for pile, result, strip in fresh.checked
    ]
    assert ECHO.site.review(stored) == fresh and fresh.remarks == ["Unlike their neighbours: P0."]
    assert "implies a wave speed" in render_html(ECHO.site.report(fresh))
    assert ECHO.inputs_of(piles[0]) == [piles[0].path.with_suffix(".csv")]


def row_of_piles(struck, worlds, **keys):
    return [
        struck(f"P{n}", BRIEF | world | {"seed": n}, position=[f"{2 * n} m", "0 m"], **keys)
        for n, world in enumerate(worlds)
    ]


def test_piles_that_neck_together_are_in_doubt_and_a_lone_neck_is_a_defect(struck):
    together = reviewed(row_of_piles(struck, [NECK] * 6, layer=LOG))
    for _, result, _ in together.checked:
        (shared,) = result.shared
        assert (result.verdict, shared.ground, shared.layer) == ("inconclusive", False, "peat below sand")
        assert "echo.shared_loss" in result.codes and "echo.neck" not in result.codes
    assert "peat below sand" in render_html(ECHO.site.report(together))
    alone = reviewed(row_of_piles(struck, [NECK] + [{}] * 5, layer=LOG))
    assert [each.result.verdict for each in alone.checked] == ["anomaly"] + ["clear"] * 5


def test_piles_of_no_known_place_share_nothing(struck):
    checked = reviewed([struck(f"P{n}", BRIEF | NECK | {"seed": n}) for n in range(6)]).checked
    assert {each.result.verdict for each in checked} == {"anomaly"}


@pytest.mark.parametrize(
    ("own", "others", "log", "ground"),
    [
        ("open", "open", LOG, True),
        ("explained", "open", [], True),
        ("open", "open", [], False),
        ("needed", "open", LOG, False),
        ("explained", "needed", LOG, False),
    ],
)
def test_a_shared_loss_is_the_ground_only_if_the_fits_and_the_log_allow(struck, own, others, log, ground):
    checked = []
    for n, pile in enumerate(row_of_piles(struck, [NECK] * 6, layer=log)):
        done = ECHO.analyse(pile)
        doubted = done.result.defects[0].model_copy(update={"fit": others if n else own, "probability": 0.4})
        checked.append(Checked(pile, done.result.adding(defects=(), suspects=(doubted,)), ECHO.strip(done)))
    assert [each.ground for each in SiteTraces(checked).shared(0)] == [ground]


@pytest.mark.parametrize("required", [{"required_depth": "6.75 m"}, {"required_diameters": 15}])
def test_a_slender_pile_is_clear_to_the_depth_that_was_set(struck, required):
    def slender(world, **echo):
        return check(struck(world=SLENDER | world, echo=echo, diameter="450 mm", length="24 m"))

    sound = slender({}, **required)
    assert (sound.verdict, sound.clear_to_m, slender({}).verdict) == ("clear", 6.75, "inconclusive")
    assert "echo.length_unverified" in sound.codes
    assert slender(NECK, **required).verdict == "anomaly"
    assert slender({"length": "6 m"}, **required).verdict != "clear"


def test_a_depth_that_the_test_does_not_reach_is_not_cleared(struck):
    result = check(struck(world=SLENDER, echo={"required_depth": "22 m"}, diameter="450 mm", length="24 m"))
    assert (result.verdict, [limit.status for limit in result.limits]) == ("inconclusive", ["untested"])


def test_the_required_depth_is_reached_at_the_slowest_wave_speed(struck):
    def slender(**echo):
        return check(struck(world=SLENDER, echo=echo, diameter="450 mm", length="24 m"))

    seen_m = slender().seen_to_m
    loose, tight = (slender(required_depth=f"{0.95 * seen_m} m", wave_speed_tolerance=it) for it in ("10 %", "2 %"))
    assert (loose.verdict, loose.limits[0].status, tight.verdict) == ("inconclusive", "untested", "clear")
    assert loose.limits[0].value == pytest.approx(0.9 * seen_m, abs=0.01)
    assert "echo.required_seen" in tight.codes and "echo.required_seen" not in loose.codes


def test_a_toe_does_not_vouch_for_a_required_depth_where_no_neck_would_show(struck):
    picked = {"toe": "12 ms", "toe_reason": "plain on the instrument", "required_depth": "22 m"}
    faded = check(struck(world=SLENDER, echo=picked, diameter="450 mm", length="24 m"))
    assert (faded.verdict, faded.limits[0].status) == ("inconclusive", "untested") and faded.length_m
    whole = check(struck(echo={"required_depth": "30 m"}))
    assert (whole.verdict, whole.limits[0].status) == ("clear", "met")


def test_a_set_depth_does_not_stand_in_for_the_toe_of_a_stout_pile(struck):
    result = check(struck(echo={"required_depth": "5 m", "toe": "none", "toe_reason": "unsure"}, length="10 m"))
    assert (result.verdict, result.clear_to_m) == ("inconclusive", None) and "echo.toe_expected" in result.codes
