import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from replaycm.pipeline.planning.shard_boundaries import cached_size, cut
from replaycm.pipeline.shard_files import SelectedFrames, write_shard


def shards(ids, size):
    return [tuple(ids[part]) for part in cut(ids, size)]


@given(st.integers(0, 600), st.integers(2, 80), st.text(max_size=3))
def test_shards_cover_the_ids_in_order_within_the_size_limits(count, size, prefix):
    ids = [f"{prefix}{number:04}" for number in range(count)]
    parts = shards(ids, size)
    assert [name for part in parts for name in part] == ids
    assert all(min(count, size // 2) <= len(part) <= 2 * size for part in parts)


def test_shards_are_about_the_size_asked_for():
    assert 80 < 20_000 / len(cut([f"E_{number:07}" for number in range(20_000)], 100)) < 125


def test_only_a_very_large_subset_gets_larger_shards():
    assert [cached_size(count) for count in (1, 240_000, 240_001, 943_110)] == [1200, 1200, 2400, 4800]


def test_removing_any_one_id_disturbs_about_one_shard():
    ids = [f"E_{number:07}" for number in range(1000)]
    before = set(shards(ids, 50))
    new = [len(set(shards(ids[:gone] + ids[gone + 1 :], 50)) - before) for gone in range(0, 1000, 3)]
    assert np.mean(new) < 1.2
    assert max(new) <= 4


@given(st.data())
def test_frames_read_across_shards_equal_one_array(tmp_path_factory, data):
    folder = tmp_path_factory.mktemp("shards")
    lengths = data.draw(st.lists(st.lists(st.integers(1, 9), min_size=1, max_size=4), min_size=1, max_size=6))
    rng = np.random.default_rng(0)
    parts = [[rng.random((length, 3), np.float32) for length in shard] for shard in lengths]
    paths = [folder / f"{number}.h5" for number in range(len(parts))]
    utterances = {}
    for path, part in zip(paths, parts, strict=True):
        named = {f"{path.stem}-{place}": frames for place, frames in enumerate(part)}
        write_shard(path, named.items())
        utterances |= named
    selected = data.draw(st.lists(st.sampled_from(sorted(utterances)), min_size=1, unique=True))
    expected = np.concatenate([utterances[name] for name in selected])

    frames = SelectedFrames(paths, selected)
    start, count = data.draw(st.integers(0, len(expected) - 1)), data.draw(st.integers(1, 60))
    assert len(frames) == len(expected)
    np.testing.assert_array_equal(frames[start : start + count], expected[start : start + count])
    np.testing.assert_array_equal(np.concatenate(list(frames)), expected)
