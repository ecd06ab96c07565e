"""The formulas for crack control against fib's library, structuralcodes. Each gives the worst difference, in %."""

from itertools import product

import numpy as np

from castwell.concrete.strength import Solid, tensile_strength
from castwell.slab.physics import crack_width
from castwell.slab.physics.crack_width import Bars

_SOLIDS = {
    Solid(mpa, tensile_strength(mpa), 33_000, rate): kind
    for mpa, (rate, kind) in product((25, 40), {"slow": "S", "normal": "N", "fast": "R"}.items())
}
_THICKNESSES_MM = (300, 500, 2000)


def _code():
    from structuralcodes.codes import ec2_2004

    return ec2_2004


def _worst(pairs):
    return 100 * max(abs(own / theirs - 1) for own, theirs in pairs)


def spacing_and_width():
    code, pairs = _code(), []
    for bar, cover, spacing, thickness in product((16, 32), (40, 75), (100, 200), _THICKNESSES_MM):
        bars = Bars(bar / 1e3, cover / 1e3, spacing / 1e3)
        depth = code.hc_eff(thickness, thickness - cover - bar / 2, 0) if thickness > 1000 else None
        depth = depth or min(2.5 * (cover + bar / 2), thickness / 2)  # its h/3 is for bending
        ratio = code.rho_p_eff(1e3 / spacing * np.pi * bar**2 / 4, 0, 0, 1e3 * depth)
        apart = code.sr_max_close(cover, bar, ratio, code.k1("bond"), code.k2(1))
        pairs.append((1e3 * bars.crack_spacing_m(thickness / 1e3), apart))
        pairs.append((1e3 * crack_width.edge_width_m(bars, thickness / 1e3, 3e-4, 1e-4), code.wk(apart, 2.5e-4)))
    sparse = Bars(0.016, 0.04, (code.w_spacing(40, 16) + 10) / 1e3)
    return _worst([*pairs, (1e3 * sparse.crack_spacing_m(2.0), code.sr_max_far(2000, 0))])


def least_steel():
    code = _code()
    return _worst(
        (
            crack_width.least_steel(mm / 1e3, 2.9, 500),
            code.As_min(1e3 * mm / 2, 500, 2.9, code.k(mm), code.kc_tension()),
        )
        for mm in _THICKNESSES_MM
    )


def growth():
    code, pairs = _code(), []
    for (solid, kind), age_d in product(_SOLIDS.items(), (3, 7, 28)):
        share, mean = code.beta_cc(age_d, code.s_time_development(kind)), code.fcm(solid.specified_mpa)
        pairs.append((crack_width.tensile_mpa(solid, age_d), code.fctm_time(code.fctm(solid.specified_mpa), share, 1)))
        pairs.append((crack_width.modulus_mpa(solid, age_d), code.Ecm_time(mean, share * mean, solid.modulus_mpa)))
    return _worst(pairs)


def shrinkage():
    code, pairs = _code(), []
    for (solid, kind), age_d, size, humidity in product(_SOLIDS.items(), (28, 18_250), (250, 4000), (50, 85)):
        sealed = code.eps_ca(code.beta_as(age_d), code.eps_ca_inf(solid.specified_mpa))
        mean = code.fcm(solid.specified_mpa)
        basic = code.eps_cd_0(code.alpha_ds1(kind), code.alpha_ds2(kind), mean, code.beta_RH(humidity))
        dried = code.eps_cd(code.beta_ds(age_d, 0, size), code.k_h(size), basic)
        pairs.append((crack_width.autogenous_shrinkage(solid, age_d), sealed))
        pairs.append((crack_width.drying_shrinkage(solid, size / 1e3, humidity / 100, age_d), dried))
    return _worst(pairs)
