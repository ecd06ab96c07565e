"""``castwell load``: the networks, the paper's study and its design charts."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, Literal

from castwell.cli.learning import EPOCHS, START, WORLD, Model, learning_commands
from castwell.cli.options import Count, Json, Seed, Units, bounded, within
from castwell.core.lazy import later
from castwell.learning.declaration import Learning, LearningOption

_WAYS = {
    "fit": "the load-transfer fit",
    "unrefined": "the network, before refining",
    "refined": "the network, refined",
    "paper": "the paper's five-input network",
}


def _train(data: Path, out: Path, *, network: Any, start: Any, as_json: bool, seed: int, **more: Any) -> None:
    """On simulations, or on a table of the user's own tests."""
    from castwell.cli.show import show_json, show_table, tell
    from castwell.learning.messages import OPTION_NOT_FOR
    from castwell.load.model.trained import load_model
    from castwell.load.training import refining, table, train

    if data.is_dir():
        if start or network != "best":
            raise OPTION_NOT_FOR(data, "--start" if start else "--network", what="a folder of simulations")
        train.train_model(data, out, seed=seed, **more)
        return
    tests, notes = table.read_tests(data)
    model, r2 = refining.learn(tests, start or load_model(), choice=network, seed=seed)
    model.save(out)
    if as_json:
        show_json(r2)
    else:
        rows = [(_WAYS[way], *(f"{value:.3f}" for value in scores.values())) for way, scores in r2.items()]
        show_table(["estimate", "R² by pile", "R² by point, as in the paper"], rows)
    for note in (*notes, f"The model is {model.evidence}. Use it with `castwell load check --model`."):
        tell(str(note))


_FOR_A_TABLE = [
    START._replace(help="For a table: a model to refine, in place of the shipped one."),
    LearningOption(
        "network",
        Literal["best", "refined", "paper"],
        "best",
        "For a table: keep the shipped network refined on it, the paper's trained on it, or the better by pile.",
    ),
    LearningOption("as_json", bool, False, "For a table: print its scores as JSON."),
]
_TELLTALE = LearningOption("telltale", bool, False, "Give each pile a telltale to its toe.")
_TESTS = Learning(
    cases="tests",
    load_model=later("castwell.load.model.trained:load_model"),
    write_dataset=later("castwell.load.training.dataset:DATASET.write"),
    train=_train,
    evaluate=later("castwell.load.training.evaluation:evaluate"),
    counts={"dataset": 140_000, "evaluate": 1000},
    options={"train": [EPOCHS._replace(default=8), *_FOR_A_TABLE], "evaluate": [WORLD, _TELLTALE]},
    data="A folder that `load dataset` wrote. Or a table of your own tests, with the columns pile, load, displacement, "
    "axial_stiffness, N, distance_to_toe and base_resistance, and if known, length and diameter (or width, thickness).",
)


def chart(
    *distances: str,
    toe_n: Annotated[float, within(1, 300)],
    diameter: str | None = None,
    width: str | None = None,
    thickness: str | None = None,
    cell_depth: str | None = None,
    modulus: str = "30 GPa",
    out: Path | None = None,
    units: Units = None,
    model: Model = None,
    as_json: Json = False,
) -> None:
    """Chart the base resistance against the movement of the load, for a pile that is yet to be tested.

    Parameters
    ----------
    distances
        From the load to the toe, with a line for each, such as "50 m" "60 m". For a head-down test, the pile's length.
    toe_n
        SPT N over one diameter below the toe, in sand.
    diameter
        Such as "1200 mm"; or give a barrette's --width and --thickness.
    cell_depth
        For a bidirectional test, the cell's depth below the head.
    modulus
        Of the pile's section.
    out
        A folder for the chart.
    """
    from castwell.cli.show import show_json, show_table, tell
    from castwell.core.display import showing
    from castwell.core.pile import pile_file_from
    from castwell.load.messages import OUT_OF_RANGE
    from castwell.load.model.case import PileInGround
    from castwell.load.model.trained import load_model
    from castwell.load.report import charts
    from castwell.report.html import write_html

    if not 1 <= len(distances) <= 8:
        raise OUT_OF_RANGE(None, "the number of distances", low=1, high=8)
    cell_m = bounded(cell_depth, "m", "--cell-depth", 1, 199) if cell_depth else 0.0
    mpa, network = 1e3 * bounded(modulus, "GPa", "--modulus", 5, 250), load_model(model)
    section = {"diameter": diameter, "width": width, "thickness": thickness}
    lengths = [cell_m + bounded(each, "m", "a distance", 1, 200 - cell_m) for each in distances]
    piles = [pile_file_from(section | {"length": f"{length} m"}, Path("the options")).pile for length in lengths]
    with showing(units or "si"):
        lines = [charts.line(PileInGround(p, mpa * p.area_m2, cell_m=cell_m, toe_blows=toe_n), network) for p in piles]
        if as_json:
            show_json([line.as_json() for line in lines])
        else:
            show_table(charts.HEADER, charts.rows(lines))
        for note in charts.notes(lines, network):
            tell(note)
        if out is not None:
            write_html(charts.report(lines, network), out / "chart.html")
            tell(f"Wrote {out / 'chart.html'}")


def study(
    *,
    out: Path | None = None,
    table: Path | None = None,
    splits: Annotated[int, within(1, 2000)] = 250,
    loops: Count = 6_000_000,
    descent: Literal["centred", "paper"] = "centred",
    seed: Seed = 1,
    as_json: Json = False,
) -> None:
    """Redo the base-resistance paper's experiments on 86 simulated piles.

    Parameters
    ----------
    out
        A folder for the report, and for the simulated piles as a table that `load train` reads.
    table
        Your own tests, in place of simulated ones.
    splits
        How many random 85/15 splits.
    loops
        The most steps of the paper's own descent. The paper took 6 to 10 million.
    descent
        For the splits and the hidden nodes. Centred descent trains the same network better, and far sooner.
    """
    from castwell.cli.show import show_figures, tell
    from castwell.load.study import experiment, report
    from castwell.load.training.table import read_tests, write_tests
    from castwell.report.html import write_html

    tests, notes = read_tests(table) if table else (experiment.simulate_piles(seed), [])
    outcome = experiment.run_experiment(tests, splits=splits, loops=loops, centred=descent == "centred", seed=seed)
    show_figures(experiment.summary(outcome), as_json)
    for note in notes:
        tell(str(note))
    if out is not None:
        write_html(report.report(outcome, simulated=table is None), out / "study.html")
        if table is None:
            write_tests(out / "simulated-piles.csv", tests)
        tell(f"Wrote {out / 'study.html'}")


COMMANDS: tuple[Callable[..., Any], ...] = (chart, *learning_commands("load", _TESTS), study)
