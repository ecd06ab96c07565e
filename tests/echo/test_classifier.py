import numpy as np
import pytest

from castwell.core.errors import InputError
from castwell.echo.classifier.classifying import classify
from castwell.echo.classifier.learners import LEARNERS, Settings, cross_predict
from castwell.echo.classifier.library import Library, Sample, load_library
from castwell.echo.classifier.spectra import BIN_HZ, applies, find_bands, first_peaks
from castwell.echo.study import piles
from castwell.echo.study.experiment import simulate_site

SOUND, NECKED, BROKEN = (piles.PileKind("", lost, 0.3, 1) for lost in (0, 0.06, 0.11))


def sample(name, kind, seed):
    rng = np.random.default_rng(seed)
    return Sample(name, (0.45, 3.0), piles.strike(piles.cast(kind, rng, 0.2), 0, rng)[:6])


@pytest.fixture(scope="module")
def library():
    samples = [
        sample(f"{name}{n}", kind, n + 10 * len(name))
        for name, kind in (("sound", SOUND), ("neck", NECKED))
        for n in range(4)
    ]
    return Library(reference="sound0").with_piles(samples, {each.pile: each.pile[:-1] for each in samples})


def test_peaks_are_the_bars_resonances_and_the_gate_knows_them(library):
    amplitudes = library.samples["sound0"].amplitudes
    peaks = first_peaks(amplitudes, 5)
    assert BIN_HZ * peaks[0, 1:4] == pytest.approx(3900 / 6 * np.arange(1, 4), rel=0.04)
    assert applies(amplitudes, find_bands(peaks)).all()
    assert not applies(np.roll(amplitudes, 26, 1), find_bands(peaks)).any()


def test_a_band_holds_over_80_percent_and_widens_while_that_adds_any():
    assert find_bands(np.array([[27.0] * 9 + [28] * 8 + [29, 40, 3]]).T).tolist() == [[27, 29]]


@pytest.mark.parametrize("learner", LEARNERS)
def test_each_learner_tells_a_large_neck_in_piles_that_it_never_saw(library, learner):
    amplitudes, labels, names = library.blows()
    assert (cross_predict(Settings("peaks", 4, learner), amplitudes, labels, names) == labels).mean() > 0.85


def test_validation_by_blow_flatters_meaningless_labels():
    site = simulate_site(np.random.default_rng(0))
    own = site.defect == piles.KINDS[0].name
    names, settings = site.copy[own].astype(str), Settings("bands", learner="fine_knn")
    by_blow, by_pile = (cross_predict(settings, site.amplitudes[own], names, names, by) for by in ("blow", "pile"))
    assert (by_blow == names).mean() > 0.9 and not (by_pile == names).any()


def test_a_new_class_is_found_and_then_learnt(library, tmp_path):
    new = [sample(f"P{n}", kind, 100 + n) for n, kind in enumerate((SOUND, NECKED, BROKEN, BROKEN))]
    said = classify(library, [*new, new[0]._replace(size_m=(0.45, 9.0))])
    assert [each.label for each in said[:2]] == ["sound", "neck"]
    assert said[0].reference_distance < 1 < said[1].reference_distance
    assert [each.new_group for each in said[2:4]] == [1, 1] and said[4].status == "inconclusive"
    library.with_piles(new[2:3], {"P2": "broken"}).save(tmp_path / "site")
    assert classify(load_library(tmp_path / "site"), new[3:])[0].label == "broken"


def test_unlike_piles_are_not_learnt_together(library):
    with pytest.raises(InputError, check=lambda error: error.code == "echo.unlike_pile"):
        library.with_piles([library.samples["sound0"]._replace(pile="X", size_m=(0.9, 3.0))], {"X": "sound"})
