import re

import numpy as np
import pytest
from results.experiments import Made, score_config, trials

import replaycm
from replaycm.metrics.intervals import Bootstrap
from replaycm.results.report.many_intervals import eer_interval


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    """Hard are the unseen room r0, which nearly alone has the seen device d0, and less so the phrase p0."""
    rows = trials(train=40, dev=200, eval=1600)
    for number, row in enumerate(rows):
        turn, is_spoof, in_train = number // 2, row["label"] == "spoof", row["subset"] == "train"
        room, device = turn % 5, 0 if turn % 100 == 1 else turn % 5
        row["room"] = f"r{1 + turn % 3 if in_train else room}" * is_spoof
        row["device"] = f"d{0 if in_train else device}" * is_spoof
        row["phrase"] = f"p{turn // 5 % 4}"

    def gap(row):
        return 3 - 3.5 * (row["room"] == "r0") - 0.7 * (row["phrase"] == "p0")

    folder = tmp_path_factory.mktemp("failures")
    return Made(folder, score_config(folder, rows, dict.fromkeys("abcd", gap)))


def answer(made):
    return re.search(r"Where does it fail\? (.*?) Does it hold", made.text("verdict"))[1]


def test_conditions_that_share_their_trials_are_blamed_once_and_with_an_interval(made):
    worst = made.rows("tables/condition1_room.csv")[0]
    figures = "{:.1f}% ({:.1f} to {:.1f})".format(
        *(float(worst[key]) for key in ("eer", "eer_low", "eer_high"))
    )
    assert answer(made).startswith("The selected system's EER")
    assert f"room r0, at {figures} on 160 trials that overlap with device d0; phrase p" in answer(made)


def test_seen_and_unseen_are_given_for_every_condition_where_they_disagree(made):
    assert re.search(r"unseen ones are harder for room \(.*\); easier for device \(", answer(made))


def test_a_value_that_is_hardest_by_chance_is_not_called_clear(tmp_path, made):
    rows = [row | {"room": f"r{n // 2 % 3}"} for n, row in enumerate(trials(dev=40, eval=300))]
    alike = Made(tmp_path, score_config(tmp_path, rows, {"a": lambda row: 1}))
    assert "not clearly above" in answer(alike)
    assert "not clearly above" not in answer(made)


def test_tables_2_and_3_say_what_they_skip_and_their_files_have_the_intervals(made):
    shown = made.text("paper")
    ranked = made.rows("tables/table3_dlfs.csv")
    kept = {rank: row for rank, row in enumerate(ranked, start=1) if f" {row['system']} " in shown}
    assert f"Only {len(kept)} of the 11 are shown" in shown
    for row in [*made.rows("tables/table2_baselines.csv"), *kept.values()]:
        keys = ("dev_eer", "eval_eer", "eval_eer_low", "eval_eer_high")
        assert (
            "{} {:.2f} {:.2f} {:.2f} to {:.2f}".format(row["system"], *(float(row[k]) for k in keys)) in shown
        )
    for rank, row in kept.items():
        why = "best three on dev" if rank <= 3 else "all streams"
        assert f"{float(row['eval_accuracy']):.2f} {rank} {why}" in shown


@pytest.mark.parametrize("speaker_count", [1, 12, 600])
@pytest.mark.parametrize(
    ("lives", "spoofs", "gap", "decimals"),
    [
        (30, 20, 1, 9),
        (40, 40, 12, 9),
        (1000, 60, 2, 9),
        (1500, 3000, 1, 9),
        (3000, 3000, 4.5, 9),
        (500, 500, 2, 0),
    ],
)
def test_the_quick_interval_is_that_of_the_full_bootstrap(lives, spoofs, gap, decimals, speaker_count):
    rng, genuine = np.random.default_rng(0), np.arange(lives + spoofs) < lives
    speakers = np.arange(len(genuine)) % speaker_count
    scores = (
        rng.normal(size=len(genuine)) + gap * genuine + rng.normal(0, 0.3, speaker_count)[speakers]
    ).round(decimals)
    names = list(map(str, speakers))
    bootstrap = Bootstrap(genuine, names)
    full, quick = bootstrap.interval(bootstrap.eers([scores])[0]), eer_interval(scores, genuine, names)
    assert quick.estimate == pytest.approx(replaycm.eer(scores[genuine], scores[~genuine]))
    assert quick == pytest.approx(full, abs=0.07 * (full.high - full.low))
