from collections import Counter
from itertools import product
from pathlib import Path

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from replaycm.corpus.options import Split
from replaycm.corpus.splitting import Unsplit, complete_subsets

SUBSETS, CLASSES = ("train", "dev", "eval"), ("genuine", "spoof")
SEEDS = st.integers(0, 1000)


def split(speakers, earlier=None, **options):
    """Split speakers who have so many recordings of each class. An id is (speaker, label, take)."""
    ids = [
        (str(speaker), label, take)
        for speaker, counts in speakers.items()
        for label, count in zip(CLASSES, counts, strict=True)
        for take in range(count)
    ]
    names, labels, _ = zip(*ids, strict=True)
    columns, recordings = {}, Unsplit(Path("corpus"), ids, labels, names, list(map(str, ids)))
    notices = complete_subsets(columns, recordings, Split(**options), earlier or {})
    return dict(zip(ids, columns["subset"], strict=True)), " ".join(notices)


def is_usable(subsets):
    sizes = Counter((subset, label) for (_, label, _), subset in subsets.items())
    return len(sizes) == 6 and all(sizes["dev", label] >= 2 for label in CLASSES)


def pairs(count, takes=3):
    return dict.fromkeys(range(count), (takes, takes))


@example([(0, 1), (1, 0), (1, 1)], 4)
@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 3)), min_size=2, max_size=4), SEEDS)
def test_speakers_are_kept_apart_whenever_trying_every_split_finds_a_way(counts, seed):
    counts = [*counts, (max(0, 4 - sum(g for g, _ in counts)), max(0, 4 - sum(s for _, s in counts)))]
    counts = [pair for pair in counts if any(pair)]
    subsets, notices = split(dict(enumerate(counts)), seed=seed)
    possible = any(
        is_usable({name: choice[int(name[0])] for name in subsets})
        for choice in product(SUBSETS, repeat=len(counts))
    )
    apart = len({(name[0], subset) for name, subset in subsets.items()}) == len(counts)
    assert is_usable(subsets)
    assert (apart, "optimistic" in notices) == (possible, not possible)


@given(st.integers(3, 10), SEEDS)
def test_more_recordings_of_the_same_speakers_move_nothing(count, seed):
    before, _ = split(pairs(count), seed=seed)
    after, _ = split(pairs(count) | {0: (40, 3), 2: (4, 9)}, seed=seed)
    assert before.items() <= after.items()


@given(SEEDS)
def test_among_many_speakers_new_ones_move_nothing(seed):
    assert split(pairs(200), seed=seed)[0].items() <= split(pairs(230), seed=seed)[0].items()


@given(SEEDS)
def test_given_the_earlier_split_no_new_speaker_moves_anything(seed):
    earlier = {}
    for count in range(3, 12):
        subsets, notices = split(pairs(count), earlier, seed=seed)
        assert is_usable(subsets) and earlier.items() <= subsets.items() and "changed" not in notices
        assert split(pairs(count), subsets, seed=seed)[0] == subsets
        earlier = subsets


def test_an_earlier_split_that_shares_speakers_is_dropped_with_a_notice():
    subsets, notices = split(pairs(3, takes=9), split(pairs(2, takes=9))[0])
    assert len({(name[0], subset) for name, subset in subsets.items()}) == 3
    assert "changed subset" in notices


@pytest.mark.parametrize(("dev", "eval"), [(0.2, 0.2), (0.1, 0.4), (0.3, 0)])
def test_the_shares_and_the_seed_are_followed(dev, eval):
    subsets, _ = split(pairs(2000, takes=1), dev=dev, eval=eval)
    sizes = Counter(subsets.values())
    assert [sizes["dev"] / 4000, sizes["eval"] / 4000] == pytest.approx([dev, eval], rel=0.15)
    assert subsets != split(pairs(2000, takes=1), dev=dev, eval=eval, seed=1)[0]


def test_live_speech_alone_is_split_too():
    subsets, _ = split(dict.fromkeys("abc", (3, 0)))
    assert Counter(subsets.values()) == dict.fromkeys(SUBSETS, 3)
