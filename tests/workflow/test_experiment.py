"""Whole experiments: their tables, their detector, and the rule that eval labels decide nothing."""

import io
import json
import shutil

import numpy as np
import oracles
import pandas as pd
import pytest
from harness import TINY, eer_table, replaycm, score_file, snakemake
from miniatures import build_layout, write_corpus

from replaycm import Detector, read_audio
from replaycm.corpus.reader import read_corpus

MIXED = {"streams": ["ripple", "colour", "cqcc"], "trim": True, "level": True, "band_edge_hz": 7000}
PAPER = {"streams": ["cqcc", "mfcc", "lfs", "mfs"]}


@pytest.fixture(
    scope="module",
    params=[PAPER, pytest.param(MIXED, marks=pytest.mark.slow)],
    ids=["paper", "mixed"],
)
def run(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("an experiment")
    table = write_corpus(folder)
    config = {"corpus": "own.csv", "gmm": {"components": 4, "iterations": 3}, **request.param}
    config["features"] = {"cqcc": {"gmm": {"components": [2, 8, 4096]}}}
    done = snakemake(folder, config, "--", "results/own/eer.csv", "results/own/detector.h5")
    return folder, config, table, done


def test_an_experiment_from_its_tables_to_its_detector(run, tmp_path):
    """One test, so that the workflow runs once however the tests are spread over processes."""
    check_tables(*run)
    check_detector(*run[:3], tmp_path)
    check_eval_labels_decide_nothing(*run[:3])


def check_tables(folder, config, table, done):
    eers, streams = eer_table(folder, "own"), sorted(config["streams"])
    assert len(eers) == 2 * (2 * len(streams) + 3 * (2 ** len(streams) - len(streams) - 1))
    ((selected, _), (same, _)) = eers.index[eers.selected]
    assert selected == same and f"{selected} " in done.stdout and "Results are in results/own" in done.stdout
    assert "cqcc: train has too few frames for 4096 components" in done.stdout

    def scores(system, subset):
        return np.array(list(score_file(folder, system, subset, "own").values()))

    genuine = {subset: (rows.label == "genuine").to_numpy() for subset, rows in table.groupby("subset")}
    raw = np.array([scores(f"raw-{name}", "eval") for name in streams])
    normalised = np.array(
        [
            [oracles.cohort_score(score, scores(f"raw-{name}", "dev"), genuine["dev"], 30) for score in row]
            for name, row in zip(streams, raw, strict=True)
        ]
    )
    switched, accepted = map(np.array, zip(*map(oracles.dlfs, normalised.T, raw.T > 0), strict=True))
    dlfs, truth = f"dlfs-{'+'.join(streams)}", genuine["eval"]
    np.testing.assert_allclose(scores(dlfs, "eval"), switched)
    row = eers.loc[dlfs, "eval"]
    assert row.eer == pytest.approx(100 * oracles.hull_eer(switched[truth], switched[~truth]), abs=0.01)
    assert (
        row.accuracy == pytest.approx(100 * np.mean(accepted == truth))
        and row.eer_low <= row.eer <= row.eer_high
    )

    tables = {path.name[:6]: pd.read_csv(path) for path in folder.glob("results/own/tables/table*.csv")}
    assert tables["table2"].set_index("stream").components["cqcc"] in (2, 8)
    assert tables["table3"].dev_eer.is_monotonic_increasing and dlfs in set(tables["table3"].system)
    optimal = np.array(streams)[np.isclose(normalised, switched).argmax(axis=0)]
    chosen, errors = (
        tables[name].query("system == @dlfs and subset == 'eval'", local_dict={"dlfs": dlfs})
        for name in ("table4", "table5")
    )
    assert chosen.trials.tolist() == [np.sum(optimal == name) for name in streams]
    assert errors.misses.tolist() == [np.sum((optimal == name) & truth & ~accepted) for name in streams]
    assert errors.false_alarms.tolist() == [np.sum((optimal == name) & ~truth & accepted) for name in streams]


def check_detector(folder, config, table, elsewhere):
    shutil.copy(folder / "results/own/detector.h5", elsewhere / "moved.h5")
    detector, trials = Detector.load(elsewhere / "moved.h5"), table[table.subset == "eval"]
    calibration = detector.info["calibration"]
    workflow = np.array(list(score_file(folder, detector.system.name, "eval", "own").values()))
    expected = calibration["slope"] * workflow + calibration["offset"]
    assert calibration["slope"] > 0
    np.testing.assert_allclose(
        [detector.score(read_audio(folder / path)) for path in trials.path], expected, atol=1e-9
    )
    done = replaycm("score", "moved.h5", *(folder / path for path in trials.path), cwd=elsewhere, ok=None)
    printed = pd.read_csv(io.StringIO(done.stdout))
    np.testing.assert_allclose(printed.score, expected, atol=1e-6)
    sure = printed.decision != "unsure"
    assert sure.mean() > 0.8 and done.returncode == (not sure.all())
    assert (printed.decision == np.where(expected > detector.threshold, "genuine", "spoof"))[sure].all()


def check_eval_labels_decide_nothing(folder, config, table):
    def decided():
        results = folder / "results/own"
        files = {path: path.read_bytes() for path in [*results.glob("scores/*/*"), results / "detector.h5"]}
        return files, eer_table(folder, "own").selected.to_dict()

    before, eers, evaluation = decided(), eer_table(folder, "own").eer, table.subset == "eval"
    table.loc[evaluation, "label"] = np.random.default_rng(0).permutation(table.label[evaluation])
    table.to_csv(folder / "own.csv", index=False)
    shutil.rmtree(folder / "results")  # so that equal results are not the cache's doing
    snakemake(folder, config, "--", "results/own/eer.csv", "results/own/detector.h5")
    assert decided() == before
    assert not eer_table(folder, "own").eer.equals(eers)


@pytest.mark.parametrize(
    "kind",
    [
        "asvspoof2019-pa",
        *(
            pytest.param(kind, marks=pytest.mark.slow)
            for kind in ("asvspoof2017-v1", "asvspoof2017-v2", "asvspoof2019-la")
        ),
    ],
)
def test_official_layouts_run_end_to_end(kind, tmp_path):
    corpus = build_layout(kind, tmp_path / "corpus")
    done = snakemake(tmp_path, TINY | {"corpus": str(corpus), "experiment": "x", "streams": ["lfs"]})
    table = eer_table(tmp_path, "x")
    scores = score_file(tmp_path, "raw-lfs", "eval", "x")
    labels = read_corpus(corpus).utterances.set_index("utterance").label
    by_class = (
        [score for name, score in scores.items() if labels[name] == label] for label in ("genuine", "spoof")
    )
    assert len(table) == 4 and len(scores) == 12
    assert table.eer["raw-lfs", "eval"] == pytest.approx(100 * oracles.hull_eer(*by_class), abs=0.01)
    assert ("min_tdcf_2021" in table) == ("2019" in kind)
    assert {"v1": "version 1", "v2": "version 2", "pa": "PA", "la": "LA"}[kind[-2:]] in done.stdout
    assert (
        json.loads((tmp_path / "results/x/manifest.json").read_text())["libraries"]["numpy"] == np.__version__
    )


@pytest.mark.slow
def test_an_unlabelled_eval_gets_scores_and_no_eer(tmp_path):
    table = write_corpus(tmp_path)
    table.loc[table.subset == "eval", "label"] = ""
    table.to_csv(tmp_path / "own.csv", index=False)
    done = snakemake(tmp_path, TINY | {"corpus": "own.csv", "streams": ["lfs"]}, "--", "results/own/eer.csv")
    assert set(eer_table(tmp_path, "own").index.get_level_values("subset")) == {"dev"}
    scores = score_file(tmp_path, "cohort-lfs", "eval", "own")
    assert len(scores) == 24 and np.isfinite(list(scores.values())).all() and "no EER" in done.stdout
