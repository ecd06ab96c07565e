"""A blow's spectrum, its first peaks, and the bands in which a site's peaks lie."""

from typing import Literal

import numpy as np
from numpy.typing import NDArray
from scipy import fft
from scipy.signal import find_peaks

from castwell.echo.processing.trace import Trace
from castwell.echo.recording import Array

Features = Literal["bands", "peaks"]
Bands = NDArray[np.int_]
"""The first and the last bin of each band."""

BIN_HZ, BINS = 12.5, 480
SHARE = 0.8
_STEP_MS, _WINDOW_MS, _LOWEST_HZ = 0.02, 40.0, 25.0
_PROMINENCE = 0.03  # of the amplitude's logarithm


def spectra(trace: Trace) -> Array:
    """The amplitude (blow, bin) of each blow's velocity under a falling window, for an impact of unit area."""
    time = np.arange(-2, _WINDOW_MS, _STEP_MS)
    window = np.cos(0.5 * np.pi * np.clip(time / min(_WINDOW_MS, trace.time_ms[-1]), 0, 1)) ** 2
    blows = np.array([np.interp(time, trace.time_ms, blow, left=0) for blow in trace.blows])
    amplitude = np.abs(fft.rfft(blows * window, round(1e3 / BIN_HZ / _STEP_MS)))[:, :BINS]
    return amplitude * _STEP_MS / trace.pulse_ms


def first_peaks(amplitudes: Array, count: int) -> Array:
    """The bins of each spectrum's first peaks; NaN where it has too few. A ripple between larger peaks is none."""
    found, lowest = np.full((len(amplitudes), count), np.nan), int(_LOWEST_HZ / BIN_HZ)
    for row, amplitude in zip(found, amplitudes, strict=True):
        peaks, sizes = find_peaks(np.log(amplitude + 0.01 * amplitude.max()), prominence=_PROMINENCE)
        usual = np.median(sizes["prominences"][:7]) if len(peaks) else 0
        peaks = peaks[(peaks >= lowest) & (sizes["prominences"] > 0.2 * usual)][:count]
        row[: len(peaks)] = peaks
    return found


def find_bands(peaks: Array) -> Bands:
    """The paper's rule: a band holds over 80 % of the blows' nth peaks, and widening it by a bin would add none."""
    bands = []
    for column in peaks.T:
        bins = np.sort(column[~np.isnan(column)]).astype(int)
        held = int(SHARE * len(bins)) + 1
        start = int(np.argmin(bins[held - 1 :] - bins[: len(bins) - held + 1]))
        low, high = bins[start], bins[start + held - 1]
        while low - 1 in bins:
            low -= 1
        while high + 1 in bins:
            high += 1
        bands.append((low, high))
    return np.array(bands)


def band_means(amplitudes: Array, bands: Bands) -> Array:
    return np.column_stack([amplitudes[:, low : high + 1].mean(1) for low, high in bands])


def applies(amplitudes: Array, bands: Bands) -> NDArray[np.bool_]:
    """The paper's gate: a blow may be classified if it is louder in the bands than just beside them.

    Amplitudes are compared as logarithms, or the loudest band alone would decide.
    """
    levels, margins = np.log(amplitudes + 1e-9), []
    for low, high in bands:
        reach = max((high - low + 1) // 2, 4)
        sides = levels[:, max(low - reach, 0) : low], levels[:, min(high + 1, BINS - 1) : high + 1 + reach]
        margins.append(levels[:, low : high + 1].mean(1) - (sides[0].mean(1) + sides[1].mean(1)) / 2)
    return np.mean(margins, 0) > 0
