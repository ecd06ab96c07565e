"""A pile's load report, as blocks."""

from castwell.core.display import label, say, showing, span
from castwell.core.names import capitalised
from castwell.load.checking import LoadAnalysis
from castwell.load.config import offset_mm
from castwell.load.report import figures, record
from castwell.load.report.record import table_of
from castwell.load.result import BaseResistance, LoadResult
from castwell.load.summary import base_sentence, criteria_rows, or_blank, section, title
from castwell.report.blocks import Banner, Block, Bullets, Heading, Plot, Report, Table, Text, provenance_rows

_MOST_ROWS = 60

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
        for part in (
            _limits,
            _schedule,
            _directions,
            _capacity,
            _tension,
            _history,
            _holds,
            _along,
            _base,
            _ground,
            _rig,
            _inputs,
        ):
            blocks += part(analysis)
        kind = "Bidirectional" if result.bidirectional else analysis.test.words.test
        subtitle = f"{kind} static load test. {section(pile)}, {say(pile.length_m, 'length')} long"
        blocks += [*_readings(analysis), Heading("Method", general=True), Text(_METHOD)]
        return Report(f"Pile {result.pile}", subtitle, blocks)


def _limits(analysis: LoadAnalysis) -> list[Block]:
    rows = [(capitalised(it.name), it.amount(it.limit), it.found(), it.outcome) for it in analysis.result.limits]
    return (
        [Heading("The specification's limits"), Table(rows, ["Quantity", "Limit", "Value", "Outcome"])] if rows else []
    )


def _schedule(analysis: LoadAnalysis) -> list[Block]:
    if (check := analysis.result.schedule) is None:
        return []
    words = f"The test {'was' if check.as_specified else 'was not wholly'} run as specified by {check.name}."
    return [Heading("The specified schedule"), Text(words), record.schedule_table(analysis)]


def _tension(analysis: LoadAnalysis) -> list[Block]:
    if (found := analysis.result.tension) is None:
        return []
    of = "the uncracked pile" if found.steel_stress_mpa is None else "the steel"
    rows = {
        "Buoyant weight of the pile": say(found.buoyant_weight_kn, "force"),
        "Mean friction on the shaft": say(found.friction_kpa, "pressure"),
        "Stress in the steel": or_blank(found.steel_stress_mpa, "stress"),
        f"Lengthening of {of}": say(found.lengthening_mm, "movement"),
    }
    words = "These are for the largest load that the pile held. The lengthening takes that load down the whole length."
    return [Heading("The shaft in tension"), Text(words), Table([row for row in rows.items() if row[1]])]


def _history(analysis: LoadAnalysis) -> list[Block]:
    plots = record.against_time(analysis)
    timed = analysis.recording.movements.minutes is not None
    blocks: list[Block] = [
        Heading("Load and movement against time" if timed else "Load and movement, as read"),
        Plot(figures.record(plots, stacked=True), "" if timed else "The record has no times."),
    ]
    if dials := record.dials(analysis):
        blocks.append(Plot(figures.record(dials), "Dials that part steadily show a tilt. A jump shows a slip."))
    return blocks


def _rig(analysis: LoadAnalysis) -> list[Block]:
    return [
        Heading("Reaction system and calibrations"),
        record.rig_table(analysis),
        record.calibrations_table(analysis),
    ]


def _readings(analysis: LoadAnalysis) -> list[Block]:
    return [Heading("Table of readings"), Text(record.readings_caption(analysis)), record.readings_table(analysis)]


def _directions(analysis: LoadAnalysis) -> list[Block]:
    if (cell := analysis.result.bidirectional) is None:
        return []
    caption = (
        f"The upward resistance is the cell's load less a buoyant weight of {say(cell.buoyant_weight_kn, 'force')}."
    )
    return [
        Heading("Each length" if cell.upper_cell_m else "Both directions"),
        Plot(figures.cell_movements(analysis, cell), caption),
    ]


def _capacity(analysis: LoadAnalysis) -> list[Block]:
    result = analysis.result
    caption = "The numbers are those of the points of first loading, which the criteria use."
    if analysis.test.upper_cell_m:
        caption = (
            "The construction works up from the bottom length. It adds the shortening of each length, and what that "
            "length resisted at the same movement in the test. Beyond its test, a length resists no more."
        )
    elif result.bidirectional:
        caption = (
            "The construction adds the two loads at equal movement, and then the pile's shortening. A load on the head "
            "mobilises the upper shaft first, which the fitted model allows for. It is an estimate, and ends where "
            "the toe has moved as far as in the test."
        )
    lines = (
        f"Each criterion's line through its points, which are filled. Q is the load ({label('force')}), and s the "
        f"{analysis.test.words.noun} ({label('movement')}). A red line gave no capacity."
    )
    return [
        Heading("Equivalent top-down curve" if result.bidirectional else f"Load against {analysis.test.words.noun}"),
        Plot(figures.settlement(analysis), caption),
        Table(criteria_rows(result, analysis.test), ["Criterion", "Load", "Status", "Basis"]),
        *([] if result.tension else [Plot(figures.fitted_lines(analysis), lines)]),
    ]


