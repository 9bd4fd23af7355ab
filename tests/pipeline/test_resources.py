from replaycm.pipeline import resources
from replaycm.pipeline.resources import Audio

HOUR = 3600


def test_training_on_more_audio_asks_for_time_and_threads_but_bounded_memory():
    small, large, huge = (resources.for_training(hours * HOUR, 512, 20) for hours in (0.1, 60, 600))
    assert small.runtime < large.runtime < huge.runtime
    assert 1 == small.threads < large.threads <= huge.threads == resources.MAX_THREADS
    assert huge.mem_mb == resources.for_training(6000 * HOUR, 512, 20).mem_mb


def test_a_shard_asks_for_time_by_its_length_and_memory_by_its_longest_recording():
    for needs in (resources.for_signals, lambda audio: resources.for_scoring(audio, [512])):
        usual, many, long = needs(Audio(HOUR, 10)), needs(Audio(50 * HOUR, 10)), needs(Audio(HOUR, HOUR))
        assert many.runtime > usual.runtime == long.runtime
        assert long.mem_mb > usual.mem_mb == many.mem_mb
