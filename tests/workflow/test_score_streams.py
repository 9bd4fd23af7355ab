import shutil

import numpy as np
import pandas as pd
import pytest
from harness import eer_table, score_file, snakemake
from results.experiments import planned, run_jobs

from replaycm import InputError

IDS = [f"u{number:03}" for number in range(120)]
GENUINE = np.arange(120) % 2 == 0
LOGITS = np.random.default_rng(0).standard_normal((3, 120)) + 2 * GENUINE - 1


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def experiment(folder, **streams):
    """Each stream is (scores, settings). The corpus has no audio and no train subset."""
    subsets = np.repeat(["dev", "eval"], 60)
    table = {"utterance": IDS, "label": np.where(GENUINE, "bonafide", "spoof"), "subset": subsets}
    pd.DataFrame(table).to_csv(folder / "trials.csv", index=False)
    features = {}
    for name, (scores, settings) in streams.items():
        path = folder / f"{name}.txt"
        path.write_text("".join(f"{IDS[i]}.wav {scores[i]}\n" for i in reversed(range(len(scores)))))
        features[name] = {"type": "scores", "dev": str(path), "eval": str(path), **settings}
    return {"corpus": str(folder / "trials.csv"), "streams": list(streams), "features": features}


def test_the_published_2017_systems_give_the_expected_eers(reference_data, tmp_path):
    source, names = reference_data / "asvspoof2017", ["cnn1", "cnn2", "cosine", "gmm", "svm"]
    shutil.copytree(source / "protocol_V2", tmp_path / "2017/protocol_V2", copy_function=shutil.copyfile)
    features = {
        name: {
            "type": "scores",
            **{subset: f"{source}/scores/{name}.{subset}.txt" for subset in ("dev", "eval")},
        }
        for name in names
    }
    snakemake(
        tmp_path, {"corpus": "2017", "streams": names, "features": features}, "--", "results/2017/eer.csv"
    )
    expected = pd.read_csv(source / "expected_eer.csv").set_index(["system", "subset"]).eer
    np.testing.assert_allclose(eer_table(tmp_path, "2017").eer[expected.index], expected, atol=0.1)


def test_threshold_and_polarity_make_posteriors_vote_like_logits(tmp_path):
    spoof_posteriors = 1 / (1 + np.exp(LOGITS[0]))
    config = experiment(
        tmp_path,
        logit=(LOGITS[0], {}),
        posterior=(spoof_posteriors, {"threshold": 0.5, "polarity": "spoof"}),
        shifted=(LOGITS[1] + 100, {"threshold": "dev"}),
    )
    targets = [f"results/trials/{name}" for name in ("report.html", "scores/mean-logit+shifted/eval.txt")]
    done = snakemake(tmp_path, config | {"cohort": {"size": [5, 10]}}, "--", *targets)
    table = eer_table(tmp_path, "trials")
    figures = ["eer", "accuracy", "misses", "false_alarms"]
    pd.testing.assert_frame_equal(table.loc["raw-logit", figures], table.loc["raw-posterior", figures])
    assert table.loc[("raw-shifted", "dev"), "misses"] == table.loc[("raw-shifted", "dev"), "false_alarms"]
    assert score_file(tmp_path, "raw-logit", "eval", "trials") == dict(
        zip(IDS[60:], LOGITS[0, 60:], strict=True)
    )

    dev = LOGITS[:2, :60]
    mean = ((LOGITS[:2, 60:].T - dev.mean(axis=1)) / dev.std(axis=1)).mean(axis=1)
    np.testing.assert_allclose(
        list(score_file(tmp_path, "mean-logit+shifted", "eval", "trials").values()), mean
    )
    assert "There is no detector: the selected system uses another tool's scores" in done.output
    assert not (tmp_path / "results/trials/detector.h5").exists()


@pytest.mark.parametrize(
    ("scores", "settings", "message"),
    [
        (
            1 / (1 + np.exp(-LOGITS[0])),
            {},
            "features.cnn.threshold: .* do not straddle 0.* 0.5 for posteriors",
        ),
        (-np.logaddexp(0, -LOGITS[0]), {}, "features.cnn.threshold: .* log-probabilities"),
        (-LOGITS[0], {}, "features.cnn.polarity: .* backwards .* Set polarity: spoof"),
        (LOGITS[0], {"polarity": "spoof"}, "Set polarity: genuine"),
        (np.ones(120), {"threshold": "dev"}, "every score"),
        (LOGITS[0, :100], {}, "u100"),
        (LOGITS[0], {"eval": None}, "features.cnn.eval: the experiment has eval trials"),
        (LOGITS[0], {"dev": "gone.txt"}, "features.cnn.dev: gone.txt does not exist"),
    ],
)
def test_scores_that_cannot_vote_are_refused_with_the_cure(tmp_path, scores, settings, message):
    with pytest.raises(InputError, match=message):
        run_jobs(experiment(tmp_path, cnn=(scores, settings)), "tables")


def test_features_on_a_corpus_without_train_are_refused(tmp_path):
    with pytest.raises(InputError, match="train has 0 genuine"):
        run_jobs(experiment(tmp_path) | {"streams": ["mfs"]}, "tables")


@pytest.mark.parametrize("system", ["dlfs-b+a", "dlfs-a", "raw-a+b", "mean-a+c", "best-a"])
def test_an_unknown_system_has_no_score_file(tmp_path, system):
    own, rules = planned(experiment(tmp_path, a=(LOGITS[0], {}), b=(LOGITS[1], {})))
    assert "The streams are a, b" in rules.score_file(own, system, "dev")["no_such_scores"]
