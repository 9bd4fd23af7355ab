"""Each kind of report, in a browser and through LaTeX."""

import shutil

import pytest
from latex import compile_tables
from results.experiments import Made, audio_config, score_config, trials, write_table

pytestmark = pytest.mark.slow


@pytest.fixture
def checked(open_report):
    def check(made):
        compile_tables(made.files)
        report = open_report(made.files)
        report.check()
        return report

    return check


def warnings(report):
    return " ".join(report.page.locator("#verdict .warning:visible").all_inner_texts())


def test_a_report_with_a_shortcut(tmp_path, checked):
    rows = trials(train=20, dev=20, eval=60)
    config = audio_config(tmp_path, rows, lambda row: 0.3 if row["label"] == "spoof" else 0.05)
    report = checked(Made(tmp_path, config | {"shard_size": 100, "stress": ["noise-40db"]}))
    assert "leading silence (0.0%)" in warnings(report)
    report.page.click("nav >> text=Shortcut audit")
    marked = report.page.locator("#shortcuts .highlight td:first-child").all_inner_texts()
    assert "leading silence" in marked and "trailing silence" not in marked
    assert report.column("#beyond_the_corpus", "Test set") == ["eval", "eval+noise-40db"]


def test_a_report_without_eval_labels(tmp_path, checked):
    rows = trials(dev=60) + [row | {"label": ""} for row in trials(eval=20)]
    rows = [row | {"room": f"r{number % 3}"} for number, row in enumerate(rows)]
    report = checked(Made(tmp_path, score_config(tmp_path, rows, dict.fromkeys("ab", lambda row: 1))))
    assert "no held-out result" in warnings(report)
    assert "Eval" not in " ".join(report.page.locator("th").all_text_contents())
    assert all(name.startswith("dev") for name in report.column("#hardest_trials", "Utterance"))


def test_a_report_on_2017_from_score_streams_alone_prints_its_conditions(reference_data, tmp_path, checked):
    source = reference_data / "asvspoof2017"
    shutil.copytree(source / "protocol_V2", tmp_path / "corpus" / "protocol_V2")
    files = {subset: str(source / "scores" / f"gmm.{subset}.txt") for subset in ("dev", "eval")}
    features = {name: {"type": "scores", **files} for name in ("lfs", "mfs")}
    report = checked(Made(tmp_path, {"corpus": "corpus", "streams": list(features), "features": features}))
    page = report.page
    assert "not checked for shortcuts" in page.inner_text("#verdict")
    assert page.locator("#audit, #audio").count() == 0
    assert not page.is_visible("#condition5_configuration")
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    assert page.is_visible("#condition5_configuration")
    page.evaluate("dispatchEvent(new Event('afterprint'))")
    assert not page.is_visible("#condition5_configuration")


def test_a_report_of_many_streams_with_long_names(tmp_path, checked):
    rows = [
        row | {"where it was recorded": f"{'Ванная' * (1 + n // 2 % 9)} ≥ 2 m"}
        for n, row in enumerate(trials(dev=40, eval=180))
    ]
    config = score_config(tmp_path, rows, {f"a_stream_with_name_{n}": lambda row: 0 for n in range(8)})
    config["tests"] = {"far": write_table(tmp_path / "far", trials(eval=180))}
    for stream in config["features"].values():
        stream["tests"] = {"far": stream["eval"]}
    assert checked(Made(tmp_path, config)).column("#beyond_by_stream", "Test set") == ["eval", "far"]


def test_the_filter_takes_the_starts_of_names_and_holds_after_going_back(tmp_path, checked):
    gaps = dict.fromkeys(["lfs", "mfcc", "mfs"], lambda row: 1)
    report = checked(Made(tmp_path, score_config(tmp_path, trials(dev=40, eval=40), gaps)))

    def shown():
        return {name.split()[0] for name in report.column("#every-system", "System")}

    for typed, expected in {
        "dlfs lfs": {"dlfs-lfs+mfcc", "dlfs-lfs+mfs", "dlfs-lfs+mfcc+mfs"},
        "dlfs-lfs+mfcc+mfs": {"dlfs-lfs+mfcc+mfs"},
        "Raw mf": {"raw-mfcc", "raw-mfs"},
    }.items():
        report.page.fill("#filter", typed)
        assert shown() == expected
    report.page.goto((tmp_path / "lfs.dev.txt").as_uri())  # headless, a PDF only downloads
    report.page.go_back()
    report.page.locator("#count", has_text="2 of 2 shown").wait_for(timeout=10_000)
    assert report.page.input_value("#filter") == "Raw mf"
    assert shown() == expected
