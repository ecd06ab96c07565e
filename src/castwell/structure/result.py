"""What is said of each anomaly: the resistance that is left, and the next step."""

from castwell.core.reasons import Interval, Message, Number, Record
from castwell.core.result import SectionLoss


class AgainstDesign(Record):
    """A figure of the section as designed and as built, with its least and most over the defect's 90 % interval."""

    design: Number
    as_built: Number
    interval: Interval


class Envelope(Record):
    """The moment that is resisted in the weakest direction, at each axial force. Compression is positive."""

    axial_kn: tuple[Number, ...]
    moment_knm: tuple[Number, ...]


class Diagram(Record):
    """The design's envelope; and those with the estimated loss, and with each end of its interval."""

    design: Envelope
    as_built: Envelope
    least_loss: Envelope
    most_loss: Envelope


class Forces(Record):
    """The factored forces of one load case at one depth."""

    case: str
    depth_m: Number
    axial_kn: Number
    moment_knm: Number


class LostCover(Record):
    """What a defect leaves round the bars.

    Attributes
    ----------
    bare_bars, least_m
        How many bars have soil against them; and the least concrete outside the line of the bars.
    share
        Of that line, along which the cover is less than designed.
    arc_deg, sides
        Where that is, if it is known: clockwise between two azimuths; or a barrette's sides, from "+along", "-along",
        "+across" and "-across". Both are empty if it is all round.
    """

    bare_bars: AgainstDesign
    least_m: AgainstDesign
    share: Number
    arc_deg: Interval | None = None
    sides: tuple[str, ...] = ()


class Resistance(Record):
    """The design resistance of the section at a defect's governing depth. Moments are about the design axis.

    Attributes
    ----------
    compression_kn, tension_kn
        With no moment.
    bending_knm, bending_along_knm
        At ``bending_at_kn``, the axial force of the governing load or else none: in the weakest direction; and for a
        barrette, in the plane of its width.
    loads, utilisation
        The forces over the defect's depths, the governing first; and that load over the resistance, with axial force
        and moment in proportion. It is at most 9.99.
    """

    depth_m: Number
    concrete_mpa: Number
    bar_count: int
    bar_diameter_m: Number
    compression_kn: AgainstDesign
    tension_kn: AgainstDesign
    bending_at_kn: Number
    bending_knm: AgainstDesign
    bending_along_knm: AgainstDesign | None
    loads: tuple[Forces, ...]
    utilisation: AgainstDesign | None
    cover: LostCover | None
    diagram: Diagram


class Core(Record):
    """Where to drill from the head, parallel to the pile's axis.

    Attributes
    ----------
    place_m
        From the centre: north and east, or along a barrette's width and across it.
    distance_m, azimuth_deg
        The same place. The azimuth is null at the centre.
    depth_m, chance
        How deep to drill; and the chance that the core's axis passes through the defect, by simulations.
    """

    place_m: Interval
    distance_m: Number
    azimuth_deg: Number | None
    depth_m: Number
    chance: Number

    @property
    def worth_naming(self) -> bool:
        """Nobody would pay for a core with less than one chance in five."""
        return self.chance >= 0.2


class FollowUp(Record):
    """One anomaly of a pile, at depths below the pile's own head if it has any.

    Attributes
    ----------
    source, kind
        The method or other test that shows it; and the kind of defect, or the name of the limit that is breached.
    steps, remarks
        What would settle it, the best first; and what the resistance means and assumes, or why there is none.
    """

    source: str
    kind: str
    top_m: Number | None = None
    bottom_m: Number | None = None
    loss: SectionLoss | None = None
    resistance: Resistance | None = None
    core: Core | None = None
    steps: tuple[Message, ...]
    remarks: tuple[Message, ...] = ()
