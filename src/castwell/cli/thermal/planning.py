"""``castwell thermal``: the commands for before a pile is cast."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from castwell.cli.learning import Model
from castwell.cli.options import Json, Seed, Units, bounded
from castwell.thermal import messages

Cement = Annotated[str | None, Parameter(help='The binder content, such as "380 kg/m3".')]
_PLACES = {"edge": "at the edge", "halfway": "halfway in", "joint": "at a joint", "core": "in the core"}


def plan(
    *,
    diameter: str | None = None,
    width: str | None = None,
    thickness: str | None = None,
    cover: str = "100 mm",
    mix: Path | None = None,
    cement: Cement = None,
    placing_temperature: str = "20 degC",
    ground_temperature: str = "14 degC",
    soil_conductivity: str = "1.7 W/m/K",
    soil_heat_capacity: str = "2.6 MJ/m3/K",
    until: str = "72 h",
    probe: str | None = None,
    units: Units = None,
    seed: Seed = 1,
    model: Model = None,
    as_json: Json = False,
) -> None:
    """What each choice of wires would find in a pile or a panel, when to read them, and how warm it will get.

    Parameters
    ----------
    diameter
        Such as "1200 mm" or "48 in".
    width
        Of a panel, with its thickness, in place of a diameter.
    thickness
        Of a panel.
    cover
        From the wires to the design edge.
    mix
        A mix file, such as one from `thermal fit-mix`; otherwise an ordinary pile mix.
    until
        How long the wires will be logged.
    probe
        In place of logging: the age at which a probe is lowered, such as "24 h".
    """
    from castwell.cli.show import show_json, show_table
    from castwell.concrete.mix import Mix
    from castwell.concrete.mix_file import MixDescription, read_mix
    from castwell.core.display import say, showing
    from castwell.thermal import planning
    from castwell.thermal.model.trained import load_model
    from castwell.thermal.physics.pile import SoilBed

    setting = planning.Setting(
        diameter_m=None if diameter is None else bounded(diameter, "m", "--diameter", 0.1, 6),
        width_m=None if width is None else bounded(width, "m", "--width", 0.5, 12),
        thickness_m=None if thickness is None else bounded(thickness, "m", "--thickness", 0.2, 3),
        probe_h=None if probe is None else bounded(probe, "h", "--probe", 12, 96),
        cover_m=bounded(cover, "m", "--cover", 0.01, 0.6),
        mix=MixDescription.from_options(cement=cement).over(read_mix(mix) if mix else Mix()),
        soil=SoilBed(
            conductivity_w_mk=bounded(soil_conductivity, "W/m/K", "--soil-conductivity", 0.2, 5),
            capacity_mj_m3k=bounded(soil_heat_capacity, "MJ/m3/K", "--soil-heat-capacity", 1, 4.5),
        ),
        placing_c=bounded(placing_temperature, "degC", "--placing-temperature", 0, 45),
        ground_c=bounded(ground_temperature, "degC", "--ground-temperature", -5, 40),
        until_h=bounded(until, "h", "--until", 12, 336),
    )
    with showing(units or "si"):
        made = planning.plan(setting, seed=seed, model=load_model(model))
        wire, core = (say(peak, "temperature", 0) for peak in (made.wire_peak_c, made.core_peak_c))
        tall, dips = say(1, "length"), [say(dip, "difference") for dip in made.dip_k.values()]
    if as_json:
        return show_json(made.model_dump(mode="json"))
    print(f"Expected peak: {wire} at the wires after {made.wire_peak_h:.0f} h, ", end="")
    print(f"{core} in the core after {made.core_peak_h:.0f} h.\n")
    when = f"by {setting.until_h:g} h" if setting.probe_h is None else f"at {setting.probe_h:g} h"
    print(f"The smallest loss of section found nine times in ten {when} (simulated, {tall} tall):")
    rows = [
        [_wiring(each.wires, each.central), *(_share(loss, *made.tried) for loss in each.smallest_loss.values())]
        for each in made.detection
    ]
    rows.append(["best time to read", *(f"{hours:.0f} h" for hours in made.best_time_h.values())])
    rows.append(["dip then, for a 10 % loss", *dips])
    return show_table(["wires" if probe is None else "tubes", *(_PLACES[place] for place in made.dip_k)], rows)


def _wiring(wires: int, central: bool) -> str:
    if not wires:
        return "a central one only"
    return f"{wires} and a central one" if central else str(wires)


def _share(loss: float | None, least: float, most: float) -> str:
    if loss is None:
        return f"over {100 * most:.0f} %"
    return f"{100 * loss:.0f} %" + (" or less" if loss <= least else "")


def fit_mix(
    record: Path,
    /,
    *more: Path,
    out: Path,
    cement: Cement = None,
    temperature: list[str] | None = None,
    binder_mass: str | None = None,
    activation: str | None = None,
    heat_capacity: str | None = None,
    cooling_time: str | None = None,
    units: Units = None,
    overwrite: bool = False,
) -> None:
    """Fit a mix's heat of hydration, and save it as a mix file.

    Parameters
    ----------
    record
        A calorimeter's table of heat, a semi-adiabatic table of temperature, or a logged pile's file.
    more
        More calorimeters' tables of the same binder, to fit together with it.
    out
        The mix file to write.
    temperature
        Of the calorimeter (20 degC unless its table says), or of the air round a semi-adiabatic sample.
        Give it once for all the records, or once for each.
    binder_mass
        In the calorimeter's ampoule, such as "4 g". The heat of the whole sample is then divided by it.
    activation
        The activation energy. Otherwise it is fitted to curves at several temperatures, or else is 38 kJ/mol.
    heat_capacity
        Of a semi-adiabatic sample, if not 2.35 MJ/m3/K.
    cooling_time
        The time constant of the sample in its box. Otherwise it is fitted.
    overwrite
        Replace the mix file if it exists.
    """
    from castwell.concrete import calorimetry
    from castwell.concrete.mix import Mix
    from castwell.concrete.mix_file import MixDescription, write_mix
    from castwell.core.display import say, showing
    from castwell.core.pile import read_pile_file
    from castwell.thermal.checking import back_calculate_mix

    if out.exists() and not overwrite:
        raise messages.MIX_EXISTS(out)
    given = MixDescription.from_options(cement=cement, activation=activation, heat_capacity=heat_capacity)
    if record.suffix.lower() == ".toml":
        if any((more, cement, temperature, binder_mass, activation, heat_capacity, cooling_time)):
            raise messages.MIX_FROM_PILE_ALONE()
        pile = read_pile_file(record)
        mix, misfit, names = *back_calculate_mix(pile), list(vars(Mix()))
        how, kind, units = "Back-calculated from", "difference", units or pile.pile.units
    else:
        fit = calorimetry.fit_mix(
            [record, *more],
            given.over(Mix()),
            activation_known=activation is not None,
            binder_g=None if binder_mass is None else bounded(binder_mass, "g", "--binder-mass", 0.01, 1e5),
            cement_known=cement is not None,
            temperature_c=[bounded(each, "degC", "--temperature", -20, 95) for each in temperature or ()] or None,
            cooling_h=None if cooling_time is None else bounded(cooling_time, "h", "--cooling-time", 1, 1e6),
        )
        mix, names = (
            fit.mix,
            [*fit.fitted, "activation_kj_mol", *given.model_dump(exclude_none=True)],
        )
        how, misfit, kind = "Fitted to", fit.misfit, "difference" if fit.unit == "K" else "specific_heat"
    with showing(units or "si"):
        source = (
            f"{how} {', '.join(each.name for each in (record, *more))}, with a misfit of {say(misfit, kind, 2)} rms"
        )
        heat = say(mix.q_max_kj_kg, "specific_heat", 1)
    write_mix(out, mix, source, names)
    print(f"Qmax {heat}, tau {mix.tau_h:.2f} h, beta {mix.beta:.3f}, activation {mix.activation_kj_mol:.1f} kJ/mol")
    if mix.slow_share:
        print(f"A second peak gives {100 * mix.slow_share:.0f} % of the heat, {mix.slow_ratio:.1f} times later")
    print(f"{source}, and saved as {out}")
