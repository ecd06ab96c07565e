"""From a description to a pour, with the defaults filled in."""

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from castwell.concrete import strength
from castwell.concrete.binders import FLY_ASH_LIME, Binder, Cement
from castwell.concrete.mix import Mix
from castwell.concrete.mix_file import read_mix, states_cement
from castwell.concrete.strength import MATURE_H, STONES, Rate, Solid
from castwell.core.descriptions import read_description
from castwell.core.errors import InputError
from castwell.slab import messages
from castwell.slab.config import MATERIALS, ConcreteDescription, CoverDescription, PipesDescription, PourDescription
from castwell.slab.io.weather_file import read_weather
from castwell.slab.messages import joined
from castwell.slab.physics.crack_width import Bars
from castwell.slab.physics.pipes import Pipes
from castwell.slab.prediction.pour import CUBE_OVER_CYLINDER, FINISHING_H, GROUNDS, Base, Cover, Lift, Member, Pour
from castwell.slab.prediction.weather import WIND_M_S, SiteWeather, film_coefficient
from castwell.slab.published.constants import PUBLISHED, Constants

SWING_K = 5.0
"""How far the nights fall below a daily mean that is given alone, and the afternoons rise above it."""
_FORMWORK = ("plywood", "timber", "steel")
_PIPE_W_MK = {"plastic": 0.4, "steel": 50.0}
_SET_AT = 0.2  # of the final heat


class PourPlan(NamedTuple):
    """A pour, what the user said about it, and the file that said it."""

    pour: Pour
    given: PourDescription
    path: Path | None = None
    row: str | None = None

    def refusal(self, error: InputError) -> InputError:
        """The error, pointing at the pour's file, and at its row or a key."""
        return error.at(self.path, self.row or error.key)

    @property
    def has_heat(self) -> bool:
        """Whether the user gave the binder or its heat, which a search for the limit doesn't need."""
        concrete = self.given.concrete
        return bool(concrete.binder_kg_m3 or concrete.heat_mj_m3 or (concrete.mix and states_cement(concrete.mix)))


def read_plan(path: Path | str, constants: Constants = PUBLISHED) -> PourPlan:
    """Read a pour file, and fill in its defaults.

    Parameters
    ----------
    path
        A TOML file. The files that it names count from its folder.
    constants
        Those of the published method, which give its three rates of hardening.

    Returns
    -------
    What `check_pour` and `find_limit` take. Its ``pour`` is what `simulate` takes.
    """
    return plan(read_description(path, PourDescription), Path(path), constants)


def plan(given: PourDescription, path: Path | None = None, constants: Constants = PUBLISHED) -> PourPlan:
    """The pour that a description stands for. ``constants`` hold the published rates of hardening."""
    member, weather = _member(given), _weather(given, constants)
    duration_h = given.duration_h or 0.0
    covers = [cover for n, each in enumerate(given.covers, 1) for cover in _covers(each, member, duration_h, path, n)]
    if given.surface_w_m2k is not None:  # the paper's slab: placed at its pace, left open, and then covered
        if given.duration_h is None:
            duration_h = constants.layer_h * member.up_m / constants.layer_m
        if (resistance := 1 / given.surface_w_m2k - 1 / weather.record.film_w_m2k[0]) > 0:
            covers.append(Cover("cover", ("top",), float(resistance), duration_h + constants.open_h))
    mix = _mix(given.concrete, constants)
    ground_c = given.ground.temperature_c
    pour = Pour(
        name=given.name or (path.stem if path else given.shape),
        member=member,
        mix=mix,
        solid=_solid(given.concrete, mix),
        placing_c=given.concrete.placing_c,
        weather=weather,
        ground_c=float(weather.over_days(-30, 0).air_c) if ground_c is None else ground_c,
        covers=tuple(covers),
        duration_h=duration_h,
        sensor_m=given.sensor_m,
        start=given.start,
        lifts=_lifts(given),
        pipes=_pipes(given.pipes) if given.pipes else None,
        bars=Bars(**given.reinforcement.model_dump()) if given.reinforcement else None,
        sensor_faces=given.sensor_faces,
    )
    if set(pour.judged_faces) - set(member.faces):
        faces = joined(member.faces)
        raise messages.NO_SUCH_FACE(path, "sensor_faces", shape=member.shape, faces=faces, face=member.faces[0])
    if len(pour.lifts) > 1 and any((cover.off_h or np.inf) <= pour.placed_h for cover in pour.last_covers):
        raise messages.OFF_BEFORE_LAST_LIFT(path, "cover", placed_h=pour.placed_h)
    return PourPlan(pour, given, path)


def _member(given: PourDescription) -> Member:
    usual: dict[str, Base] = {"slab": "soil", "cap": "soil", "wall": "concrete", "column": "air"}
    base = given.base or usual[given.shape]
    ground = GROUNDS[base]._replace(**given.ground.model_dump(exclude_none=True, exclude={"temperature_c"}))
    up, across = (given.height_m, given.thickness_m) if given.height_m else (given.thickness_m, given.width_m)
    return Member(given.shape, up, across, base, ground, given.length_m, given.restraint)


def _lifts(given: PourDescription) -> tuple[Lift, ...]:
    if (lifts := given.lifts) is None:
        return (Lift(),)
    heights, later = np.array(lifts.heights_m or np.ones(lifts.number)), lifts.number - 1
    starts = np.cumsum([0.0, *np.resize(lifts.intervals_h, later)])
    warmer = np.r_[0.0, np.resize(lifts.placing_c or given.concrete.placing_c, later) - given.concrete.placing_c]
    return tuple(map(Lift, starts.tolist(), (heights / heights.sum()).tolist(), warmer.tolist()))


