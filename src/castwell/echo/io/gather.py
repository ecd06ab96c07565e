"""From a pile's files, in any format, to one recording."""

import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np

from castwell.core.errors import InputError
from castwell.core.files import read_bytes
from castwell.core.pile import Pile
from castwell.echo import messages
from castwell.echo.config import Echo, motion
from castwell.echo.io import binary, instruments, tables
from castwell.echo.io.source import BlowFile
from castwell.echo.recording import (
    FASTEST_STEP_MS,
    FEWEST_SAMPLES,
    MOST_BLOWS,
    MOST_SAMPLES,
    SLOWEST_STEP_MS,
    Array,
    Recording,
)

LIMIT_MB = 50
_LONGEST_BLOW_MS, _LEAD_MS, _QUIET_MS = 160.0, 5.0, 60.0
_HEAD_BYTES = 30_000
_FORMATS = (
    (binary.is_wav, binary.read_wav),
    (binary.is_seg2, binary.read_seg2),
    (binary.is_segy, binary.read_segy),
    (instruments.is_pet, instruments.read_pet),
    (instruments.is_zbl, instruments.read_zbl),
    (instruments.is_snc, instruments.read_snc),
)


def claims(path: Path, renames: Mapping[str, str]) -> bool:
    """Whether a file has an instrument's signature, or is a table of blows."""
    try:
        with path.open("rb") as file:
            head = file.read(_HEAD_BYTES)
        return (_instrument(head) is not None and not _is_prose(head)) or tables.is_plain(path, renames)
    except (OSError, InputError):
        return False


def _is_prose(head: bytes) -> bool:
    """Notes on an instrument may quote its signature."""
    return b"\0" not in head and len(re.findall(rb"[A-Za-z]", head)) > 4 * len(re.findall(rb"\d", head))


def _instrument(head: bytes) -> Callable[[BlowFile], Recording] | None:
    return next((read for is_own, read in _FORMATS if is_own(head)), None)


def read_recording(echo: Echo | Path | str, pile: Pile | None = None) -> Recording:
    """Read the blows on one pile. The content of a file decides its format.

    Parameters
    ----------
    echo
        A file, or an ``[echo]`` table that names files and says what they leave unsaid.
    pile
        Its name picks the rows of a table that holds several piles, and its ``[columns]`` name the headings.

    Raises
    ------
    InputError
        If a file is missing, damaged, too large, or no record of hammer blows.
    """
    echo = echo if isinstance(echo, Echo) else Echo.model_validate({"readings": echo})
    files = echo.files()
    renames, name = (pile.columns, pile.name) if pile else ({}, None)
    parts = []
    for path in files:
        parts.append(_read(BlowFile(path, read_bytes(path, LIMIT_MB), echo, renames, name)))
        if sum(len(part.blows) for part in parts) > MOST_BLOWS or sum(part.blows.size for part in parts) > MOST_SAMPLES:
            raise messages.MANY_BLOWS(path, blows=MOST_BLOWS, samples=MOST_SAMPLES)
    recording = parts[0] if len(parts) == 1 else _joined(parts, files)
    if (echo.signal_scale and recording.signal_known) or (echo.force_scale_n and recording.force_known):
        raise messages.SCALED_TWICE(files[0])
    if echo.signal_scale is not None:
        signal, scale = motion(echo.signal_scale)
        recording = replace(recording, blows=recording.blows * scale, signal=signal, signal_known=True)
    if echo.force_scale_n is not None and recording.force_n is not None:
        recording = replace(recording, force_n=recording.force_n * echo.force_scale_n, force_known=True)
    if recording.signal_known and echo.signal not in (None, recording.signal):
        raise messages.OTHER_SIGNAL(files[0], stated=echo.signal, found=recording.signal)
    return replace(recording, signal=echo.signal or recording.signal)