def _holds(analysis: LoadAnalysis) -> list[Block]:
    result = analysis.result
    moved = "Downward movement" if result.bidirectional else capitalised(analysis.test.words.noun)
    columns = {"Cycle": None, "Largest load": "force", moved: "movement", "Left after unloading": "movement"}
    cycles = [(n, c.peak_kn, c.settlement_mm, c.residual_mm) for n, c in enumerate(result.cycles[:_MOST_ROWS], 1)]
    blocks: list[Block] = [
        Heading("Stages and creep"),
        table_of(columns, [] if analysis.test.upper_cell_m else cycles),
        record.stages_table(analysis),
    ]
    if creep := record.creep_by_stage(analysis):
        blocks.append(Plot(figures.record(creep), "Creep that is dying away follows a straight or flattening line."))
    if len(result.holds) > 2:
        caption = "The rate over the last hour of each hold, or over its last half if that is shorter."
        blocks.append(Plot(figures.creep(result, analysis.test.limits.creep_mm_h), caption))
    return blocks


def _along(analysis: LoadAnalysis) -> list[Block]:
    gauges, stiffness = analysis.result.gauges, analysis.result.stiffness
    if gauges is None or analysis.levels is None:
        caption = "Estimated by the fitted load-transfer model. It was not measured."
        if analysis.fit is None or analysis.test.upper_cell_m:
            return []
        return [Heading("Force by depth"), Plot(figures.forces(analysis), caption)]
    stated = any(level.residual_kn for level in gauges.levels)
    residual = "with the residual load that was stated" if stated else "without any residual load"
    force = f"Force under {say(gauges.load_kn[-1], 'force')}"
    tangents = "A level's tangent settles on the pile's own stiffness once the shaft between it and the load is spent."
    trials = (("Tangent", stiffness.tangent), ("Secant", stiffness.secant))
    return [
        Heading("Force by depth"),
        Plot(figures.forces(analysis), f"From the gauges, {residual}."),
        table_of(
            {"Level": None, "Depth": "length", "Gauges used": None, "Microstrain": "count", force: "force"},
            [(v.name, v.depth_m, ", ".join(v.gauges), v.microstrain[-1], v.force_kn[-1]) for v in gauges.levels],
        ),
        table_of(
            {"Telltale": None, "Depth": "length", "Shortening by it": "movement", "By the strains": "movement"},
            [(t.name, t.depth_m, t.by_telltale_mm, t.by_strain_mm) for t in gauges.telltales],
        ),
        Heading("Transfer curves"),
        Plot(figures.transfer(analysis, gauges), "Friction is a difference of two forces, and less sure than either."),
        table_of(
            {"Between": None, "Depth": "length", "Unit friction at the last step": "pressure", "Movement": "movement"},
            [(t.name, (t.top_m, t.bottom_m), t.shear_kpa[-1], t.movement_mm[-1]) for t in gauges.shaft],
        ),
        Heading("Axial stiffness"),
        Plot(figures.stiffness(analysis.levels, stiffness.stiffness_mn), tangents),
        table_of(
            {"Method": None, "Level": None, "Outcome": None, "Stiffness": "stiffness", "Why": None},
            [(name, t.level, t.status, t.stiffness_mn, capitalised(t.why)) for name, t in trials if t],
        ),
    ]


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


def _steps(base: BaseResistance) -> Table:
    if base.status == "measured":
        columns = {"Base, measured": "pressure", "Toe's movement": "movement"}
    else:
        columns = {"Base, estimated": "pressure", "90 % interval": "pressure"}
    rows = [
        (s.load_kn, s.base_kpa, s.interval_kpa or s.toe_mm, s.base_kn, f"{100 * s.share:z.0f} %") for s in base.steps
    ]
    return table_of({"Load": "force", **columns, "Base's force": "force", "Share": None}, rows[-_MOST_ROWS:])


def _ground(analysis: LoadAnalysis) -> list[Block]:
    ground = analysis.result.ground
    if ground is None or ground.toe_n is None or analysis.result.tension:
        return []
    words = f"The toe is taken to be in {ground.toe_soil}, with an N of {ground.toe_n:.0f} over one diameter below it."
    if ground.toe_description:
        words += f' The log describes it as "{ground.toe_description}".'
    if ground.borehole:
        words += f" Borehole {ground.borehole} has {ground.tests} SPTs, of which {ground.refusals} met refusal."
    if ground.formulas:
        words += " These rules give the base's resistance at a large movement, which a test seldom reaches."
    rows = [(each.name, f"{each.blows:.0f}", say(each.base_kpa, "pressure")) for each in ground.formulas]
    return [
        Heading("SPT formulas"),
        Text(words),
        Table(rows, ["Rule", "N, capped at 50 and averaged", "Base resistance"]),
    ]


def _inputs(analysis: LoadAnalysis) -> list[Block]:
    result: LoadResult = analysis.result
    test, source = analysis.test, result.stiffness.source
    how = source if source in ("stated", "assumed") else f"by the {source} method"
    unused = result.tension and test.steel_area_m2 and not result.gauges
    rows = [
        ("Axial stiffness", "" if unused else f"{say(result.stiffness.stiffness_mn, 'stiffness')}, {how}"),
        ("Area of the steel", say(test.steel_area_m2, "small_area") if result.tension and test.steel_area_m2 else ""),
        ("Working load", or_blank(test.working_kn, "force")),
        ("Verification load", or_blank(test.verification_kn, "force")),
        ("Offset of the elastic line", say(offset_mm(test.offset, analysis.pile.diameter_m), "movement")),
        ("Points chosen by the engineer for", ", ".join(title(name, test) for name in test.fit_points)),
        ("Gauges kept by the engineer", ", ".join(test.keep)),
        ("Grouted", span(*test.grouted_m, "length") if test.grouted_m else ""),
        ("Sleeved", span(*test.sleeved_m, "length") if test.sleeved_m else ""),
        ("Tested", str(test.tested or "")),
    ]
    return [
        Heading("Inputs and settings"),
        Table([*(row for row in rows if row[1]), *provenance_rows(result.provenance)]),
    ]