def _pipes(given: PipesDescription) -> Pipes:
    usual = {"vertical_m": given.spacing_m, "wall_m": given.diameter_m / 11, "wall_w_mk": _PIPE_W_MK[given.material]}
    return Pipes(**usual | given.model_dump(exclude={"material"}, exclude_none=True))


def _weather(given: PourDescription, constants: Constants) -> SiteWeather:
    said = given.weather
    if said.file and given.start:
        return read_weather(said.file, given.start)
    if given.surface_w_m2k is not None:  # the paper's slab, in its steady air
        film, swing = max(constants.open_w_m2k, given.surface_w_m2k), 0.0
    else:
        film, swing = float(film_coefficient(np.array(WIND_M_S if said.wind_m_s is None else said.wind_m_s))), SWING_K
    low, high = ([mean + shift for mean in said.air_c or ()] for shift in (-swing, swing))
    return SiteWeather.daily(said.low_c or low, said.high_c or high, film, given.start)


def _covers(given: CoverDescription, member: Member, duration_h: float, path: Path | None, number: int) -> list[Cover]:
    """Formwork goes on the formed faces, and anything else on all that meet the air. A top waits to be finished."""
    place = f"cover {number}"
    formed = tuple(face for face in member.faces if face != "top")
    faces = tuple(dict.fromkeys(given.faces or (formed if given.material in _FORMWORK else member.faces)))
    if not faces or set(faces) - set(member.faces):
        raise messages.NO_SUCH_FACE(path, place, shape=member.shape, faces=joined(member.faces), face=member.faces[0])
    resistance, thickness_m = given.resistance_m2k_w, None
    if resistance is None:
        conductivity, usual_m = MATERIALS[given.material or ""]
        thickness_m = given.thickness_m or usual_m
        resistance = thickness_m / conductivity
    usual_h = {face: duration_h + FINISHING_H if face == "top" else 0.0 for face in faces}
    times = usual_h if given.on_h is None else dict.fromkeys(faces, given.on_h)
    if given.off_h is not None and given.off_h <= (on_h := max(times.values())):
        raise messages.OFF_BEFORE_ON(path, place, on_h=on_h)
    name = given.material or "insulation"
    return [
        Cover(name, tuple(face for face in faces if times[face] == on_h), resistance, on_h, given.off_h, 0, thickness_m)
        for on_h in sorted(set(times.values()))
    ]


def with_concrete(pour: Pour, given: ConcreteDescription, constants: Constants = PUBLISHED) -> Pour:
    """The same pour with another mix, and the hardening that goes with it."""
    mix = _mix(given, constants)
    return replace(pour, mix=mix, solid=_solid(given, mix))


def _mix(given: ConcreteDescription, constants: Constants) -> Mix:
    if given.mix:
        mix = read_mix(given.mix)
    else:
        parts = given.model_dump(include={"fly_ash", "slag", "water_ratio", "fly_ash_lime"}, exclude_none=True)
        parts.setdefault("fly_ash_lime", FLY_ASH_LIME[given.fly_ash_class or "f"])
        cement = Cement(**given.cement.model_dump(exclude_none=True)) if given.cement else Cement()
        mix = Binder(**parts, cement=cement).mix(Mix.cement_kg_m3)
    per_kg = float(mix.released_kj_kg(MATURE_H))
    if given.rate:  # the paper's curve is castwell's, with tau = 28 d × k^(1/x)
        rate = getattr(constants, given.rate)
        mix = Mix(tau_h=MATURE_H * rate.k ** (1 / rate.x), beta=rate.x, delay_h=constants.induction_h)
    binder = given.binder_kg_m3 or mix.cement_kg_m3
    if given.heat_mj_m3 and given.binder_kg_m3:
        per_kg = 1e3 * given.heat_mj_m3 / binder
    elif given.heat_mj_m3:
        binder = 1e3 * given.heat_mj_m3 / per_kg
    stone = STONES[given.aggregate] if given.aggregate else mix
    return replace(
        mix,
        cement_kg_m3=binder,
        q_max_kj_kg=mix.q_max_kj_kg * per_kg / float(mix.released_kj_kg(MATURE_H)),
        conductivity_w_mk=given.conductivity_w_mk or stone.conductivity_w_mk,
        capacity_mj_m3k=given.capacity_mj_m3k or mix.capacity_mj_m3k,
    )


def _solid(given: ConcreteDescription, mix: Mix) -> Solid:
    specified = given.strength_mpa or (given.strength_class or 0) / CUBE_OVER_CYLINDER
    stone = STONES[given.aggregate or "granite"]
    blended = (given.fly_ash or 0) + (given.slag or 0) + mix.slow_share
    usual: Rate = "slow" if blended > 0.35 else "normal"
    ages = np.linspace(4.0, max(12.0, mix.delay_h + 8), 100)  # slow heat is not slow setting
    return Solid(
        specified_mpa=specified,
        tensile_mpa=given.tensile_mpa or strength.tensile_strength(specified),
        modulus_mpa=given.modulus_mpa or stone.modulus_factor * strength.modulus(specified),
        rate=given.hardening or given.rate or usual,
        sets_h=float(np.interp(_SET_AT * mix.q_max_kj_kg, mix.released_kj_kg(ages), ages)),
        expansion_per_k=given.expansion or stone.expansion_per_k,
    )
