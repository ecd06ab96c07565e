"""``castwell echo``: the classifier that learns a site, and the paper that it comes from."""

from pathlib import Path
from typing import Annotated, Any, Literal

from castwell.cli.echo.options import Confirmed, confirmed_piles
from castwell.cli.keys import as_pile_file, pile_keys
from castwell.cli.options import Count, Json, Seed, within
from castwell.core.errors import InputError
from castwell.echo import messages

Learner = Literal["tree", "linear_svm", "quadratic_svm", "fine_knn", "medium_knn"]


def learn(
    *paths: Path,
    out: Path,
    labels: Path | None = None,
    confirmed: Confirmed = None,
    reference: str | None = None,
    features: Literal["bands", "peaks"] | None = None,
    peaks: Annotated[int, within(1, 15)] | None = None,
    learner: Learner | None = None,
    validate: Literal["pile", "blow"] = "pile",
    as_json: Json = False,
    **keys: Annotated[str, pile_keys("echo")],
) -> None:
    """Teach a site's classifier with confirmed piles. Run it again as more are confirmed.

    Parameters
    ----------
    paths
        Pile files, folders of them, or bare records. Piles without a label are passed over.
    labels
        A table with the columns pile and label. It overrides the labels from --confirmed.
    out
        The classifier's file. If it exists, these piles are added to it, and it keeps its settings.
    reference
        A labelled pile that is known to be sound, for others to be measured against.
    features
        The frequencies of the spectrum's first peaks (at first), or its mean in each band.
    peaks
        How many peaks or bands; at first 5.
    learner
        At first quadratic_svm.
    validate
        Hold out whole piles; or single blows, as the paper did, which flatters.
    """
    from collections import Counter
    from dataclasses import replace

    from castwell.cli.show import show_figures, tell
    from castwell.echo.classifier.library import Library, load_library, read_labels, read_sample
    from castwell.site.job.paths import find_piles

    if not (confirmed or labels) or (paths and not labels):
        raise messages.NO_LABELS()
    library, outcomes = (
        load_library(out) if out.exists() else Library(),
        confirmed_piles(confirmed) if confirmed else [],
    )
    files = {each.pile.pile.name: each.pile for each in outcomes}
    for pile in find_piles(paths, "echo", as_pile_file(keys, "echo")) if paths else ():
        if isinstance(pile, InputError):
            raise pile
        files[pile.pile.name] = pile
    named = {each.pile.pile.name: each.label for each in outcomes if each.label}
    named |= read_labels(labels, [*files, *library.samples]) if labels else {}
    if partly := [each.pile.pile.name for each in outcomes if each.pile.pile.name not in named]:
        tell(f"Passed over, since only a part of them was seen to be sound: {', '.join(partly)}.")
    if not named:
        raise messages.NO_CLASS(confirmed)
    samples = [read_sample(files[name]) if name in files else library.samples[name] for name in named]
    chosen: dict[str, Any] = {"features": features, "peaks": peaks, "learner": learner}
    settings = replace(library.settings, **{key: value for key, value in chosen.items() if value})
    library = replace(library, settings=settings, reference=reference or library.reference).with_piles(samples, named)
    library.train()
    figures = library.validate(validate)
    library.save(out)
    show_figures(figures, as_json)
    counts = Counter(library.labels.values())
    tell(f"Wrote {out}, with these piles: {', '.join(f'{count} {label}' for label, count in counts.items())}.")
    for caution in library.caution():
        tell(caution)


def classify(
    *paths: Path,
    classifier: Path,
    as_json: Json = False,
    **keys: Annotated[str, pile_keys("echo")],
) -> int:
    """Class piles by a site's classifier, and group those that are like no confirmed pile.

    Parameters
    ----------
    paths
        Pile files, folders of them, or bare records.
    classifier
        A file from `echo learn`.
    """
    from castwell.cli.show import show_json, show_table, tell
    from castwell.echo.classifier.classifying import classify
    from castwell.echo.classifier.library import load_library, read_sample
    from castwell.site.job.paths import find_piles

    if not paths:
        raise messages.NO_PILES()
    library, samples, status = load_library(classifier), [], 0
    for pile in find_piles(paths, "echo", as_pile_file(keys, "echo")):
        try:
            if isinstance(pile, InputError):
                raise pile
            samples.append(read_sample(pile))
        except InputError as error:
            tell(f"castwell: {error}")
            status = 2
    classings = classify(library, samples)
    if as_json:
        show_json([each.model_dump(mode="json") for each in classings])
    elif classings:
        show_table(["pile", "class", "blows agreeing", "reference pile", "why"], [each.cells() for each in classings])
    for caution in library.caution():
        tell(caution)
    return status


def study(
    *,
    out: Path | None = None,
    sites: Count = 5,
    scatter: Annotated[float, within(0, 3)] = 1.0,
    seed: Seed = 1,
    as_json: Json = False,
) -> None:
    """Redo the classifier paper's tables on simulated copies of its piles.

    Parameters
    ----------
    out
        A folder for the report.
    sites
        How many times the whole experiment is simulated.
    scatter
        How much sound piles differ, from 0 for not at all to 3; 1 is 2 % in length and in wave speed.
    """
    from castwell.cli.show import show_json, show_table, tell
    from castwell.echo.study import experiment, report
    from castwell.report.html import write_html

    outcome = experiment.run_experiment(sites, seed, scatter)
    lines = report.summary(outcome)
    if as_json:
        show_json(lines)
    else:
        show_table([key.replace("_", "\n") for key in lines[0]], [[*map(str, line.values())] for line in lines])
    if out is not None:
        write_html(report.report(outcome, scatter), out / "study.html")
        tell(f"Wrote {out / 'study.html'}")
