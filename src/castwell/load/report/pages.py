"""A pile's load report, as blocks."""

from castwell.core.display import label, say, showing, shown, span
from castwell.core.names import capitalised
from castwell.load.checking import LoadAnalysis
from castwell.load.report import figures
from castwell.load.result import Base, Gauges, LoadResult, Stiffness
from castwell.load.summary import base_sentence, section, title
from castwell.report.blocks import Banner, Block, Bullets, Heading, Plot, Report, Table, Text, provenance_rows

_MOST_ROWS = 60
_OUTCOMES = {"met": "met", "breached": "BREACHED", "untested": "NOT SHOWN"}
_METHOD = (
    "The criteria use the curve of first loading alone. The verdict rests on measured loads and movements: no "
    "extrapolation, and no estimate of the base, has a part in it. An estimate's interval was checked on simulated "
    "piles. The test shows how this pile behaved for as long as it was loaded; it does not show long-term settlement, "
    "downdrag, the behaviour of a group, or where a defect lies. The result supports an engineer's judgement, and "
    "claims conformity with no standard."
)


def report(analysis: LoadAnalysis) -> Report:
    result, pile = analysis.result, analysis.pile
    with showing(pile.units):
        blocks: list[Block] = [
            Banner(
                result.verdict, f"{result.summary} {result.scope}", [m.text for m in result.weighing("fault", "doubt")]
            ),
            Bullets([each.text for each in result.weighing("note")]),
        ]
        for part in (_limits, _directions, _capacity, _holds, _along, _base, _ground, _inputs):
            blocks += part(analysis)
        kind = "Bidirectional" if result.bidirectional else "Head-down"
        subtitle = f"{kind} static load test. {section(pile)}, {say(pile.length_m, 'length')} long"
        return Report(f"Pile {result.pile}", subtitle, [*blocks, Heading("Method"), Text(_METHOD)])


def _or_blank(value: float | None, kind: str, decimals: int | None = None) -> str:
    return "" if value is None else say(value, kind, decimals)


def _limits(analysis: LoadAnalysis) -> list[Block]:
    rows = [
        (capitalised(it.name), it.amount(it.limit), it.found(), _OUTCOMES[it.status]) for it in analysis.result.limits
    ]
    return (
        [Heading("The specification's limits"), Table(rows, ["Quantity", "Limit", "Value", "Outcome"])] if rows else []
    )


def _directions(analysis: LoadAnalysis) -> list[Block]:
    if (cell := analysis.result.bidirectional) is None:
        return []
    caption = f"The upward resistance is this load less a buoyant weight of {say(cell.buoyant_weight_kn, 'force')}."
    return [Heading("Both directions"), Plot(figures.cell_movements(analysis, cell), caption)]


def _capacity(analysis: LoadAnalysis) -> list[Block]:
    result = analysis.result
    caption = "The numbers are those of the points that the criteria fit."
    if result.bidirectional:
        caption = (
            "The construction adds the two loads at equal movement, and then the pile's shortening. A load on the head "
            "mobilises the upper shaft first, which the fitted model allows for. It is an estimate, and ends where "
            "the toe has moved as far as in the test."
        )
    rows = [
        (
            title(name, analysis.test),
            _or_blank(each.load_kn, "force"),
            each.status.replace("_", " "),
            capitalised(each.why),
        )
        for name, each in result.criteria.items()
    ]
    lines = (
        f"Each criterion's line through its points, which are filled. Q is the load ({label('force')}), and s the "
        f"settlement ({label('movement')}). A red line gave no capacity."
    )
    return [
        Heading("Equivalent top-down curve" if result.bidirectional else "Load against settlement"),
        Plot(figures.settlement(analysis), caption),
        Table(rows, ["Criterion", "Load", "Status", "Basis"]),
        Plot(figures.fitted_lines(analysis), lines),
    ]


def _holds(analysis: LoadAnalysis) -> list[Block]:
    result = analysis.result
    cycles = [
        (
            str(n),
            say(each.peak_kn, "force"),
            say(each.settlement_mm, "movement"),
            _or_blank(each.residual_mm, "movement"),
        )
        for n, each in enumerate(result.cycles[:_MOST_ROWS], 1)
    ]
    moved = "Downward movement" if result.bidirectional else "Settlement"
    blocks: list[Block] = [
        Heading("Cycles and holds"),
        Table(cycles, ["Cycle", "Largest load", moved, "Left after unloading"]),
    ]
    if len(result.holds) > 2:
        caption = "The rate over the last hour of each hold, or over its last half if that is shorter."
        blocks.append(Plot(figures.creep(result, analysis.test.limits.creep_mm_h), caption))
    fine = max(shown("movement").decimals, 2)
    holds = [
        (
            str(hold.cycle),
            say(hold.load_kn, "force"),
            f"{hold.minutes:.0f} min",
            say(hold.moved_mm, "movement", fine),
            say(hold.creep_mm_h, "creep"),
            _or_blank(hold.creep_per_log_cycle_mm, "movement", fine),
        )
        for hold in result.holds[-_MOST_ROWS:]
    ]
    return [*blocks, Table(holds, ["Cycle", "Load", "Held", "Moved while read", "Rate at the end", "Per log cycle"])]


