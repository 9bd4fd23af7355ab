"""Plain, slow versions of the fast code, written from the method's description."""

import librosa
import numpy as np
from scipy.fft import dct
from scipy.interpolate import CubicSpline

RATE = 16000


def voice(samples=8000, seed=0):
    """A gliding harmonic tone in noise."""
    time = np.arange(samples) / RATE
    phase = 2 * np.pi * (120 * time + 40 * time**2)
    tone = sum(np.sin(k * phase) / k for k in range(1, 30)) * (1.1 + np.sin(7 * time))
    return (0.1 * tone + 0.01 * np.random.RandomState(seed).standard_normal(samples)).astype(np.float32)


def deltas(frames, reach):
    return librosa.feature.delta(frames, width=2 * reach + 1, axis=0, mode="nearest")


def with_deltas(static, reach):
    first = deltas(static, reach)
    return np.hstack([static, first, deltas(first, reach)])


def bank(scale, filters, points):
    if scale == "linear":
        edges, hertz = np.linspace(0, RATE / 2, filters + 2), librosa.fft_frequencies(sr=RATE, n_fft=points)
        return np.array([np.interp(hertz, edges[i : i + 3], [0, 1, 0]) for i in range(filters)])
    mel = librosa.filters.mel(sr=RATE, n_fft=points, n_mels=filters, htk=True, norm=None, dtype=np.float64)
    return mel if scale == "mel" else mel[::-1, ::-1]


def log_energies(samples, scale, filters, points, length=400, hop=160):
    signal = samples.astype(np.float64)
    emphasised = np.r_[signal[0], signal[1:] - 0.97 * signal[:-1]]
    padded = np.pad(emphasised, (points - length) // 2)  # librosa centres the window in the FFT
    spectra = librosa.stft(
        padded, n_fft=points, win_length=length, hop_length=hop, window="hamming", center=False
    )
    return np.log(bank(scale, filters, points) @ np.abs(spectra) ** 2 + 1e-10).T


def slopes(energies, width):
    windows = (energies[:, i : i + width] for i in range(energies.shape[1] - 1))
    return np.column_stack([np.polyfit(np.arange(window.shape[1]), window.T, 1)[0] for window in windows])


def cqcc(samples, coefficients=30, log_energy=False):
    """Static coefficients, with every step in float64."""
    length, lowest = len(samples), RATE / 1024
    centres = lowest * 2 ** (np.arange(96 * 9 + 1) / 96)
    bandwidths = (2 ** (1 / 96) - 2 ** (-1 / 96)) * (centres + 228.7)
    keep = (centres - bandwidths / 2 > 0) & (centres + bandwidths / 2 < RATE / 2)
    centres, bandwidths = centres[keep], bandwidths[keep]
    spectrum = np.fft.fft(samples.astype(np.float64))
    widths = [max(4, int(bandwidth * length / RATE + 0.5)) for bandwidth in bandwidths]
    power = []
    for centre, width in zip(centres, widths, strict=True):
        j = np.arange(-(width // 2), width - width // 2)
        padded = np.zeros(widths[-1], complex)
        padded[j] = (
            spectrum[(int(centre * length / RATE) + j) % length] * (1 + np.cos(2 * np.pi * j / width)) / 2
        )
        power.append(np.abs(2 / length * widths[-1] * np.fft.ifft(padded)) ** 2 + 2.220446e-16)
    grid = np.arange(lowest, centres[-1], lowest / 16)
    assert (len(centres), len(grid)) == (863, 8059)
    static = dct(CubicSpline(centres, np.log(power))(grid), norm="ortho", axis=0)[:coefficients].T
    if log_energy:
        static[:, 0] = np.log(np.mean(power, axis=0))
    return static


def cohort_score(score, dev_scores, dev_genuine, size, own=None):
    opposite = [i for i in range(len(dev_scores)) if dev_genuine[i] != (score > 0)]
    cohort = sorted((dev_scores[i] for i in opposite if i != own), key=lambda s: (abs(s - score), s))[:size]
    floor = 1e-3 * (np.std(dev_scores[opposite]) or 1)
    return (score - np.mean(cohort)) / max(np.std(cohort), floor)


def dlfs(normalised, labels):
    said_genuine = [n for n, label in zip(normalised, labels, strict=True) if label]
    said_spoof = [n for n, label in zip(normalised, labels, strict=True) if not label]
    if len(said_genuine) != len(said_spoof):
        return (max(normalised), True) if len(said_genuine) > len(said_spoof) else (min(normalised), False)
    a, b = max(said_genuine), min(said_spoof)
    return (a, True) if abs(a) > abs(b) else (b, False)


def hull_eer(genuine, spoof):
    from llreval.pav_rocch import PAV, ROCCH

    labels = np.r_[np.ones(len(genuine), int), np.zeros(len(spoof), int)]
    return ROCCH(PAV(np.r_[genuine, spoof].astype(float), labels)).EER()
