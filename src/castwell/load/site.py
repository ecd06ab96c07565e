"""A site's load tests together: what its gauged piles measured, for the estimates of the others."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from castwell.core.errors import InputError
from castwell.core.pile import PileFile, read_pile_file
from castwell.load.checking import analyse
from castwell.load.config import LoadTest
from castwell.load.io.files import read_recording
from castwell.load.model.case import GaugeForces
from castwell.load.model.fit import WORST_MISFIT, fit
from castwell.load.model.neighbours import GaugedPile, SiteEvidence
from castwell.load.processing.estimates import case_of
from castwell.report.method import Checked, Review


def learn_site(piles: Iterable[PileFile | Path | str]) -> SiteEvidence | None:
    """What the gauged piles among these showed of the ground. Give it to `check` as ``site``.

    Parameters
    ----------
    piles
        Pile files with a ``[load]`` table, or their paths. A pile counts if its gauges measured its base, and a
        load-transfer model follows them. One that is refused is passed over, since its own check says why.

    Returns
    -------
    None if no pile counts.
    """
    found = []
    for pile in piles:
        with suppress(InputError):
            found.append(_gauged(pile if isinstance(pile, PileFile) else read_pile_file(pile)))
    gauged = tuple(each for each in found if each is not None)
    return SiteEvidence(gauged) if gauged else None


def prepare(piles: Sequence[PileFile], **settings: Any) -> dict[str, Any]:
    site = learn_site(piles) if len(piles) > 1 else None
    return {"site": site} if site else {}


def review(checked: Sequence[Checked], **settings: Any) -> Review:
    results: list[Any] = [each.result for each in checked]
    learnt = dict.fromkeys(name for result in results for base in result.base for name in base.learnt_from)
    remark = f"The gauges of {', '.join(learnt)} were used to estimate the bases of similar piles near them."
    return Review(checked, [remark] if learnt else [])


def _gauged(file: PileFile) -> GaugedPile | None:
    test = file.section("load", LoadTest)
    if test.installation != "bored" or not read_recording(test, test.pile_as_tested(file.pile)).strains:
        return None
    analysis = analyse(file)
    result, setting = analysis.result, analysis.setting
    if not result.gauges or not any(base.source == "gauges" for base in result.base) or setting.toe_soil == "rock":
        return None
    head_down = None if setting.cell_m else case_of(setting, analysis.curve, None, None)
    if (case := analysis.fit.case if analysis.fit else head_down) is None:
        return None
    below = [level for level in result.gauges.levels if level.depth_m > setting.cell_m]
    loads, wanted = np.array(result.gauges.load_kn), case.down.load_kn
    shares = [(np.array(level.force_kn, float) - level.residual_kn) / loads for level in below]
    at_steps = [np.where(wanted > 1.02 * loads.max(), np.nan, np.interp(wanted, loads, each)) for each in shares]
    fitted = fit(case, gauges=GaugeForces(np.array([level.depth_m for level in below]), np.array(at_steps)))
    return GaugedPile.of(setting, fitted.normal) if fitted.misfit <= WORST_MISFIT else None