def _along(analysis: LoadAnalysis) -> list[Block]:
    result, gauges = analysis.result, analysis.result.gauges
    if gauges is None or analysis.levels is None:
        caption = "Estimated by the fitted load-transfer model. It was not measured."
        return [Heading("Force by depth"), Plot(figures.forces(analysis), caption)] if analysis.fit else []
    residual = any(level.residual_kn for level in gauges.levels)
    caption = "From the gauges, " + (
        "with the residual load that was stated." if residual else "without any residual load."
    )
    shears = [
        (
            t.name,
            span(t.top_m, t.bottom_m, "length"),
            _or_blank(t.shear_kpa[-1], "pressure"),
            _or_blank(t.movement_mm[-1], "movement"),
        )
        for t in gauges.shaft
    ]
    telltales = [
        (t.name, say(t.depth_m, "length"), say(t.by_telltale_mm, "movement"), say(t.by_strain_mm, "movement"))
        for t in gauges.telltales
    ]
    tangents = "A level's tangent settles on the pile's own stiffness once the shaft between it and the load is spent."
    return [
        Heading("Force by depth"),
        Plot(figures.forces(analysis), caption),
        _levels(gauges),
        Table(telltales, ["Telltale", "Depth", "Shortening by the telltale", "By the strains"]),
        Heading("Transfer curves"),
        Plot(
            figures.transfer(analysis, gauges),
            "Friction is a difference of two forces, so it is less sure than either.",
        ),
        Table(shears, ["Between", "Depth", "Unit friction at the last step", "Movement"]),
        Heading("Axial stiffness"),
        Plot(figures.stiffness(analysis.levels, result.stiffness.stiffness_mn), tangents),
        _trials(result.stiffness),
    ]


def _levels(gauges: Gauges) -> Table:
    rows = [
        (
            level.name,
            say(level.depth_m, "length"),
            ", ".join(level.gauges),
            "" if level.microstrain[-1] is None else f"{level.microstrain[-1]:.0f}",
            _or_blank(level.force_kn[-1], "force"),
        )
        for level in gauges.levels
    ]
    return Table(
        rows, ["Level", "Depth", "Gauges used", "Microstrain", f"Force under {say(gauges.load_kn[-1], 'force')}"]
    )


def _trials(stiffness: Stiffness) -> Table:
    rows = [
        (name, trial.level or "", trial.status, _or_blank(trial.stiffness_mn, "stiffness"), capitalised(trial.why))
        for name, trial in (("Tangent", stiffness.tangent), ("Secant", stiffness.secant))
        if trial
    ]
    return Table(rows, ["Method", "Level", "Outcome", "Stiffness", "Why"])


def _base(analysis: LoadAnalysis) -> list[Block]:
    result = analysis.result
    if not result.base:
        return []
    caption = "Many splits between shaft and base fit one curve. Shading is an estimate's 90 % interval."
    plot = figures.base_and_shaft(result.base, result.bidirectional is not None)
    return [
        Heading("Base against shaft"),
        Bullets([base_sentence(base) for base in result.base]),
        Plot(plot, caption if result.base[-1].status == "estimate" else "From the lowest level of gauges."),
        _steps(result.base[0]),
    ]


def _steps(base: Base) -> Table:
    rows = [
        (
            say(step.load_kn, "force"),
            say(step.base_kpa, "pressure"),
            span(*step.interval_kpa, "pressure") if step.interval_kpa else _or_blank(step.toe_mm, "movement"),
            say(step.base_kn, "force"),
            f"{100 * step.share:z.0f} %",
        )
        for step in base.steps[-_MOST_ROWS:]
    ]
    measured = base.status == "measured"
    third = "Toe's movement" if measured else "90 % interval"
    return Table(rows, ["Load", "Base, measured" if measured else "Base, estimated", third, "Base's force", "Share"])


def _ground(analysis: LoadAnalysis) -> list[Block]:
    ground = analysis.result.ground
    if ground is None or ground.toe_n is None:
        return []
    words = f"The toe is taken to be in {ground.toe_soil}, with an N of {ground.toe_n:.0f} over one diameter below it."
    if ground.borehole:
        words += f" Borehole {ground.borehole} has {ground.tests} SPTs, of which {ground.refusals} met refusal."
    if ground.formulas:
        words += " These rules give the base's resistance at a large movement, which a test seldom reaches."
    rows = [(each.name, f"{each.blows:.0f}", say(each.base_kpa, "pressure")) for each in ground.formulas]
    return [Heading("SPT formulas"), Text(words), Table(rows, ["Rule", "N, by its own average", "Base resistance"])]


def _inputs(analysis: LoadAnalysis) -> list[Block]:
    result: LoadResult = analysis.result
    test, source = analysis.test, result.stiffness.source
    how = source if source in ("stated", "assumed") else f"by the {source} method"
    rows = [
        ("Axial stiffness", f"{say(result.stiffness.stiffness_mn, 'stiffness')}, {how}"),
        ("Working load", _or_blank(test.working_kn, "force")),
        ("Davisson's offset", test.davisson_offset),
        ("Points chosen by the engineer for", ", ".join(title(name, test) for name in test.fit_points)),
        ("Gauges kept by the engineer", ", ".join(test.keep)),
        ("Grouted", span(*test.grouted_m, "length") if test.grouted_m else ""),
        ("Sleeved", span(*test.sleeved_m, "length") if test.sleeved_m else ""),
        ("Tested", str(test.tested or "")),
        ("Instrument", test.instrument or ""),
    ]
    return [
        Heading("Inputs and settings"),
        Table([*(row for row in rows if row[1]), *provenance_rows(result.provenance)]),
    ]