def _read(source: BlowFile) -> Recording:
    path, recording = source.path, (_instrument(source.data[:_HEAD_BYTES]) or tables.read_plain)(source)
    recording = replace(recording, step_ms=source.echo.interval_ms or recording.step_ms)
    if len(recording.blows) > MOST_BLOWS:
        raise messages.MANY_BLOWS(path, blows=MOST_BLOWS, samples=MOST_SAMPLES)
    if not FASTEST_STEP_MS <= recording.step_ms <= SLOWEST_STEP_MS:
        raise messages.BAD_RATE(path, step_ms=recording.step_ms, least_ms=FASTEST_STEP_MS, most_ms=SLOWEST_STEP_MS)
    if recording.blows.shape[1] < FEWEST_SAMPLES:
        raise messages.FEW_SAMPLES(path, count=recording.blows.shape[1])
    if not all((np.abs(values) < 1e30).all() for values in (recording.blows, recording.force_n) if values is not None):
        raise messages.NOT_FINITE(path)
    if recording.blows.shape[1] * recording.step_ms > _LONGEST_BLOW_MS:
        recording = _cut(recording)
    force = None if recording.force_n is None else recording.force_n.astype(float)
    return replace(recording, blows=recording.blows.astype(float), force_n=force)


def _cut(recording: Recording) -> Recording:
    """A long record, cut into its blows. A blow starts after 60 ms of quiet, so a bounce stays with its blow."""
    step, count = recording.step_ms, recording.blows.shape[1]
    starts = []
    for row, values in enumerate(recording.blows):
        size = np.abs(values - np.median(values)).astype("f4")
        loud = np.flatnonzero(size >= min(max(0.1 * size.max(), 12 * np.median(size)), size.max()))
        onsets = loud[np.diff(loud, prepend=-np.inf) * step > _QUIET_MS]
        starts += [(row, max(int(onset - _LEAD_MS / step), 0)) for onset in onsets]
    gaps = np.diff([row * 2 * count + start for row, start in starts], append=np.inf)
    room = np.minimum(gaps, [count - start for _, start in starts])
    whole = room >= min(_QUIET_MS / step, room.max())
    samples = int(min(room[whole].min(), _LONGEST_BLOW_MS / step))
    kept = [place for place, fits in zip(starts, whole, strict=True) if fits]

    def pieces(rows: Array) -> Array:
        return np.array([rows[row, start : start + samples] for row, start in kept[: MOST_BLOWS + 1]])

    return replace(
        recording,
        blows=pieces(recording.blows),
        force_n=None if recording.force_n is None else pieces(recording.force_n),
        labels=recording.labels if [row for row, _ in kept] == list(range(len(recording.blows))) else (),
        notes=recording.notes if whole.all() else (*recording.notes, messages.LAST_BLOW_CUT()),
    )


def _joined(parts: list[Recording], files: list[Path]) -> Recording:
    first, samples = parts[0], min(part.blows.shape[1] for part in parts)
    labels = []
    for part, path in zip(parts, files, strict=True):
        if abs(part.step_ms / first.step_ms - 1) > 1e-3 or part.signal != first.signal:
            raise messages.UNLIKE_FILES(path, first=files[0].name)
        labels += [f"{path.name} {label}" for label in part.all_labels] if len(part.blows) > 1 else [path.name]
    forces = [part.force_n[:, :samples] for part in parts if part.force_n is not None]
    notes = [note for part in parts for note in part.notes]
    if 0 < len(forces) < len(parts):
        notes.append(messages.SOME_FORCES())
    return replace(
        first,
        blows=np.vstack([part.blows[:, :samples] for part in parts]),
        force_n=np.vstack(forces) if len(forces) == len(parts) else None,
        signal_known=all(part.signal_known for part in parts),
        force_known=all(part.force_known for part in parts),
        labels=tuple(labels),
        files=tuple(n for n, part in enumerate(parts) for _ in part.blows),
        notes=tuple(dict.fromkeys(notes)),
    )
