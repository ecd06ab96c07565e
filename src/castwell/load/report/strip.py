"""A load test as one curve against depth, to stand beside the pile's other tests."""

from castwell.core.display import say, showing
from castwell.load.checking import LoadAnalysis
from castwell.report.method import Strip


def strip(analysis: LoadAnalysis) -> Strip | None:
    """The force along the pile at the last step: measured, or else by the fitted model."""
    forces: dict[float, float | None]
    if gauges := analysis.result.gauges:
        source, load = "measured", gauges.load_kn[-1]
        forces = {analysis.setting.cell_m: load} | {level.depth_m: level.force_kn[-1] for level in gauges.levels}
    elif analysis.fit:
        source, load = "estimated", float(analysis.fit.case.down.load_kn[-1])
        depth, sample = analysis.fit.forces()
        forces = dict(zip(depth.tolist(), sample[..., -1].mean(1).tolist(), strict=True))
    else:
        return None
    with showing(analysis.pile.units):
        title = f"{source.capitalize()} force under {say(load, 'force')}"
    depths = tuple(sorted(forces))
    return Strip(title=title, kind="force", depth_m=depths, lines={source: tuple(map(forces.get, depths))})
