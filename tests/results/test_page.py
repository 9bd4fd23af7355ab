import base64
import json
import re
import shutil
from statistics import NormalDist
from xml.etree import ElementTree

import numpy as np
import pytest
from harness import TINY
from latex import compile_tables
from results.experiments import Made, score_config, trials

import replaycm
from replaycm.results.report.score_figures import det_points

AWKWARD = [
    "<script>alert(1)</script>",
    r"$\frac{$ 50% a_b",
    "=1+1",
    "[x] 録音 Кухня ≥ 5 ± 1 🎤\x07",
    "/home/someone/room",
]
COLUMN = "../<b>room</b> & $x$"


def figure_texts(made):
    """The words in each figure of the page."""
    pictures = re.findall(r'src="data:image/svg\+xml;base64,([^"]+)"', made.page)
    return [list(ElementTree.fromstring(base64.b64decode(picture)).itertext()) for picture in pictures]


def by_utterance(made, system, subset):
    lines = made.tables[f"scores/{system}/{subset}.txt"].decode().splitlines()
    return {name: float(score) for name, score in map(str.split, lines)}


def selected(made, subset="eval"):
    return next(row for row in made.rows("eer.csv") if row["selected"] == "True" and row["subset"] == subset)


@pytest.fixture(scope="module")
def rows():
    rows = trials(train=20, dev=200, eval=400)
    for number, row in enumerate(rows):
        rooms = AWKWARD[:2] if row["subset"] == "train" else AWKWARD
        row[COLUMN] = rooms[number // 2 % len(rooms)] if row["label"] == "spoof" else ""
        row |= {"phrase": f"p{number // 2 % 2}", "date": f"day{number}", "speaker": f"s{number // 2 % 3}"}
    return rows


@pytest.fixture(scope="module")
def made(rows, tmp_path_factory):
    """`steady` fails in one room. `lucky` is poor on dev and perfect on eval."""
    gaps = {
        "steady": lambda row: -1 if (row[COLUMN], row["subset"]) == ("=1+1", "eval") else 3,
        "lucky": lambda row: 12 if row["subset"] == "eval" else -0.5,
    }
    folder = tmp_path_factory.mktemp("scores")
    return Made(folder, score_config(folder, rows, gaps))


def test_the_verdict_is_the_dev_choice_and_not_the_best_on_eval(made):
    row, verdict = selected(made), made.text("verdict")
    assert (
        next(r for r in made.rows("eer.csv") if (r["system"], r["subset"]) == ("raw-lucky", "eval"))["eer"]
        == "0.0"
    )
    assert verdict.startswith(f"System selected on dev {row['system']} ")
    figures = (float(row[key]) for key in ("eer", "eer_low", "eer_high"))
    assert "on eval {:.2f}% 95% interval {:.2f} to {:.2f}".format(*figures) in verdict
    assert "bootstrap over trials" in verdict
    assert "raw-lucky" not in verdict
    assert "Speakers are shared" in verdict
    assert "3 between dev and eval" in verdict


def test_conditions_are_measured_on_the_right_trials(made, rows):
    scores = by_utterance(made, selected(made)["system"], "eval")

    def eer(is_genuine, is_spoof):
        chosen = [
            [scores[r["utterance"]] for r in rows if (r["subset"], r["label"]) == ("eval", label) and test(r)]
            for label, test in (("genuine", is_genuine), ("spoof", is_spoof))
        ]
        return pytest.approx(100 * replaycm.eer(*chosen), abs=1e-5)

    hardest = made.rows("tables/condition1__b_room_b_x_.csv")[0]
    assert (hardest["value"], hardest["seen"], hardest["spoof"]) == ("'=1+1", "unseen", "40")
    assert float(hardest["eer"]) == eer(lambda r: True, lambda r: r[COLUMN] == "=1+1")
    assert hardest["genuine"] == "200"  # those that its spoofs are compared with
    assert float(hardest["eer_low"]) < float(hardest["eer"]) <= float(hardest["eer_high"])
    phrase = next(row for row in made.rows("tables/condition2_phrase.csv") if row["value"] == "p0")
    assert float(phrase["eer"]) == eer(*[lambda r: r["phrase"] == "p0"] * 2)
    seen, unseen = made.rows("tables/seen_and_unseen.csv")
    assert float(seen["eer"]) == eer(lambda r: True, lambda r: r[COLUMN] in AWKWARD[:2])
    assert float(unseen["eer"]) == eer(lambda r: True, lambda r: r[COLUMN] in AWKWARD[2:])
    assert "few trials of each: date" in made.text("conditions")


def test_the_hardest_trials_are_the_lowest_genuine_and_the_highest_spoofs(made, rows):
    scores = by_utterance(made, selected(made)["system"], "eval")
    by_id = {row["utterance"]: row for row in rows}
    genuine, spoofs = (
        sorted((name for name in scores if by_id[name]["label"] == label), key=scores.get)
        for label in ("genuine", "spoof")
    )
    hardest = made.rows("tables/hardest_trials.csv")
    assert [row["utterance"] for row in hardest] == genuine[:10] + spoofs[::-1][:10]
    for row in hardest:
        own = by_id[row["utterance"]]
        assert (row["label"], row["speaker"]) == (own["label"], own["speaker"])
        assert f"phrase {own['phrase']}" in row["conditions"]
        assert row["utterance"] in made.text("hardest")
    assert (hardest[0]["outcome"], hardest[10]["outcome"]) == ("wrongly rejected", "wrongly accepted")


def test_the_page_says_which_eer_it_gives(made):
    assert all("ROC convex hull" in made.text(section) for section in ("verdict", "systems"))


def test_names_stay_text(made):
    assert "<script>alert" not in made.page
    assert "<b>" not in made.page
    assert all(name in made.text("conditions") for name in [*AWKWARD[:3], COLUMN])
    assert any(AWKWARD[1] in words for words in figure_texts(made))
    assert r"\$\textbackslash{}frac\{\$" in made.files["tables/condition1__b_room_b_x_.tex"].decode()


def test_the_page_names_no_folder(made):
    everything = made.page + str(figure_texts(made))
    assert "steady.dev.txt" in everything
    assert str(made.folder) not in everything
    assert "someone" not in everything


def test_links_lead_to_files_and_no_file_is_made_twice(made):
    links = set(re.findall(r'href="(?!#|data:)([^"]+)"', made.page))
    assert links - made.tables.keys() == made.files.keys() - {"report.html"}
    assert not made.files.keys() & made.tables.keys()


def test_score_streams_leave_out_the_audio(made):
    assert {name for name in made.files if name.endswith(".pdf")} == {
        f"figures/{name}.pdf" for name in ("det", "scores", "dlfs_choices")
    }
    assert "not checked for shortcuts" in made.text("verdict")
    assert "Synthetic" not in made.page


def test_the_demo_is_marked_everywhere_and_repeats_exactly(tmp_path):
    config = TINY | {"gmm": {"components": [1, 2], "iterations": 1}, "cohort": {"size": [2, 3]}}
    config["demo"] = config["demo"] | {"dev": 48}
    demo = Made(tmp_path, config)
    assert "Synthetic demo data" in demo.page.partition("<main>")[0]
    assert ["Synthetic demo data" in words for words in figure_texts(demo)] == [True] * 7
    tables = [content for name, content in demo.files.items() if name.startswith("tables/")]
    assert tables
    assert all(b"synthetic" in content.lower() for content in tables)
    (tmp_path / "elsewhere").mkdir()
    assert Made(tmp_path / "elsewhere", config).files == demo.files


@pytest.mark.parametrize("unlabelled", [0, 20])
def test_one_stream_without_eval_labels_reports_dev_and_says_so(tmp_path, unlabelled):
    rows = trials(dev=60) + [row | {"label": ""} for row in trials(eval=unlabelled)]
    made = Made(tmp_path, score_config(tmp_path, rows, {"only": lambda row: 1}))
    verdict = made.text("verdict")
    assert f"on dev {float(selected(made, 'dev')['eer']):.2f}%" in verdict
    assert "no held-out result" in verdict
    assert "DLFS" not in verdict + made.text("paper")
    assert "no conditions" in made.text("conditions")


def test_twelve_streams_and_many_conditions_stay_small(tmp_path):
    rows = trials(dev=24, eval=160)
    for number, row in enumerate(rows):
        row["device"] = f"d{min(number // 2 % 80, 70)}" if row["label"] == "spoof" else ""
    made = Made(
        tmp_path, score_config(tmp_path, rows, {f"a_long_name_{n:04d}": lambda row: 0 for n in range(12)})
    )
    data = json.loads(re.search(r'application/json">(.*?)</script>', made.page)[1])
    assert len(data["rows"]) == len(made.rows("eer.csv")) // 2 > 8000
    assert len(made.page) < 700_000
    assert "the 60 most frequent of 71 values" in made.text("conditions")
    assert max(len(word) for words in figure_texts(made) for word in words) < 70


def test_the_papers_figures_stand_beside_ours_on_2017(reference_data, tmp_path):
    source = reference_data / "asvspoof2017"
    shutil.copytree(source / "protocol_V2", tmp_path / "corpus" / "protocol_V2")
    files = {subset: str(source / "scores" / f"gmm.{subset}.txt") for subset in ("dev", "eval")}
    features = {"cqcc": {"type": "scores", **files}}
    made = Made(tmp_path, {"corpus": "corpus", "streams": ["cqcc"], "features": features})
    text = made.text("paper")
    assert (
        "train This run, corpus version 2 10 3,014 1,507 1,507 3 train Paper, corpus version 1 10 3,016"
        in text
    )
    assert re.search(r"cohort-cqcc [\d. to]+ 4.49 26.40 83.27 29.99 30 cohort-mfcc 7.56", text)
    assert "the LCNN that the paper quotes 7.37 lcnn, gmm 371,000 unknown Paper, corpus" in made.text(
        "systems"
    )
    assert len(made.rows("tables/condition5_configuration.csv")) == 57


def test_det_points_are_normal_deviates_and_do_not_part_ties():
    points = det_points(np.array([0.0, 1, 1, 2, 2, 3]), np.array([0, 0, 1, 0, 1, 1], dtype=bool))
    third = NormalDist().inv_cdf(1 / 3)
    expected = [[5, -5], [-third, -5], [third, third], [-5, -third], [-5, 5]]
    assert pytest.approx(np.array(expected), abs=1e-3) == points.T


@pytest.mark.slow
def test_with_awkward_names_the_page_works_and_the_tables_compile(made, open_report):
    open_report(made.files).check()
    compile_tables(made.files)


@pytest.mark.slow
def test_tables_sort(made, open_report):
    report = open_report(made.files)
    eers = {row["system"]: float(row["eer"]) for row in made.rows("eer.csv") if row["subset"] == "eval"}
    for descending in (False, True):
        report.page.click("#every-system >> text=Eval EER")
        names = [name.removesuffix(" (selected on dev)") for name in report.column("#every-system", "System")]
        expected = pytest.approx(sorted(eers.values(), reverse=descending), abs=0.01)
        assert [eers[name] for name in names] == expected
        assert list(map(float, report.column("#every-system", "Eval EER"))) == expected

    rooms = "#condition1__b_room_b_x_"
    hardest_first = list(map(float, report.column(rooms, "EER")))
    report.page.click(f"{rooms} >> button:text-is('EER')")
    assert list(map(float, report.column(rooms, "EER"))) == sorted(hardest_first) != hardest_first
