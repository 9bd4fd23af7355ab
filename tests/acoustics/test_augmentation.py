import json
import os
import subprocess
import sys
import zlib
from dataclasses import asdict, replace

import numpy as np
import pytest

from replaycm.acoustics.augmentation import AugmentSettings, augmented
from replaycm.support.errors import InputError
from replaycm.support.validation import validated

RATE = 16000
SAMPLES = 0.1 * np.random.default_rng(0).standard_normal(4000, dtype=np.float32)
STEPS = [name for name in asdict(AugmentSettings()) if name.endswith("_probability")]
NOTHING = AugmentSettings(**dict.fromkeys(STEPS, 0), crop_seconds=(0.1, 0.2))
EVERYTHING = replace(NOTHING, **dict.fromkeys(STEPS, 1))


def copy_of(settings, name="a", copy=0, samples=SAMPLES, **folders):
    return augmented(settings, name, copy, samples, RATE, **folders)


def test_a_copy_depends_on_the_seed_the_id_and_its_number():
    copies = [
        copy_of(EVERYTHING),
        copy_of(EVERYTHING, name="b"),
        copy_of(EVERYTHING, copy=1),
        copy_of(replace(EVERYTHING, seed=1)),
    ]
    assert len({copy.tobytes() for copy in copies}) == 4
    assert copy_of(replace(EVERYTHING, copies=7), copy=np.int64(0)).tobytes() == copies[0].tobytes()


def test_another_process_makes_the_same_bytes_from_json_and_without_slow_imports():
    program = """
import json, sys, zlib, numpy as np
from replaycm.acoustics import stress
from replaycm.acoustics.augmentation import AugmentSettings, augmented
assert not {"av", "scipy", "pydantic"} & set(sys.modules)
samples = np.frombuffer(sys.stdin.buffer.read(), np.float32)
print(zlib.crc32(augmented(AugmentSettings(**json.loads(sys.argv[1])), "a", 0, samples, 16000).tobytes()))
"""
    printed = subprocess.check_output(
        [sys.executable, "-c", program, json.dumps(asdict(EVERYTHING))],
        input=SAMPLES.tobytes(),
        env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
    )
    assert int(printed) == zlib.crc32(copy_of(EVERYTHING).tobytes())


@pytest.mark.parametrize("step", STEPS)
def test_each_step_is_taken_with_its_probability(step):
    settings = replace(NOTHING, **{step: 0.25})
    changed = [not np.array_equal(copy_of(settings, copy=copy), SAMPLES) for copy in range(120)]
    assert np.mean(changed) == pytest.approx(0.25, abs=0.12)


def test_the_snr_spans_its_range():
    settings = replace(NOTHING, noise_probability=1, snr_db=(10, 30))
    noise = [np.sqrt(np.mean((copy_of(settings, copy=copy) - SAMPLES) ** 2)) for copy in range(200)]
    snr = 20 * np.log10(SAMPLES.std() / noise)
    assert [snr.min(), snr.max()] == pytest.approx([10, 30], abs=0.5)


def test_the_users_rooms_and_noise_take_half_of_the_draws():
    rooms, noises = [np.array([-1.0])], [np.tile([1.0, -1.0], 50)]
    in_rooms, in_noise = replace(NOTHING, room_probability=1), replace(NOTHING, noise_probability=1)
    inverted = [np.allclose(copy_of(in_rooms, copy=n, rooms=rooms), -SAMPLES, atol=1e-5) for n in range(200)]
    whistling = [np.abs(copy_of(in_noise, copy=n, noises=noises) - SAMPLES).std() < 1e-6 for n in range(200)]
    assert [np.mean(inverted), np.mean(whistling)] == pytest.approx([0.5, 0.5], abs=0.1)


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"copies": 0}, "copies: 0 is not allowed"),
        ({"copys": 1}, "Did you mean copies"),
        ({"noise_probability": 30}, "noise_probability: 30 is not allowed"),
        ({"snr_db": [40, 10]}, r"snr_db: give the lowest value first, as in \[10, 40\]"),
    ],
)
def test_wrong_settings_are_named(values, message):
    with pytest.raises(InputError, match=message):
        validated(AugmentSettings, values).check()
