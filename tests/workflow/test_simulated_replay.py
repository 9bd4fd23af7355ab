"""Training from live speech alone."""

import io
from collections import Counter

import numpy as np
import pandas as pd
import pytest
import soundfile
from harness import TINY
from miniatures import write_corpus
from results.experiments import Made, make, planned, run_jobs

from replaycm import InputError, read_audio
from replaycm.acoustics.augmentation import AugmentSettings, augmented
from replaycm.acoustics.replay import ReplaySettings, replayed
from replaycm.corpus.demo.voice import speak
from replaycm.pipeline.audio_shards import AudioShard

LIVE = {
    "corpus": "voices",
    "streams": ["colour"],
    "level": True,
    "simulate_replay": {"kinds": ["phone", "laptop"]},
}


@pytest.fixture(autouse=True)
def voices(tmp_path, monkeypatch):
    """A folder a speaker, and no word of classes."""
    monkeypatch.chdir(tmp_path)
    for speaker in range(8):
        (folder := tmp_path / "voices" / f"s{speaker}").mkdir(parents=True)
        for take in range(4):
            rngs = {"speaker": np.random.default_rng(speaker), "take": np.random.default_rng([speaker, take])}
            samples = speak(9600, 16000, **rngs)
            soundfile.write(folder / f"{speaker}{take}.wav", 0.3 * samples / np.abs(samples).max(), 16000)


def inputs_of(files):
    return pd.read_csv(io.BytesIO(files["inputs.csv"]), keep_default_na=False).set_index("utterance")


def test_a_folder_of_live_speech_gives_a_system_that_tells_it_from_its_replays(tmp_path):
    made = Made(tmp_path, LIVE | {"stress": ["noise-40db"]})
    assert planned(LIVE)[0].train.copies  # or added rooms and noise would mark the spoofs
    rows = inputs_of(made.tables)
    live, replays = (rows[rows.label == label] for label in ("genuine", "spoof"))
    assert list(replays.index) == [f"{name}+replay" for name in live.index] and len(live) == 32
    for column in ("subset", "speaker", "path"):
        assert list(replays[column]) == list(live[column])
    assert set(replays.simulated_loudspeaker) == {"phone", "laptop"} and not live.simulated_loudspeaker.any()
    eers = {row["subset"]: float(row["eer"]) for row in made.rows("eer.csv") if row["system"] == "raw-colour"}
    assert eers["eval"] < 15 and eers["eval+noise-40db"] < 15
    for said in (made.closing_table, made.page):
        assert "32 spoofs are simulated" in said and "all 32 recordings count as live" in said
    assert "figures/spectrograms.pdf" not in made.files  # it would show a replay's original as the replay
    assert "no spectrograms, since every replay in train is simulated" in made.text("audio")


def test_each_copy_of_a_replay_has_its_own_attack_and_then_the_same_chain_as_live_speech(tmp_path):
    (tmp_path / "cones").mkdir()
    soundfile.write(
        tmp_path / "cones/short.wav", [0.5, -0.4, *[0] * 9], 16000
    )  # as short as real ones can be
    config = LIVE | {"simulate_replay": {"loudspeakers": "cones"}, "augment": {"copies": 2}}
    experiment, rules = planned(config)
    shards = [AudioShard(make(rules.audio_path(experiment, shard))) for shard in experiment.train.shards]
    found = {name: samples for shard in shards for name, samples in shard}
    assert sorted(found) == sorted(experiment.train.labels.ids)
    cones = [soundfile.read("cones/short.wav", dtype="float32")[0]]
    for name in experiment.train.trials.ids[::2]:
        live, spoof = read_audio(f"voices/{name}.wav"), f"{name}+replay"
        attacks = [replayed(ReplaySettings(), spoof, copy, live, 16000, (), (), cones) for copy in range(3)]
        np.testing.assert_array_equal(found[spoof], attacks[0])
        for copy in (1, 2):
            for own, source in ((name, live), (spoof, attacks[copy])):
                expected = augmented(AugmentSettings(), own, copy, source, 16000)
                np.testing.assert_array_equal(found[f"{own} {copy}"], expected)


@pytest.mark.parametrize("corpus", ["own.csv", "demo"])
def test_real_spoofs_are_used_too_and_an_eval_that_has_some_stays_as_it_is(tmp_path, corpus):
    write_corpus(tmp_path)
    config = TINY | {
        "corpus": corpus,
        "streams": ["colour"],
        "augment": {"copies": 1, "codec_probability": 0},
    }
    plain, both = (
        inputs_of(run_jobs(config | {"simulate_replay": on}, "tables")[0].files) for on in (False, True)
    )
    added = both.drop(plain.index)
    assert set(added.label) == {"spoof"} and (both.loc[plain.index, plain.columns] == plain).all(axis=None)
    assert Counter(added.subset) == Counter(plain.query("label == 'genuine' and subset != 'eval'").subset)


def test_without_simulation_a_live_corpus_is_refused_with_that_cure(tmp_path):
    (tmp_path / "corpus").mkdir()
    (tmp_path / "voices").rename(tmp_path / "corpus/live")
    with pytest.raises(InputError, match=r"train has 0 spoof.*preset general"):
        run_jobs({"corpus": "corpus"}, "tables")


@pytest.mark.parametrize(
    ("settings", "complaint"),
    [
        ({"kinds": ["tannoy"]}, "simulate_replay.kinds"),
        ({"direct_db": [9, 1]}, "simulate_replay.direct_db: give the lowest value first"),
        ({"loudspeakers": "nowhere"}, "simulate_replay.loudspeakers: nowhere is no folder"),
    ],
)
def test_impossible_settings_are_refused_by_name(settings, complaint):
    with pytest.raises((InputError, SystemExit), match=complaint):
        run_jobs(LIVE | {"simulate_replay": settings}, "tables")


def test_a_recording_with_the_id_of_a_replay_is_refused(tmp_path):
    (tmp_path / "voices/s0/01.wav").rename(tmp_path / "voices/s0/00+replay.wav")
    with pytest.raises(InputError, match=r"s0/00\+replay"):
        run_jobs(LIVE, "tables")
