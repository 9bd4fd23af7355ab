"""Telling a long recording's pauses from its speech. Levelled and scored, a pause often seems replayed."""

import numpy as np

from replaycm.audio.traits import TRAITS
from replaycm.detector.familiarity import failed_speech_tests

LEAST_SPEECH_SECONDS = 0.2  # less is the stub of a word that the window has cut
# Speech lies so far above the gaps between its syllables, even in noise, and traffic or a distant crowd does
# not. Half a second of sound may hold no gap.
LEAST_SWING_DB, AT_SECONDS = (2, 7), (0.5, 2)
VOWEL_BANDS = ("from 320 to 640 Hz", "from 640 to 1280 Hz", "from 1280 to 2560 Hz")
_POWER, _BACKGROUND = (
    [TRAITS.index(f"{kind} {band}") for band in VOWEL_BANDS] for kind in ("power", "background")
)


def is_pause(traits: np.ndarray) -> bool:
    """Stricter than the speech tests alone, since a call holds far more pauses than a folder holds noises."""
    ratios = 10 ** (traits / 10)
    seconds = ratios[TRAITS.index("length")]
    swing = 10 * np.log10(ratios[_POWER].sum() / ratios[_BACKGROUND].sum())
    return bool(
        seconds < LEAST_SPEECH_SECONDS
        or swing < np.interp(seconds, AT_SECONDS, LEAST_SWING_DB)
        or failed_speech_tests(traits).any()
    )
