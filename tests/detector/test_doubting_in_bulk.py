import numpy as np

from replaycm.audio.traits import TRAITS
from replaycm.detector.familiarity import ABOVE_TELEPHONE, COMPARED, SPEECH_TESTS, Familiarity


def test_many_recordings_are_doubted_as_each_is_alone():
    rng = np.random.default_rng(0)
    traits = rng.normal(0, 5, (600, len(TRAITS)))
    traits[:, [TRAITS.index(name) for name in SPEECH_TESTS]] += 10
    traits[:40, COMPARED[ABOVE_TELEPHONE]] = -23
    familiarity = Familiarity(np.zeros(len(COMPARED)), 25 * np.eye(len(COMPARED)), len(COMPARED) + 20.0)
    traits[40:80, COMPARED] *= 2
    reasons = [familiarity.doubt(row) for row in traits]
    assert all(any(words in str(one) for one in reasons) for words in ("None", "not speech", "4 kHz", "dB"))
    assert familiarity.is_doubted(traits).tolist() == [reason is not None for reason in reasons]
