import numpy as np
import pytest

from castwell.concrete.binders import Binder, Cement
from castwell.concrete.strength import Solid


@pytest.mark.parametrize("blend", [Binder(fly_ash=0.3), Binder(slag=0.6), Binder(fly_ash=0.3, fly_ash_lime=0.25)])
def test_fly_ash_and_slag_hold_back_the_early_heat(blend):
    assert blend.mix(350).released_kj_kg(24) < 0.9 * Binder().mix(350).released_kj_kg(24)


@pytest.mark.parametrize("slag", [0, 0.4, 0.8])
def test_no_binder_releases_more_than_all_of_its_heat(slag):
    assert Binder(slag=slag, water_ratio=0.8).mix(350).q_max_kj_kg < (1 - slag) * Cement().heat_kj_kg + slag * 461


def test_strength_grows_from_setting_to_28_days():
    np.testing.assert_allclose(Solid(30, 2.9, 33_600, sets_h=8).growth([8, 672, 5000]), [0, 1, 1], atol=1e-9)


def test_fly_ash_lowers_the_activation_energy_and_slag_raises_it():
    ash, plain, slag = (blend.mix(350).activation_kj_mol for blend in (Binder(fly_ash=0.3), Binder(), Binder(slag=0.6)))
    assert 30 < ash < plain < slag < 60
