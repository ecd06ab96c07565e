"""``castwell share`` and ``evaluate``: field evidence."""

from pathlib import Path
from typing import Annotated, Any

from cyclopts import Parameter

from castwell.cli.job import HistoryFile
from castwell.cli.options import Json
from castwell.cli.records import Folder

_FIGURES = {
    "tests": "tests",
    "clear": "clear",
    "inconclusive": "inconclusive",
    "anomaly": "anomaly",
    "changed": "not the verdict that was shared",
    "found": "defects found",
    "missed": "defects missed",
    "false_alarm": "false alarms",
    "rightly_clear": "rightly clear",
    "undecided": "could not tell",
}


def share(
    folder: Folder,
    /,
    *piles: str,
    out: Path = Path("castwell-share.zip"),
    every: Annotated[bool, Parameter("--all")] = False,
    history_file: HistoryFile = None,
) -> None:
    """Pack piles and their confirmed outcomes into a file with no names, places or dates. Nothing is sent.

    Parameters
    ----------
    piles
        Their names. Without any, all that have a confirmed outcome.
    out
        The ZIP file to write.
    every
        Share every pile that has a test, with or without an outcome.
    """
    from castwell.cli.show import show_table, tell
    from castwell.site.job.paths import open_paths
    from castwell.site.record.history import History
    from castwell.site.sharing import packing
    from castwell.site.verdict.check import check_job

    out = out if out.suffix.lower() == ".zip" else Path(f"{out}.zip")  # `evaluate` finds it in a folder by that
    site = check_job(open_paths([folder], {}), history=History(history_file, read_only=True) if history_file else None)
    shared = packing.share(site, out, [pile.pile for pile in site.piles if pile.tests] if every else piles)
    show_table(["pile", "in the file"], shared.folders.items())
    for note in shared.notes:
        tell(note)
    tell(f"Wrote {out}, which does not hold the names above. Nothing was sent. Look through it before you send it.")


def evaluate(path: Path, /, *paths: Path, as_json: Json = False) -> int:
    """Score the checks, blind, on piles from `castwell share`.

    Parameters
    ----------
    path
        A shared file, or a folder of them.
    paths
        More of them.
    """
    return show_score([path, *paths], as_json)


def show_score(paths: list[Path], as_json: bool, method: str | None = None, model: Any = None) -> int:
    """Gives the exit status."""
    from castwell.cli.show import show_json, show_refusals, show_table, tell
    from castwell.site.sharing.scoring import evaluate_shared

    score = evaluate_shared(*paths, method=method, model=model)
    if as_json:
        show_json({"piles": score.piles, "repeated": score.repeated, "methods": score.methods})
    elif score.methods:
        rows = ([words, *(str(each[name]) for each in score.methods.values())] for name, words in _FIGURES.items())
        show_table(["", *score.methods], rows)
    tell(f"Piles scored: {score.piles}." + (f" Passed over as repeats: {score.repeated}." if score.repeated else ""))
    return show_refusals(score.refusals)
