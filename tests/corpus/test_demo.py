import numpy as np
import pytest

import replaycm
from replaycm.corpus.demo.synthesis import synthesise
from replaycm.corpus.demo.table import demo_corpus


def table(train, dev, eval):
    return demo_corpus(train=train, dev=dev, eval=eval, seed=0).utterances


@pytest.fixture(scope="module")
def recorded():
    rows = table(120, 0, 240)
    return rows.assign(
        samples=[synthesise(u, seed=0, seconds=1.5, sample_rate=16000) for u in rows.utterance]
    )


@pytest.mark.parametrize("size", [8, 9, 10, 11, 300])
def test_classes_are_balanced_at_any_size(size):
    rows = table(size, size, size)
    share = (rows.label == "genuine").groupby(rows.subset).mean()
    np.testing.assert_allclose(share[["train", "dev", "eval"]], [1 / 2, 4 / 9, 1 / 3], atol=1 / size)
    assert ((rows.configuration == "") == (rows.label == "genuine")).all()


def test_eval_has_new_voices_and_both_new_and_known_devices():
    rows = table(300, 200, 400)
    assert rows.groupby("subset").speaker.nunique().to_dict() == {"train": 10, "dev": 8, "eval": 24}
    assert rows.speaker.nunique() == 42
    assert (rows.groupby("speaker").label.nunique() == 2).all()
    spoofs = rows[rows.label == "spoof"]
    for condition in ["environment", "playback", "recording", "configuration"]:
        known = spoofs[condition].isin(spoofs[condition][spoofs.subset == "train"])
        assert set(known[spoofs.subset == "eval"]) == {True, False}


def test_growing_a_subset_changes_no_other_row():
    assert len(table(8, 8, 8).merge(table(50, 8, 20))) == 24


@pytest.mark.parametrize("rate", [8000, 16000, 44100])
def test_a_recording_depends_only_on_its_id_and_seed(rate):
    first, other_id, other_seed, again = (
        synthesise(f"demo_T_000000{number}", seed=seed, seconds=0.2, sample_rate=rate)
        for number, seed in [(2, 0), (4, 0), (2, 1), (2, 0)]
    )
    assert first.dtype == np.float32
    np.testing.assert_array_equal(first, again)
    assert not np.array_equal(first, other_id)
    assert not np.array_equal(first, other_seed)


def test_recordings_have_the_mean_duration_and_do_not_clip(recorded):
    assert recorded.samples.map(len).mean() == pytest.approx(1.5 * 16000, rel=0.03)
    assert all(0.01 < np.abs(samples).max() < 1 for samples in recorded.samples)


def crest_factor(samples):
    return np.abs(samples).max() / samples.std()


def leading_silence(samples):
    return np.argmax(np.abs(samples) > 0.1 * np.abs(samples).max())


@pytest.mark.parametrize(
    "measure", [len, np.std, np.max, crest_factor, leading_silence, lambda x: leading_silence(x[::-1])]
)
def test_no_shortcut_gives_the_class_away(recorded, measure):
    values, genuine = recorded.samples.map(measure).to_numpy(float), recorded.label == "genuine"
    assert abs((values[genuine][:, None] > values[~genuine]).mean() - 0.5) < 0.13


def test_detection_is_neither_trivial_nor_hopeless(recorded):
    rows = recorded.assign(frames=[replaycm.extract("mfcc", samples) for samples in recorded.samples])
    genuine, spoof = (
        replaycm.GMM(n_components=16, max_iter=10, random_state=0).fit(np.vstack(list(group.frames)))
        for _, group in rows[rows.subset == "train"].groupby("label")
    )
    trials = rows[rows.subset == "eval"]
    scores = trials.frames.map(lambda x: np.mean(genuine.score_samples(x) - spoof.score_samples(x)))
    is_genuine = trials.label == "genuine"
    assert 0.05 < replaycm.eer(scores[is_genuine].to_numpy(), scores[~is_genuine].to_numpy()) < 0.35
