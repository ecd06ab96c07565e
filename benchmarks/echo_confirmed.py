"""What a dozen confirmed piles teach the echo model, on a simulated site that misleads it.

Every pile is wider down to about 4 m, where a casing stood that the design doesn't mention. That step reads as a neck.

uv run python benchmarks/echo_confirmed.py [DATASET]
"""

import sys
import tempfile
from pathlib import Path

import numpy as np

from castwell import echo
from castwell.core.pile import pile_file_from
from castwell.echo.outcomes import ConfirmedPile, Exposed
from castwell.echo.training.dataset import DATASET
from castwell.echo.training.evaluation import evaluate
from castwell.echo.training.train import train_model

CONFIRMED, FRESH = 12, 150


def pile(folder, number):
    """One in three has a real neck."""
    between, path = np.random.default_rng(number).uniform, folder / f"P{number}.toml"
    length, top, necked = between(12, 16), between(6, 10), number % 3 == 0
    changes = [{"top": "0 m", "bottom": f"{between(3.7, 4.3):.2f} m", "impedance_ratio": between(1.3, 1.5)}]
    changes += [{"top": f"{top:.2f} m", "bottom": f"{top + 0.7:.2f} m", "impedance_ratio": between(0.4, 0.7)}] * necked
    world = {
        "seed": number,
        "defect": changes,
        "wave_speed": f"{between(3850, 4150):.0f} m/s",
        "contact_time": f"{between(0.8, 1.2):.2f} ms",
        "soil": [{"shear_wave_speed": f"{between(120, 180):.0f} m/s"}],
    }
    path.touch()
    keys = {"diameter": "600 mm", "length": f"{length:.1f} m", "echo": {"readings": f"P{number}.csv"}}
    file = pile_file_from(keys | {"simulate": {"echo": world}}, path)
    echo.write_recording(path.with_suffix(".csv"), echo.simulate(file))
    return ConfirmedPile(file, (Exposed(None, 0, top), Exposed("neck", top, top + 0.7)) if necked else (Exposed(None),))


def score(name, model, piles):
    results = [(each.defects, echo.check(each.pile, model=model)) for each in piles]
    sound = [result.verdict for real, result in results if not real]
    found = [any(abs(d.top_m - real[0].top_m) < 0.7 for d in result.defects) for real, result in results if real]
    print(f"{name}: of {len(sound)} sound piles, {sound.count('anomaly')} anomaly and {sound.count('clear')} clear;")
    print(f"  {sum(found)} of {len(found)} necks found")
    elsewhere = evaluate(1000, 2, model=model, jobs=1)
    print(f"  in the model's world, {elsewhere['necks_found']:.1%} of necks found")


def main(folder, data):
    piles = [pile(folder, number) for number in range(CONFIRMED + FRESH)]
    if data is None:
        DATASET.write(data := folder / "data", 40_000, 4)
    refined = train_model(data, folder / "site.safetensors", epochs=1, outcomes=piles[:CONFIRMED])
    score("shipped", echo.load_model(), piles[CONFIRMED:])
    score("refined", refined, piles[CONFIRMED:])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        main(Path(name), Path(sys.argv[1]) if sys.argv[1:] else None)
