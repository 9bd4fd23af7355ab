"""Bad input stops the run early, with one message for every offender."""

import re
import shutil
from pathlib import Path

import numpy as np
import pytest
import soundfile
from harness import TINY, jobs, snakemake
from miniatures import write_corpus
from oracles import voice
from results.experiments import run_jobs

import replaycm
from replaycm.audio.reading import UnreadableError
from replaycm.pipeline.planning.experiment import Experiment

CONFIG = TINY | {"corpus": "own.csv", "streams": ["lfs"]}


def refusal(folder, config):
    done = snakemake(folder, config, ok=False, TMPDIR=str(folder))
    assert "scores" not in {rule for rule, _ in jobs(done)}
    return done.output


def test_every_bad_recording_is_listed_at_once(tmp_path):
    table = write_corpus(tmp_path)
    paths = [tmp_path / path for path in table.path[::3]]  # from every subset
    paths[0].unlink()
    paths[1].write_bytes(b"")
    paths[2].write_bytes(paths[2].read_bytes()[:-2000])
    paths[3].write_text("not audio at all")
    soundfile.write(paths[4], np.r_[voice(), np.nan], 16000, "FLOAT", format="WAV")
    soundfile.write(paths[5], voice(399), 16000)
    soundfile.write(paths[6], np.zeros(601 * 16000, np.int16), 16000)
    soundfile.write(paths[7], voice(), 8000)
    causes = [
        "missing",
        "empty",
        "truncated",
        "decoded",
        "non-finite",
        "25 ms",
        "limit of 10",
        "sample_rate: 8000",
    ]
    for path in paths[8:]:
        path.write_bytes(b"")
    shutil.copy(tmp_path / table.path[1], tmp_path / table.path[70])

    output = refusal(tmp_path, CONFIG)
    assert "25 of 72 recordings cannot be used" in output and "and 5 more" in output
    listed = Path(re.search(r"All 25 are listed in (.*)", output)[1]).read_text()
    for path, cause in zip(paths, causes, strict=False):
        assert re.search(f"{path.name}: .*{cause}", listed)
    assert re.search(f"{table.utterance[1]}.*in two subsets, dev and train .*{table.utterance[70]}", listed)
    assert sum(path.name in output for path in paths) == 20


@pytest.mark.slow
def test_nothing_is_published_from_a_refused_corpus_however_often_it_is_asked_for(tmp_path):
    table = write_corpus(tmp_path)
    soundfile.write(tmp_path / table.path[table.subset == "dev"].iloc[0], np.zeros(8000), 16000)
    for _ in range(2):
        done = snakemake(tmp_path, CONFIG, "--keep-going", "results/own/detector.h5", ok=False)
        assert "1 of 72 recordings cannot be used" in done.output
    assert not (tmp_path / "results/own/detector.h5").exists()


def test_a_recording_that_could_not_be_read_is_tried_again(tmp_path, monkeypatch):
    def denied(*arguments, **options):
        raise UnreadableError("cannot be read")

    write_corpus(tmp_path)
    monkeypatch.chdir(tmp_path)
    with monkeypatch.context() as patch:
        patch.setattr("replaycm.pipeline.stages.decode.decode", denied)
        with pytest.raises(replaycm.InputError, match="cannot be read"):
            run_jobs(CONFIG, "tables")
    assert "eer.csv" in run_jobs(CONFIG, "tables")[0].files


@pytest.mark.parametrize("stream", ["cqcc", "lfs"])
def test_too_few_frames_for_the_smallest_gmm_names_the_size_that_fits(tmp_path, monkeypatch, stream):
    table = write_corpus(tmp_path)
    monkeypatch.chdir(tmp_path)
    counts = table.path.map(lambda path: len(replaycm.extract(stream, replaycm.read_audio(path))))
    fits = counts.groupby([table.subset, table.label]).sum()["train"].min() // 10
    message = (
        f"stream {stream}: gmm.components: .* too few frames for 512 components. Set it to {fits} or less"
    )
    with pytest.raises(replaycm.InputError, match=message):
        run_jobs(CONFIG | {"streams": [stream], "gmm": {"components": [512, 1024]}}, "tables")


@pytest.mark.parametrize(
    ("subset", "message"),
    [("train", "train has 0 spoof"), ("dev", "dev has 0 spoof"), ("eval", "eval has 0 spoof.*labels empty")],
)
def test_a_subset_without_one_class_is_refused(tmp_path, subset, message):
    table = write_corpus(tmp_path)
    table[(table.subset != subset) | (table.label != "spoof")].to_csv(tmp_path / "own.csv", index=False)
    with pytest.raises(replaycm.InputError, match=message):
        _ = Experiment({"corpus": str(tmp_path / "own.csv")}).corpus


def test_a_wrong_audio_folder_needs_no_job_to_find(tmp_path):
    write_corpus(tmp_path)
    (tmp_path / "café audio").rename(tmp_path / "moved")
    with pytest.raises(replaycm.InputError, match=r"72 of 72 recordings are missing(.|\n)*café audio"):
        _ = Experiment({"corpus": str(tmp_path / "own.csv")}).corpus.shards


def test_a_users_file_in_the_way_of_a_first_run_is_kept(tmp_path):
    (own := tmp_path / "results/demo/inputs.csv").parent.mkdir(parents=True)
    own.write_text("mine")
    assert "inputs.csv" in snakemake(tmp_path, TINY, ok=False).output
    assert own.read_text() == "mine"
