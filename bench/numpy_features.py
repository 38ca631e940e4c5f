"""The recipes' features in vectorised NumPy, SciPy and PyWavelets: an oracle, and a peer to time.

Windows are arrays of (windows, channels, samples). No channel may be flat.
"""

import numpy as np
import pywt
from numpy.typing import NDArray
from scipy import fft, signal

Doubles = NDArray[np.float64]


def centred(values: Doubles) -> Doubles:
    return values - values.mean(axis=-1, keepdims=True)


def moments(windows: Doubles) -> list[Doubles]:
    """Mean, deviation, maximum, minimum, skewness and excess kurtosis."""
    deviations = centred(windows)
    squares = deviations * deviations
    variance = squares.mean(axis=-1)
    skewness = (squares * deviations).mean(axis=-1) / variance**1.5
    kurtosis = (squares * squares).mean(axis=-1) / variance**2 - 3
    return [
        windows.mean(axis=-1),
        np.sqrt(variance),
        windows.max(axis=-1),
        windows.min(axis=-1),
        skewness,
        kurtosis,
    ]


def statistics(windows: Doubles) -> Doubles:
    return np.stack(moments(windows), axis=-1).reshape(len(windows), -1)


def adaptive(vertical: Doubles, rate: float) -> Doubles:
    """`vertical` is (windows, samples), of at most 1,024 samples."""
    z = centred(vertical)
    samples = z.shape[1]
    size, squares = np.abs(z), z * z
    power, peak, lowest, highest = squares.mean(axis=1), size.max(axis=1), z.min(axis=1), z.max(axis=1)
    rms = np.sqrt(power)
    amplitudes = [size.mean(axis=1), np.sqrt(size).mean(axis=1) ** 2, peak, lowest, highest - lowest, highest]
    energies = [power, rms, peak / rms, rms * np.sqrt(samples / (samples - 1))]
    kurtosis = (squares * squares).mean(axis=1) / power**2
    spectrum = fft.rfft(z, 1024)[:, :256]
    density = (spectrum.real**2 + spectrum.imag**2) * (2 / (rate * samples))
    density[:, 0] /= 2
    return np.column_stack([*amplitudes, *energies, kurtosis, density, *pywt.dwt(z[:, :100], "db4")])


def correlations(deviations: Doubles) -> Doubles:
    products = deviations @ deviations.transpose(0, 2, 1)
    norms = np.sqrt(np.einsum("nii->ni", products))
    result: Doubles = products / norms[:, :, None] / norms[:, None, :]
    return result


def log_power(deviations: Doubles, variance: Doubles) -> Doubles:
    length = min(deviations.shape[-1], 32)
    segments = np.lib.stride_tricks.sliding_window_view(deviations, length, axis=-1)[:, :, ::8]
    spectra = fft.rfft(centred(segments) * signal.windows.hann(length, sym=False), 32)
    result: Doubles = np.log((spectra.real**2 + spectra.imag**2).mean(axis=2) + 1e-10 * variance[..., None])
    return result


def drivetrain(speeds: Doubles, currents: Doubles) -> tuple[list[Doubles], Doubles, Doubles]:
    """The features of two wheels and two motors, the mean speed and the mean turning."""
    level, effort = np.abs(speeds).mean(axis=1), np.abs(currents).mean(axis=1)
    speed, current, variation = level.mean(axis=1), effort.mean(axis=1), effort.std(axis=1)
    turning = np.abs(speeds[:, 0] - speeds[:, 1]).mean(axis=1)
    features = [speed, level.std(axis=1), np.abs(np.diff(level)).mean(axis=1), turning]
    features += [np.abs(speeds.mean(axis=1)).mean(axis=1), turning / (2 * speed + 0.01)]
    features += [
        current,
        variation,
        effort.min(axis=1),
        effort.max(axis=1),
        np.abs(np.diff(effort)).mean(axis=1),
    ]
    features += [variation / (current + 0.1), np.abs(currents[:, 0] - currents[:, 1]).mean(axis=1)]
    features += [current / (speed + 0.05), current / (turning + 0.05)]
    return features, speed[:, None], turning[:, None]


def terrain(fast: Doubles, wheels: Doubles | None = None) -> Doubles:
    """`wheels` has two speeds and then two currents."""
    mean, std, highest, lowest, skewness, kurtosis = moments(fast)
    deviations, steps = centred(fast), np.diff(fast)
    step_deviations = centred(steps)
    squares = step_deviations * step_deviations
    step_std, bend_std = np.sqrt(squares.mean(axis=-1)), np.diff(steps).std(axis=-1)
    each = [
        mean,
        std,
        highest - lowest,
        skewness,
        kurtosis,
        step_std,
        (squares * squares).mean(axis=-1) / step_std**4,
    ]
    each += [np.abs(steps).mean(axis=-1), bend_std, step_std / std, bend_std / step_std]
    columns: list[Doubles] = []
    if wheels is not None:
        columns, speed, turning = drivetrain(wheels[:, :2], wheels[:, 2:])
        each += [std / (speed + 0.05), step_std / (speed + 0.05), np.abs(mean) / (turning + 0.01)]
    power = log_power(deviations, std * std)
    shape = power - power[..., 1:].mean(axis=-1, keepdims=True)
    channels = np.concatenate([np.stack(each, axis=-1), power, shape], axis=-1)
    pairs = np.stack([correlations(deviations), correlations(step_deviations)], axis=-1)
    for channel in range(fast.shape[1]):
        columns += [channels[:, channel], pairs[:, channel, :channel].reshape(len(fast), -1)]
    return np.column_stack(columns)
