"""The audio of the demo corpus.

Every utterance ends in a room and a microphone drawn afresh, whatever its class. A replayed one has first
been captured by the attacker's recorder and played through a loudspeaker in another room. Duration, silence
and level are drawn without regard to class.
"""

import zlib
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from replaycm.corpus.demo.roles import Replay, role_of
from replaycm.corpus.demo.voice import speak

Signal = NDArray[np.float32]


class Device(NamedTuple):
    low: float  # edges of the pass band, in Hz
    high: float
    resonances: float  # their typical height, in dB
    drive: float = 0.0  # how far the signal's RMS level reaches into saturation


_DEVICES = {
    "P01": Device(480, 7800, 5, 0.5),
    "P02": Device(120, 4400, 4, 0.3),
    "P03": Device(300, 6000, 7, 0.7),
    "P04": Device(200, 9000, 3, 0.9),
    "P05": Device(620, 5400, 6, 0.2),
    "P06": Device(420, 9000, 5, 0.6),
    "P07": Device(90, 4000, 4, 0.2),
    "P08": Device(580, 7000, 5, 0.4),
    "P09": Device(60, 4200, 3, 0.3),
    "P10": Device(360, 8500, 4, 1.0),
    "P11": Device(80, 12000, 2, 0.15),
    "P12": Device(720, 4800, 6, 0.6),
    "R01": Device(60, 7400, 2),
    "R02": Device(110, 6900, 3),
    "R03": Device(40, 7700, 1),
    "R04": Device(150, 7200, 3),
    "R05": Device(90, 6600, 2),
    "R06": Device(30, 7500, 1),
}
_TAIL_SECONDS = 0.2  # of a room's echo


def synthesise(utterance: str, *, seed: int, seconds: float, sample_rate: int) -> Signal:
    """Return the recording of one of `demo_corpus`'s utterances. `seconds` is the corpus's mean duration."""
    role = role_of(utterance)
    take = _generator(seed, utterance)
    length = max(1, round(seconds * sample_rate * take.triangular(0.6, 0.9, 1.5)))
    level = 10 ** (take.uniform(-34, -20) / 20)
    size = _fast_length(length + round(_TAIL_SECONDS * sample_rate))
    bands = _Bands(size, sample_rate)

    speech = speak(length, sample_rate, speaker=_generator(seed, role.speaker), take=take)
    spectrum = bands.spectrum(speech)
    if role.replay:
        spectrum = _replayed(spectrum, role.replay, bands, seed, take)

    microphone = Device(take.uniform(40, 140), take.uniform(7200, 9000), resonances=2)
    spectrum *= bands.room(take, reverberation=take.uniform(0.1, 0.45), echo=take.uniform(-15, -1))
    spectrum += bands.noise(spectrum, take, below=take.uniform(27, 45))
    spectrum *= bands.response(microphone, take, order=8)
    samples = np.fft.irfft(spectrum, size)[:length]
    # Echoes lower the peaks, so neither the peak nor the RMS level alone is fixed: the other would tell.
    samples *= level / (_rms(samples) * float(np.abs(samples).max()) + 1e-20) ** 0.5
    samples += 6e-5 * take.standard_normal(length, dtype=np.float32)  # the converter's own noise
    return np.clip(samples, -1, 1)


def _replayed(
    spectrum: NDArray, replay: Replay, bands: "_Bands", seed: int, take: np.random.Generator
) -> NDArray:
    recorder, loudspeaker = _DEVICES[replay.recording], _DEVICES[replay.playback]
    spectrum = spectrum + bands.noise(spectrum, take, below=take.uniform(36, 54))
    spectrum *= bands.response(recorder, _generator(seed, replay.recording), order=24)

    signal = np.fft.irfft(spectrum, bands.size)
    # Mild, since flattened peaks would give the class away by level alone.
    signal *= loudspeaker.drive * take.uniform(0.03, 0.15) / _rms(signal)
    spectrum = bands.spectrum(np.tanh(signal + 0.1) - float(np.tanh(0.1)))  # the bias adds even harmonics
    spectrum *= bands.response(loudspeaker, _generator(seed, replay.playback), order=4)

    room = _generator(seed, replay.environment)
    echo = room.uniform(-20, -12) + take.uniform(-4, 4)
    return spectrum * bands.room(take, reverberation=room.uniform(0.15, 0.5), echo=echo)


class _Bands:
    """Filters and noise, as spectra of `size` samples."""

    def __init__(self, size: int, sample_rate: int) -> None:
        self.size = size
        self.sample_rate = sample_rate
        self.hertz = np.maximum(np.fft.rfftfreq(size, 1 / sample_rate), 1).astype(np.float32)

    def spectrum(self, signal: NDArray) -> NDArray:
        # Any scale will do, since levels are set afterwards, and NumPy's unscaled transform is the slower.
        return np.fft.rfft(signal, self.size, norm="ortho")

    def response(self, device: Device, design: np.random.Generator, *, order: int) -> Signal:
        """A device's gain: a pass band whose top falls off with `order`, and resonances drawn by `design`."""
        hertz = np.geomspace(1, self.sample_rate / 2, 1024)
        centres, widths = design.uniform(np.log(200), np.log(7500), 8), design.uniform(0.05, 0.3, 8)
        bumps = np.exp(-np.square((np.log(hertz)[:, None] - centres) / widths))
        decibels = (bumps * design.normal(0, device.resonances, 8)).sum(axis=1)
        band = (1 + (device.low / hertz) ** 4) * (1 + (hertz / device.high) ** (2 * order))
        return np.interp(self.hertz, hertz, 10 ** (decibels / 20) / np.sqrt(band)).astype(np.float32)

    def room(self, take: np.random.Generator, *, reverberation: float, echo: float) -> NDArray:
        """The direct sound and a tail of `echo` dB, which falls by 60 dB in `reverberation` seconds."""
        time = np.arange(round(_TAIL_SECONDS * self.sample_rate), dtype=np.float32) / self.sample_rate
        impulse = take.standard_normal(len(time), dtype=np.float32) * 1e-3 ** (time / reverberation)
        impulse *= 10 ** (echo / 20) / (_rms(impulse) * len(time) ** 0.5)
        impulse[0] = 1
        return self.spectrum(impulse)

    def noise(self, spectrum: NDArray, take: np.random.Generator, *, below: float) -> NDArray:
        """Coloured noise, `below` dB under the signal."""
        white = take.random(2 * len(self.hertz), dtype=np.float32) - 0.5  # Gaussian once transformed
        noise = white.view(np.complex64) * (self.hertz + 100) ** -take.uniform(0.3, 0.9)
        return noise * (10 ** (-below / 20) * _rms(spectrum) / _rms(noise))


def _generator(seed: int, name: str) -> np.random.Generator:
    return np.random.default_rng([seed, zlib.crc32(name.encode())])


def _rms(values: NDArray) -> float:
    return float(np.sqrt(np.mean(np.square(np.abs(values))))) + 1e-20


def _fast_length(length: int) -> int:
    """The next size of the form 2^k times 8, 9, 10, 12 or 15, which the FFT handles fastest."""
    return min(factor << (-(-length // factor) - 1).bit_length() for factor in (8, 9, 10, 12, 15))
