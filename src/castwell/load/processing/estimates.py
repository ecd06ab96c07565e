"""The base resistance without gauges. Many splits between shaft and base fit one curve, so it is only an estimate."""

from typing import NamedTuple

import numpy as np

from castwell.core.names import listed
from castwell.core.reasons import Message
from castwell.load import messages
from castwell.load.model.case import Case, Estimate, PileInGround, Steps
from castwell.load.model.fit import WORST_MISFIT, TransferFit, fit
from castwell.load.model.neighbours import SiteEvidence
from castwell.load.model.trained import LoadModel
from castwell.load.processing.curve import Curve, spread
from castwell.load.recording import Array
from castwell.load.result import BaseResistance, BaseStep, Source

_MOST_STEPS = 40
SAYS_LITTLE = 3.0
"""The curve says little if the top of the base's interval is more than this many times its bottom."""


class Estimates(NamedTuple):
    """``bases`` has the one that measured better first. ``model`` names the network, if it answered."""

    bases: tuple[BaseResistance, ...] = ()
    fit: TransferFit | None = None
    model: str | None = None


def case_of(setting: PileInGround, down: Curve, up: Curve | None, toe_mm: Array | None) -> Case | None:
    """The steps that the models can use; None if there are none."""
    rows = _usable(down)
    if len(rows) == 0:
        return None
    lifted = Steps(*(each[_usable(up)] for each in up)) if up and len(_usable(up)) else None
    if toe_mm is not None and (read := ~np.isnan(toe_mm[rows])).mean() >= 0.8:
        rows = rows[read]
        return Case(setting, Steps(*(each[rows] for each in down)), lifted, np.maximum(toe_mm[rows], 0))
    return Case(setting, Steps(*(each[rows] for each in down)), lifted)


def estimate(
    case: Case, model: LoadModel, site: SiteEvidence | None, notes: list[Message], measured: bool = False
) -> Estimates:
    """A bidirectional test is fitted even without an SPT, for the sake of its top-down curve.

    A gauged neighbour stands in for an SPT, and puts the fit before the network, which knows of no neighbours.
    """
    setting = case.setting
    if setting.toe_soil == "rock":
        notes.append(messages.TOE_IN_ROCK())
        return Estimates()
    belief = site.belief(setting) if site else None
    if setting.toe_blows is None and not setting.cell_m and belief is None:
        return Estimates()
    fitted = fit(case, belief=belief)
    if belief and fitted.misfit > WORST_MISFIT:
        notes.append(messages.UNLIKE_NEIGHBOURS(names=belief.names))
        return estimate(case, model, None, notes)
    if fitted.misfit > WORST_MISFIT:
        notes.append(messages.NO_MODEL_FITS())
        return Estimates()
    if setting.toe_blows is None and belief is None:
        return Estimates(fit=fitted)
    known = (
        ["the curve"]
        if setting.toe_blows is None
        else ["the curve", "the SPT profile" if setting.profile else "N at the toe"]
    )
    known += [f"the gauges of {listed(belief.names)}"] if belief else []
    basis = f"From a load-transfer model fitted to {', '.join(known[:-1])} and {known[-1]}."
    found = fitted.base()
    bases = [_base("fit", case, found, basis, belief.names if belief else ())]
    if not measured and found.high[-1] > SAYS_LITTLE * found.low[-1]:
        notes.append(_says_little(fitted, (found.low[-1], found.high[-1])))
    if setting.toe_blows is None:
        return Estimates(tuple(bases), fitted)
    if why := model.refusal(case):
        notes.append(messages.NETWORK_DECLINES(why=why))
        return Estimates(tuple(bases), fitted)
    answer = _base("network", case, model.estimate(case), f"From {model.evidence}.")
    bases.insert(0 if model.calibration.leads and not belief else 1, answer)
    return Estimates(tuple(bases), fitted, model.identifier)


def _says_little(fitted: TransferFit, interval_kpa: tuple[float, float]) -> Message:
    gain = fitted.telltale_gain() if fitted.case.toe_mm is None else 0
    telltale = messages.TELLTALE_HELPS.format(5 * round(20 * gain)) if gain >= 0.2 else messages.TELLTALE_NO_HELP
    within_m = max(fitted.case.setting.pile.diameter_m / 2, 0.5)
    return messages.CURVE_SAYS_LITTLE(interval_kpa=interval_kpa, within_m=within_m, telltale=telltale)


def _usable(curve: Curve) -> np.ndarray:
    """Of a hold that gave two points, the first: the models know no creep."""
    rising = np.append(False, np.diff(curve.load_kn) != 0)
    plunging = np.append(False, curve.movement_mm[1:] > 1.25 * curve.movement_mm[:-1])
    rows = np.flatnonzero((rising | plunging) & (curve.load_kn > 0) & (curve.movement_mm > 0.005))
    return rows[spread(len(rows), _MOST_STEPS)]


def _base(source: Source, case: Case, found: Estimate, basis: str, learnt_from: tuple[str, ...] = ()) -> BaseResistance:
    area = case.setting.toe_area_m2
    steps = tuple(
        BaseStep(load_kn=load, base_kpa=mean, base_kn=area * mean, share=area * mean / load, interval_kpa=(low, high))
        for load, low, mean, high in zip(case.down.load_kn.tolist(), *np.array(found).tolist(), strict=True)
    )
    return BaseResistance(source=source, status="estimate", steps=steps, basis=basis, learnt_from=learnt_from)
