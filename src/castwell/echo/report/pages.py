"""A pile's echo report, as blocks."""

from castwell.core.display import number, say, showing, span
from castwell.core.names import capitalised
from castwell.echo.checking import EchoAnalysis
from castwell.echo.design import Speed
from castwell.echo.messages import OVERRULED
from castwell.echo.report import figures
from castwell.echo.result import EchoResult
from castwell.report.blocks import Banner, Block, Bullets, Heading, Plot, Report, Table, Text, provenance_rows

METHOD = (
    "A hammer sends a stress wave down the pile, and each change of impedance sends part of it back. A neural network "
    "reads the averaged velocity of the head, before any filter or gain, and tells the toe, necks and bulges from "
    "repeats, soil and ringing. A wave model is then fitted to the trace, and a neck is named only if that model needs "
    "it. The network was trained on simulated piles, and its probabilities and 90 % intervals were calibrated on them "
    "alone. Depth is half the echo's time by the wave speed, and is no better than that "
    "speed. The result supports an engineer's judgement, and claims conformity with no standard."
)
_FIT_WORDS: dict[str | None, str] = {
    "needed": ", needed by the fit",
    "gentle": ", gentle",
    "explained": ", not needed by the fit",
}


def report(analysis: EchoAnalysis) -> Report:
    result = analysis.result
    with showing(analysis.pile.units):
        length = f", {say(result.design_length_m, 'length')} long" if result.design_length_m else ", length unknown"
        section = analysis.pile.section if analysis.pile.width_m else say(result.diameter_m, "small")
        subtitle = f"Low-strain echo test. {section}{length}"
        return Report(f"Pile {result.pile}", subtitle, _blocks(analysis))


def _blocks(analysis: EchoAnalysis) -> list[Block]:
    result, trace, display = analysis.result, analysis.stack.trace, analysis.display
    reasons = [each.text for each in result.weighing("fault", "doubt")]
    blocks: list[Block] = [Banner(result.verdict, f"{result.summary} {result.scope}", reasons)]
    if trace and display and result.profile:
        caption = (
            "A neck or a soft toe echoes upward, as the impact does; a bulge, a stiff layer or a toe on rock echoes "
            "downward. Below it is a wave model, which explains "
            f"{min(100 * result.profile.explained, 99):.0f} % of the echoes, and its profile with a 90 % band. Ground "
            "and section trade against each other, so slow changes are the least sure."
        )
        blocks += [Plot(figures.reflectogram(analysis, trace, display), caption), _echoes(result)]
    blocks += _overruled(result)
    blocks.append(Bullets([each.text for each in result.weighing("note") if each.code != OVERRULED.code]))
    used = f"{result.blows_used} of {len(analysis.recording.blows)} blows were used."
    if result.rejected:
        used += " Those that were left out are red."
    blocks += [
        Heading("Blows and spectrum" if trace else "Blows"),
        Plot(figures.blows(analysis), f"{used} Each is scaled to its own peak."),
    ]
    if trace and display:
        caption = "A pile's resonances are c/2L apart; a reflector above the toe adds more widely spaced ones."
        blocks += [Plot(figures.spectrum(analysis, trace, display), caption), _mobility(result)]
    method: list[Block] = [Heading("Method", general=True), Text(METHOD)] if result.processing else []
    return [*blocks, *_limits(result), *_unseen(result), *_inputs(analysis), *method]


def depth_words(depth_m: float, interval: tuple[float, float] | None) -> str:
    if interval is None:
        return say(depth_m, "length", 2)
    return f"{say(depth_m, 'length', 2)} ({number(interval[0], 'length')} to {number(interval[1], 'length')})"


def _echoes(result: EchoResult) -> Table:
    rows = []

    def add(name: str, time_ms: float, depth: str, ratio: str = "", chance: str = "") -> None:
        rows.append((time_ms, [name, f"{time_ms:.2f} ms", depth, ratio, chance]))

    for name, group in (("Neck", result.defects), ("Possible neck", result.suspects), ("Bulge", result.bulges)):
        for echo in group:
            ratio = "not sized" if echo.impedance_ratio is None else f"{echo.impedance_ratio:.2f}"
            if echo.ratio_interval:
                ratio += " ({:.2f} to {:.2f})".format(*echo.ratio_interval)
            chance = "" if echo.probability is None else f"{min(100 * echo.probability, 99):.0f} %"
            depth = depth_words(echo.top_m, echo.top_interval)
            add(name + _FIT_WORDS.get(echo.fit, ""), echo.time_ms, depth, ratio, "picked" if echo.by_hand else chance)
    for echo in result.ground_echoes:
        add("The ground", echo.time_ms, depth_words(echo.top_m, echo.top_interval))
    for repeat in result.repeats:
        add(f"Repeat of the {repeat.of}", repeat.time_ms, "no reflector")
    if result.toe_ms and result.length_m:
        name = "Toe, or a break" if result.short else "Faint toe" if result.faint_toe else "Toe"
        add(name, result.toe_ms, depth_words(result.length_m, result.length_interval))
    header = ["Echo", "Time", "Depth (90 % interval)", "Impedance ratio (90 % interval)", "Probability"]
    width = len(header) if result.reflectors else 3
    return Table([cells[:width] for _, cells in sorted(rows)], header[:width])


