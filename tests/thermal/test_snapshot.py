from dataclasses import replace

import numpy as np
import pytest

from castwell.report.html import render_html
from castwell.thermal.method import THERMAL

LIMIT = {"limits": {"max_radius_loss": "6 %"}}


def probed(site, at=24.0, stated=None, **told):
    """Each tube is read once, a quarter of an hour after the last."""
    kept = site.hours == at
    hours = site.hours + site.wire / 4 - 0.375 if stated is None else np.full(len(kept), stated)
    return site.analyse(np.where(kept, site.values, np.nan), replace(site.readings, hours=hours), **told)


def test_a_probe_with_no_time_gets_the_effective_radius_and_is_told_so(sound):
    result = probed(sound, stated=np.nan, thermal=LIMIT).result
    assert (result.verdict, result.snapshot, result.defects, result.mix) == ("inconclusive", True, (), None)
    assert "thermal.snapshot" in result.codes
    assert [limit.met for limit in result.limits] == [True]
    assert [(part.top_m, part.bottom_m) for part in result.unseen] == [(0, 1.2), (10.8, 12)]
    assert np.nanmean(np.array(result.effective_radius.radius_m, float)) == pytest.approx(0.6, abs=1e-3)


@pytest.mark.parametrize("stated", [None, np.nan])
def test_a_neck_never_meets_the_users_limit(site, stated):
    neck = site(
        simulate={"defect": [{"kind": "neck", "top": "6 m", "bottom": "7 m", "bite": "80 mm"}], "duration": "25 h"}
    )
    analysis = probed(neck, stated=stated, thermal=LIMIT)
    (limit,) = analysis.result.limits
    assert (analysis.result.verdict, limit.status != "met") == ("anomaly", True)
    assert THERMAL.strip(analysis).title == ("Temperature" if stated else "Temperature at 24 h")
    page = render_html(THERMAL.report(analysis))
    assert ("nan h" in page, "network" in page) == (False, stated is None)


def test_an_end_is_judged_once_the_temperature_beyond_it_is_given(site, sound):
    told = LIMIT | {"effective_radius": {"toe": {"temperature": "14 degC"}}}
    soft = site(simulate={"defect": [{"kind": "soft_toe", "top": "11.4 m", "bottom": "12 m"}], "duration": "25 h"})
    verdicts = [probed(pile, stated=np.nan, thermal=told).result.verdict for pile in (sound, soft)]
    assert verdicts == ["inconclusive", "anomaly"]


def test_a_snapshot_meets_no_limit_that_it_cannot_see(sound):
    early = probed(sound, at=2.0, thermal=LIMIT).result
    assert (early.limits[0].status, "thermal.early_snapshot" in early.codes) == ("untested", True)
    mild, hot = (probed(sound, thermal={"limits": {"max_temperature": f"{c} degC"}}).result for c in (70, 30))
    assert (mild.limits[0].status, hot.verdict) == ("untested", "anomaly")
