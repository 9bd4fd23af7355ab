"""Each transform as bare calls of SciPy, librosa or else NumPy.

They are given every easy advantage: float32, no checks, recordings in memory, and the plain RMS where ours
finds the active speech.
"""

import librosa
import numpy as np
from scipy import signal

RATE = 16000


def _rms(samples):
    return np.sqrt(samples @ samples / len(samples))


def _mixed(samples, noise, rng):
    return samples + noise * (_rms(samples) / _rms(noise) * 10 ** (-rng.uniform(15, 45) / 20))


def white_noise(samples, rng):
    return _mixed(samples, rng.standard_normal(len(samples), np.float32), rng)


def coloured_noise(samples, rng):
    gain = np.maximum(np.fft.rfftfreq(512, 1 / RATE), 50) ** -rng.uniform(0, 1)
    taps = np.fft.fftshift(np.fft.irfft(gain)).astype(np.float32)
    return _mixed(
        samples, signal.oaconvolve(rng.standard_normal(len(samples), np.float32), taps, "same"), rng
    )


def recorded_noise(recording, samples, rng):
    noise = recording[rng.integers(len(recording) - len(samples)) :][: len(samples)]
    return _mixed(samples, noise - noise.mean(), rng)


def hum(samples, rng):
    """One second, repeated."""
    second = sum(
        rng.lognormal() * librosa.tone(50 * order, sr=RATE, length=RATE, phi=rng.uniform(0, 6))
        for order in range(1, 7)
    )
    return _mixed(samples, np.resize(second.astype(np.float32), len(samples)), rng)


def response(taps, samples, rng):
    return signal.oaconvolve(samples, taps)[: len(samples)]


def room(samples, rng):
    length = round(rng.uniform(0.1, 0.7) * RATE)
    decay = np.exp(np.linspace(0, -6.9, length, dtype=np.float32))
    return response(rng.standard_normal(length, np.float32) * decay, samples, rng)


def reflections(samples, rng):
    taps = np.zeros(160, np.float32)
    taps[0], taps[rng.integers(5, 160, 3)] = 1, rng.uniform(0.1, 0.5, 3)
    return response(taps, samples, rng)


def band(edges, kind, order, samples, rng):
    """With no delay, as ours: half the order, forwards and backwards."""
    sections = signal.butter(order // 2, edges, kind, fs=RATE, output="sos")
    return signal.sosfiltfilt(sections.astype(np.float32), samples)


def _equalised(samples, low, peaks, rng):
    """A pass band and peaking filters in one pass, which leaves their phase in."""
    angles, heights = rng.uniform(0.1, 2.9, peaks), 10 ** (rng.normal(0, 2, peaks) / 40)
    widths, turns = np.sin(angles) / 6, -2 * np.cos(angles)
    above, below = widths * heights, widths / heights
    bells = np.column_stack([1 + above, turns, 1 - above, 1 + below, turns, 1 - below])
    edges = signal.butter(3, [low, 7000], "bandpass", fs=RATE, output="sos")
    return signal.sosfilt(np.vstack([edges, bells / bells[:, 3:4]]).astype(np.float32), samples)


def microphone(samples, rng):
    return _equalised(samples, rng.uniform(20, 130), 8, rng)


def saturation(samples, rng):
    gain = rng.uniform(0.02, 0.5) / _rms(samples)
    return (np.tanh(samples * gain + 0.1) - 0.09967) / gain


def loudspeaker(samples, rng):
    resonance, samples = rng.uniform(180, 600), saturation(samples, rng)
    travel = signal.sosfilt(signal.butter(2, resonance, fs=RATE, output="sos").astype(np.float32), samples)
    travel = np.tanh(travel / (3 * _rms(travel)))
    return _equalised(samples * (1 - 0.1 * travel * (travel + rng.uniform(-1, 1))), resonance, 17, rng)


def speed(samples, rng):
    return librosa.resample(samples, orig_sr=round(rng.uniform(0.9, 1.3) * RATE), target_sr=RATE)


def resampling(samples, rng):
    stored = librosa.resample(samples, orig_sr=RATE, target_sr=44100)
    return librosa.resample(stored, orig_sr=44100, target_sr=RATE)[: len(samples)]


def crop(samples, rng):
    speech, _ = librosa.effects.trim(samples, top_db=25, frame_length=400, hop_length=160)
    return speech[rng.integers(max(1, len(speech) - RATE)) :][:RATE]


def clipping(samples, rng):
    limit = np.abs(samples).max() * 10 ** (-rng.uniform(1, 12) / 20)
    return np.clip(samples, -limit, limit)


def padding(samples, rng):
    return librosa.util.pad_center(samples, size=len(samples) + 2 * RATE)


def gain(samples, rng):
    return samples * 0.1


def offset(samples, rng):
    return samples + 0.02