def _overruled(result: EchoResult) -> list[Block]:
    rows = [(capitalised(it.found), capitalised(it.instead), it.reason or "None was given") for it in result.overruled]
    return [Table(rows, ["castwell found", "The engineer reads", "Reason"])] if rows else []


def _mobility(result: EchoResult) -> Table:
    mobility, rows = result.mobility, []
    if mobility and mobility.peak_spacing_hz:
        length = say(result.echo_depth_m(1e3 / mobility.peak_spacing_hz), "length")
        rows.append(("Spacing of the mobility's peaks", f"{mobility.peak_spacing_hz:.0f} Hz, as from {length}"))
    if mobility and mobility.mobility_mm_s_kn and mobility.stiffness_mn_m:
        design = f"the design section has {number(mobility.design_mobility_mm_s_kn, 'mobility')}"
        rows.append(("Mean mobility", f"{say(mobility.mobility_mm_s_kn, 'mobility')}; {design}"))
        stiffness = f"{say(mobility.stiffness_mn_m, 'spring')} at {mobility.stiffness_at_hz:.0f} Hz"
        rows.append(("Dynamic stiffness", f"{stiffness}. It compares piles, and is not a capacity"))
    elif mobility:
        rows.append(("Mobility and stiffness", "not known, since the channels have no units"))
    return Table(rows)


def _limits(result: EchoResult) -> list[Block]:
    rows = [(it.name.capitalize(), it.amount(it.limit), it.found(), it.status) for it in result.limits]
    header = ["Quantity", "Limit", "Value", "Outcome"]
    return [Heading("The specification's limits"), Table(rows, header)] if rows else []


def _unseen(result: EchoResult) -> list[Block]:
    items = [f"{span(part.top_m, part.bottom_m, 'length')}: {part.why}." for part in result.unseen]
    if result.reach:
        milder = [f"{100 * (1 - it.impedance_ratio):.0f} % down to {say(it.depth_m, 'length')}" for it in result.reach]
        items.append(f"Higher up, milder necks would have shown: {', '.join(milder)}.")
    if result.processing:
        items.append(
            "A loss spread over most of the shaft, a vertical crack and the state of the toe give no plain echo."
        )
    return [Heading("What could not be seen"), Bullets(items)] if items else []


def _inputs(analysis: EchoAnalysis) -> list[Block]:
    result, echo, recording = analysis.result, analysis.echo, analysis.recording
    speed = Speed(result.wave_speed_m_s, source=result.wave_speed_source)
    length = f"{len(recording.blows[0]) * recording.step_ms:.1f} ms at {1 / recording.step_ms:.4g} kHz"
    signals = analysis.stack.signal if recording.force_n is None else f"{analysis.stack.signal} and force"
    rows = [
        ("Record", f"{recording.form}; {signals}; {length}"),
        ("Wave speed", f"{capitalised(speed)} ({span(*result.wave_speed_interval, 'speed')})"),
    ]
    if result.instrument:
        rows.append(("Instrument", result.instrument))
    if echo.tested:
        age = "" if result.age_h is None else f", {result.age_h / 24:.0f} days after the pour"
        rows.append(("Tested", f"{echo.tested:%Y-%m-%d}{age}"))
    if result.head_m:
        where = f"{say(abs(result.head_m), 'length', 2)} {'below' if result.head_m > 0 else 'above'} the pile's own"
        rows.append(("Head as tested", f"{where}. Depths run from it"))
    if done := result.processing:
        aligned = "aligned" if echo.align else "unaligned"
        settings = [
            (f"impact {done.pulse_ms:.2f} ms wide at half height", False),
            (f"{echo.average} of {aligned} blows", echo.average != "mean" or not echo.align),
            (f"low-pass filter {_hertz(done.low_pass_hz)}", echo.low_pass_hz is not None),
            (f"high-pass filter {_hertz(done.high_pass_hz)}", echo.high_pass_hz is not None),
            (f"gain at the toe {done.gain:g}", echo.gain is not None),
        ]
        said = "; ".join(f"{what}, set by the engineer" if told else what for what, told in settings)
        rows.append(("Processing", capitalised(said)))
    return [Heading("Inputs and settings"), Table([*rows, *provenance_rows(result.provenance)])]


def _hertz(corner_hz: float) -> str:
    return f"{corner_hz:.0f} Hz" if corner_hz else "off"
