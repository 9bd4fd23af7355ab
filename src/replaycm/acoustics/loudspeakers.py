"""Loudspeakers, from a phone's to a studio monitor: distortion, then a frequency response."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from replaycm.acoustics.chains import Range, Signal, draw, draw_log
from replaycm.acoustics.devices import band_gain, resonances_db
from replaycm.acoustics.levels import Saturation, active_level
from replaycm.acoustics.spectra import convolved, frequencies, minimum_phase

RESPONSE_SECONDS = 0.128
SHARPNESS = (0.6, 2.2)  # Q of the cone's resonance: above 0.7, the bass ends in a peak
BREAK_UP_WIDTH = (0.01, 0.06)  # in natural logarithms of frequency
BREAK_UP_FROM = 2.5  # times the resonance: below that, the cone moves as one piece
STEP_HZ, STEP_ORDER = (600, 2500), (1, 4)
DEEPEST_CUT = 1e-4


@dataclass(frozen=True)
class Loudspeaker:
    """A moving coil in a box.

    Below its resonance the cone travels far and radiates little. Travel weakens the motor, so loud bass
    modulates all else, and leaves harmonics and sidebands even where the bass itself is not heard.
    """

    resonance_hz: Range
    low_order: Range  # 2 for a closed box; more with a port, or an amplifier that protects the cone
    step_db: Range  # what a small front loses of the long waves, and a narrow outlet adds to the short ones
    high_hz: Range
    colour_db: Range  # the typical height of a peak or a dip
    modulation: Range  # the share of its force that the motor loses at full travel
    drive: Range  # of the amplifier

    def __call__(self, samples: Signal, sample_rate: int, rng: Generator) -> Signal:
        hertz = np.maximum(frequencies(2 * round(RESPONSE_SECONDS * sample_rate / 2), sample_rate), 1)
        resonance = draw_log(self.resonance_hz, rng)
        ratio = hertz / resonance
        travel_gain = 1 / np.abs(1 - ratio**2 + 1j * ratio / draw_log(SHARPNESS, rng))

        signal = Saturation(self.drive)(samples, sample_rate, rng)
        travel = convolved(signal, minimum_phase(travel_gain))
        if level := active_level(travel, sample_rate):
            travel = 2 / (1 + np.exp(np.minimum(travel * (-2 / (3 * level)), 80))) - 1  # a quicker tanh
            # A coil that rests off centre loses more force on one side, which gives even harmonics.
            signal = signal * (1 - draw_log(self.modulation, rng) * travel * (travel + rng.uniform(-1, 1)))

        cut, top = resonance * rng.uniform(0.7, 1), draw_log(self.high_hz, rng)
        gain = ratio**2 * travel_gain * band_gain(hertz, cut, draw(self.low_order, rng) - 2, top, 3)
        colour = draw(self.colour_db, rng)
        break_up = (min(BREAK_UP_FROM * max(resonance, 400), sample_rate / 4), sample_rate / 2)
        decibels = resonances_db(hertz, colour, rng)
        decibels += resonances_db(hertz, 1.5 * colour, rng, band=break_up, width=BREAK_UP_WIDTH)
        decibels -= draw(self.step_db, rng) / (
            1 + (hertz / draw_log(STEP_HZ, rng)) ** (2 * draw(STEP_ORDER, rng))
        )
        response = minimum_phase(np.maximum(gain * 10 ** (decibels / 20), DEEPEST_CUT))
        return convolved(signal, response / np.linalg.norm(response))


LOUDSPEAKERS = {
    "phone": Loudspeaker((400, 1100), (2, 6), (0, 15), (5000, 16000), (2, 5), (0.03, 0.6), (0.02, 0.6)),
    "laptop": Loudspeaker((180, 600), (2, 6), (0, 22), (5000, 16000), (2, 5), (0.02, 0.5), (0.02, 0.5)),
    "portable": Loudspeaker((100, 260), (2, 6), (0, 15), (5000, 18000), (1.5, 4), (0.01, 0.4), (0.02, 0.4)),
    "monitor": Loudspeaker((45, 110), (2, 4), (0, 2), (12000, 22000), (0.5, 2.5), (0.003, 0.1), (0.01, 0.15)),
}
