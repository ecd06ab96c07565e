"""The study's 250 trainings against scikit-learn's MLPRegressor in a loop: python benchmarks/load_trainings.py [N]

Both get the same splits and one core. castwell takes validation points out of each 85 %, so scikit-learn is run both on
the points that are left and on all of them.
It is run on the first N splits only (25 by default), and its time is scaled to 250. R² is the median over those N.
"""

import sys
import time
import warnings
from itertools import product

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPRegressor
from threadpoolctl import threadpool_limits

from castwell.load.study.experiment import simulate_piles
from castwell.load.training.descent import TEST, TRAIN, Descent, split, train_together
from castwell.load.training.evaluation import r_squared
from castwell.load.training.refining import points_of

SPLITS = 250
RIVALS = [
    {"solver": "lbfgs", "max_iter": 200},
    {"solver": "lbfgs", "max_iter": 500},
    {"solver": "lbfgs", "max_iter": 1500},
    {"solver": "adam", "max_iter": 500, "learning_rate_init": 0.03, "n_iter_no_change": 500},
]


def main(compared):
    points = points_of(simulate_piles(1))
    roles = split(np.arange(len(points.pile)), SPLITS, np.random.default_rng(1))
    train_together(points.inputs, points.base_kpa, roles[:1], Descent(loops=1), 1)  # compiles, or loads the kernel
    for descent in (Descent(), Descent(2_000_000, centred=False, checks=48)):
        began = time.process_time()
        networks = train_together(points.inputs, points.base_kpa, roles, descent, 1, threads=1).networks
        seconds = time.process_time() - began
        r2 = r_squared(points.base_kpa, networks.predict(points.inputs), roles == TEST)
        name = "castwell, centred" if descent.centred else "castwell, the paper's descent"
        print(f"{name:46} {seconds:6.2f} s  R² {np.median(r2[:compared]):.3f}")

    # Standardised data suit scikit-learn better than the paper's scaling from 0 to 1.
    x, y = ((each - each.mean(0)) / each.std(0) for each in (points.inputs, points.base_kpa))
    taught = {"the same points": roles == TRAIN, "all 85 %": roles != TEST}
    for (which, rows), options in product(taught.items(), RIVALS):
        began, r2 = time.process_time(), []
        for number, held in enumerate(roles[:compared] == TEST):
            network = MLPRegressor(
                hidden_layer_sizes=(20,), activation="logistic", tol=0, random_state=number, **options
            )
            r2.append(network.fit(x[rows[number]], y[rows[number]]).score(x[held], y[held]))
        seconds = (time.process_time() - began) * SPLITS / compared
        name = f"MLPRegressor, {options['solver']} × {options['max_iter']}, {which}"
        print(f"{name:46} {seconds:6.2f} s  R² {np.median(r2):.3f}")


if __name__ == "__main__":
    warnings.simplefilter("ignore", ConvergenceWarning)
    with threadpool_limits(1):
        main(int(sys.argv[1]) if len(sys.argv) > 1 else 25)
