import numpy as np
import oracles
import pytest

from replaycm.audio.checks import SilenceError, require_sound


@pytest.mark.parametrize(
    "samples",
    [
        np.zeros(16000),
        np.full(16000, 0.3),
        np.random.default_rng(0).integers(-1, 2, 16000) / 32768,
        np.pad(oracles.voice(1440), 1600),
    ],
)
def test_silence_is_refused_until_a_tenth_of_a_second_of_sound_follows(samples):
    with pytest.raises(SilenceError, match="silent"):
        require_sound(samples, 16000)
    require_sound(np.r_[samples, 0.02 * oracles.voice(1600)], 16000)
