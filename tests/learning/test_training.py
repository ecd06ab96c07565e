from dataclasses import replace

import numpy as np
import pytest
from scipy.special import expit

from castwell.core.errors import InputError
from castwell.learning.calibration import interval_stretch, logistic_fit
from castwell.learning.layers import dense, new_dense
from castwell.learning.training import Recipe, Task, train

TRUE = np.random.default_rng(0).normal(0, 0.25, (16, 16)).astype("f4")


def batch(rng, step):
    x = rng.standard_normal((64, 16), "f4")
    return x, 2 * x @ TRUE


def loss(xp, weights, batch):
    return ((dense(weights, "line", batch[0]) * weights["fixed.gain"] - batch[1]) ** 2).mean(), {}


WEIGHTS = new_dense(np.random.default_rng(1), "line", 16, 16) | {"fixed.gain": np.float32(2)}
TASK = Task("a line", WEIGHTS, loss, batch, [batch(np.random.default_rng(2), 0)])


@pytest.mark.parametrize("optimiser", ["muon", "adam"])
def test_training_learns_and_resumes_to_the_same_weights(tmp_path, optimiser):
    recipe = Recipe(epochs=4, steps=50, rate=0.05, seed=1, optimiser=optimiser)

    def fragile(rng, step):
        if step == 120:
            raise KeyboardInterrupt
        return batch(rng, step)

    whole, history = train(TASK, recipe)
    with pytest.raises(KeyboardInterrupt):
        train(replace(TASK, batch=fragile), recipe, tmp_path / "checkpoint")
    steps = []
    counting = replace(TASK, batch=lambda rng, step: steps.append(step) or batch(rng, step))
    resumed, resumed_history = train(counting, recipe, tmp_path / "checkpoint")
    assert whole["line.matrix"] == pytest.approx(TRUE, abs=0.02)
    assert steps[0] == 100
    assert resumed_history == history
    assert np.array_equal(resumed["line.matrix"], whole["line.matrix"])
    with pytest.raises(
        InputError,
    ) as caught:
        train(TASK, replace(recipe, seed=2), tmp_path / "checkpoint")
    assert caught.value.code == "learning.other_run"


def test_adam_cuts_its_rate_on_a_plateau_and_then_stops():
    recipe = Recipe(epochs=99, steps=1, rate=1.0, seed=1, optimiser="adam")
    history = [{"validation_loss": value} for value in [3, 2, *[2.5] * 10]]
    assert [recipe.rate_at(0, history[:n]) for n in (6, 7, 11)] == pytest.approx([1, 0.1, 0.1])
    assert [recipe.finished(history[:n]) for n in (11, 12)] == [False, True]


def test_calibration_recovers_known_chances_and_spreads():
    rng = np.random.default_rng(0)
    facts = np.column_stack([np.ones(20_000), rng.normal(size=20_000)])
    assert logistic_fit(facts, rng.random(20_000) < expit(facts @ [-1, 2])) == pytest.approx([-1, 2], abs=0.08)
    assert interval_stretch(np.tile([-1, 0, 1], (20_000, 1)), facts[:, 1]) == pytest.approx(1.645, abs=0.03)
