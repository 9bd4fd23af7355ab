import re

import numpy as np
import pytest

from replaycm.acoustics.stress import CONDITIONS, condition, stressed
from replaycm.support.errors import InputError

RATE = 16000
TONE = (0.1 * np.sin(np.arange(2 * RATE) * 2 * np.pi * 200 / RATE)).astype(np.float32)


def decibels(samples):
    return 20 * np.log10(np.std(samples))


@pytest.mark.parametrize("name", CONDITIONS)
def test_each_condition_has_a_safe_name_and_changes_the_audio_repeatably(name):
    assert re.fullmatch("[a-z0-9-]+", name)
    result = stressed(name, "a", TONE, RATE)
    assert result.dtype == np.float32
    assert not np.array_equal(result, TONE)
    np.testing.assert_array_equal(result, stressed(name, "a", TONE, RATE))


def test_the_number_in_a_name_is_what_is_measured():
    def under(name):
        return stressed(name, "a", TONE, RATE)

    assert decibels(TONE) - decibels(under("noise-15db") - TONE) == pytest.approx(15, abs=0.01)
    assert decibels(under("gain-down-7db")) - decibels(TONE) == pytest.approx(-7, abs=0.01)
    assert decibels(under("gain-up-7db")) - decibels(TONE) == pytest.approx(7, abs=0.01)
    assert decibels(under("highpass-200hz")) - decibels(TONE) == pytest.approx(-3, abs=0.05)
    assert under("offset-3pct").mean() == pytest.approx(0.03, abs=1e-5)
    assert under("clipping-20db").max() == pytest.approx(0.01)
    assert len(under("padding-250ms")) == 2.5 * RATE
    assert len(under("crop-500ms")) == RATE / 2
    assert condition("opus-12k").description == "Opus at 12 kbit/s"


def test_each_utterance_gets_its_own_noise():
    first, second = (stressed("noise-20db", name, TONE, RATE) - TONE for name in "ab")
    assert abs(np.corrcoef(first, second)[0, 1]) < 0.05


@pytest.mark.parametrize(
    ("name", "cure"),
    [
        ("noise-20", "Did you mean noise-20db"),
        ("Telephone", "Did you mean telephone"),
        ("noise-020db", "Did you mean noise-20db"),
        ("opus-2k", "Use opus-6k to opus-256k"),
        ("", "Use one of: aac-32k"),
    ],
)
def test_a_wrong_name_gets_a_cure(name, cure):
    with pytest.raises(InputError, match=cure):
        condition(name)
