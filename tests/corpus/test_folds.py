from collections import Counter

import numpy as np
import pandas as pd
import pytest

from replaycm.corpus.folds import in_fold
from replaycm.corpus.options import CorpusOptions, Split
from replaycm.corpus.reader import read_corpus
from replaycm.support.errors import InputError


def corpus_of(folder, rows):
    pd.DataFrame(rows).to_csv(folder / "corpus.csv", index=False)
    return read_corpus(folder / "corpus.csv")


def rows_of(speakers, each=4, labels=("genuine", "spoof")):
    return [
        {"path": f"{speaker}-{label}{n}.wav", "label": label, "speaker": speaker}
        for speaker in speakers
        for label in labels
        for n in range(each)
    ]


def all_folds(corpus, folds, seed=0):
    return [in_fold(corpus, CorpusOptions(split=Split(seed=seed)), fold, folds) for fold in range(folds)]


def speakers_in(fold, subset):
    return set(fold.utterances.speaker[fold.utterances.subset == subset])


def test_the_parts_rotate_in_the_order_of_the_names(tmp_path):
    second = all_folds(corpus_of(tmp_path, rows_of("gfedcba")), 3)[1]
    assert [speakers_in(second, subset) for subset in ("eval", "dev", "train")] == [
        set("be"),
        set("cf"),
        set("adg"),
    ]
    assert len(second.notices) == 1 and "3 folds by speaker" in second.notices[0]


@pytest.mark.parametrize("seed", range(12))
def test_folds_share_no_speaker_and_test_each_recording_once(tmp_path, seed):
    rng = np.random.default_rng(seed)
    folds, rows = int(rng.integers(2, 7)), []
    for kind, labels in enumerate([("genuine", "spoof"), ("genuine",), ("spoof",)]):
        count = rng.integers(6, 12) if bool(kind) == bool(seed % 2) else rng.integers(3)
        rows += [row for n in range(count) for row in rows_of([f"s{n}-{kind}"], rng.integers(2, 5), labels)]
    tested = Counter()
    for fold in all_folds(corpus_of(tmp_path, rows), folds, seed):
        table = fold.utterances
        assert table.groupby("speaker").subset.nunique().max() == 1
        assert len(table.value_counts(["subset", "label"])) == 6
        tested.update(table.utterance[table.subset == "eval"])
    assert len(tested) == len(rows) and set(tested.values()) == {1}


def test_another_seed_deals_other_folds(tmp_path):
    corpus = corpus_of(tmp_path, rows_of("abcdefghijkl"))
    assert len({frozenset(speakers_in(all_folds(corpus, 3, seed)[0], "eval")) for seed in range(3)}) == 3


def test_one_speaker_spelt_two_ways_stays_together(tmp_path):
    for fold in all_folds(corpus_of(tmp_path, rows_of(["Ann", "ann", "bo", "cy", "di"])), 3):
        assert fold.utterances.groupby(fold.utterances.speaker.str.lower()).subset.nunique().max() == 1


def test_folders_stand_for_speakers_in_a_table_without_them(tmp_path):
    rows = [
        {"path": f"{row['label']}/{row['speaker']}/{row['path']}", "label": row["label"]}
        for row in rows_of("abcdef")
    ]
    for fold in all_folds(corpus_of(tmp_path, rows), 3):
        assert (
            fold.utterances.groupby(fold.utterances.path.str.split("/").str[-2]).subset.nunique().max() == 1
        )
        assert "by folder" in fold.notices[0] and "If folders share a voice" in fold.notices[1]


def test_without_speakers_a_replay_stays_with_its_original(tmp_path):
    rows = [{"path": f"{label}/{n}.wav", "label": label} for label in ("genuine", "spoof") for n in range(20)]
    for fold in all_folds(corpus_of(tmp_path, rows), 4):
        assert (
            fold.utterances.groupby(fold.utterances.path.str.split("/").str[-1]).subset.nunique().max() == 1
        )
        assert "optimistic" in fold.notices[-1]


def test_unlabelled_recordings_are_left_out(tmp_path):
    rows = [row | {"subset": "train" if row["speaker"] < "c" else "dev"} for row in rows_of("abcd")]
    fold = all_folds(corpus_of(tmp_path, [*rows, {"path": "x.wav", "subset": "eval"}]), 3)[0]
    assert len(fold.utterances) == len(rows) and "1 recordings have no label" in fold.notices[-1]


def test_too_few_speakers_are_refused_and_never_split_by_file(tmp_path):
    with pytest.raises(InputError, match=r"too few speakers .* 5 folds. Set folds: 4"):
        all_folds(corpus_of(tmp_path, rows_of("abcd")), 5)
