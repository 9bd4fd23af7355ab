import re
import shutil
from contextlib import chdir

import pytest
import yaml
from harness import eer_table, replaycm, snakemake
from results.experiments import run_jobs, score_config, trials

from replaycm.cli.compare import main
from replaycm.support.errors import InputError


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    """Two experiments with the same noise, in which `changed` gets better and `same` does not."""
    folder = tmp_path_factory.mktemp("compare")
    rows = trials(dev=100, eval=300)
    rows[-1]["utterance"] = "-odd"  # inputs.csv escapes it, and score files do not
    for name, gap in (("before", 0), ("after", 1)):
        config = score_config(
            folder / name, rows, {"changed": lambda row, gap=gap: gap, "same": lambda row: 0}
        )
        config |= {"experiment": name, "trim": bool(gap)}
        with chdir(folder):
            run_jobs(config, "tables")  # leaves Snakemake only the publishing
        snakemake(folder, config, f"results/{name}/eer.csv")
    return folder


@pytest.fixture
def copy(finished, tmp_path, monkeypatch):
    monkeypatch.chdir(finished)
    return shutil.copytree(finished / "results" / "before", tmp_path / "copy")


def edit_inputs(folder, pattern, replacement):
    path = folder / "inputs.csv"
    path.write_text(re.sub(pattern, replacement, path.read_text(), flags=re.MULTILINE))


def test_two_experiments_side_by_side(finished):
    output = replaycm("compare", "before", finished / "results" / "after", cwd=finished).stdout
    assert "trim: False in A, True in B" in output
    assert "eval: 300 trials" in output
    a, b = (eer_table(finished, name).eer["raw-changed", "eval"] for name in ("before", "after"))
    lines = [" ".join(line.split()) for line in output.partition("\ndev:")[0].splitlines()]
    changed = next(line for line in lines if line.startswith("raw-changed"))
    assert changed.startswith(f"raw-changed {a:.2f} {b:.2f} {b - a:+.2f}")
    assert changed.endswith("B is better, leaving training noise out")
    assert any(re.fullmatch(r"raw-same .* \+0.00 to \+0.00 no clear difference", line) for line in lines)


def test_trials_are_paired_by_name_and_missing_ones_reported(copy, capsys):
    scores = copy / "scores" / "raw-same" / "eval.txt"
    scores.write_text("\n".join(reversed(scores.read_text().splitlines())))
    edit_inputs(copy, r"^eval000\d,.*\n", "")
    main(["before", str(copy)])
    output = capsys.readouterr().out
    assert "10 are only in A and 0 only in B. Only the 290 in both are compared" in output
    assert "is better" not in output
    assert set(re.findall(r"[+-]\d+\.\d+", output)) == {"+0.00"}


@pytest.mark.parametrize(
    ("pattern", "replacement", "message"),
    [
        (
            r"^(eval0001,.*)spoof",
            r"\1genuine",
            "labels differ for 1 of the eval trials: eval0001 is spoof in",
        ),
        (r"^.*,spoof,.*\n", "", "share no dev or eval trials"),
        (r"^eval0001", "other", "eval.txt is missing or was changed"),
        (r"^utterance", "id", "missing or was changed"),
    ],
)
def test_what_cannot_be_paired_is_refused(copy, pattern, replacement, message):
    edit_inputs(copy, pattern, replacement)
    with pytest.raises(InputError, match=message):
        main(["before", str(copy)])


def test_an_unknown_name_lists_the_known_ones(finished, monkeypatch):
    monkeypatch.chdir(finished)
    with pytest.raises(InputError, match=r"results/befor holds no .* after, before"):
        main(["befor", "after"])


def test_a_system_that_they_do_not_share_is_refused(copy):
    with pytest.raises(InputError, match="share no score file of that name"):
        main(["before", str(copy)], ["raw-sam"])


def test_each_of_several_is_set_against_the_first(copy, capsys):
    settings = yaml.safe_load((copy / "settings.yaml").read_text())
    (copy / "settings.yaml").write_text(yaml.safe_dump(settings | {"augment": {"copies": 1}}))
    main(["before", "after", str(copy)])
    output = capsys.readouterr().out
    assert "augment.copies: unset in A, unset in B, 1 in C" in output
    assert (output.count("B - A"), output.count("C - A"), output.count("raw-changed")) == (2, 2, 2)


def test_a_test_set_on_one_side_is_one_difference(copy, capsys):
    settings = yaml.safe_load((copy / "settings.yaml").read_text())
    settings["tests"] = {"others": {"corpus": "more", "split": {"seed": 0}}}
    (copy / "settings.yaml").write_text(yaml.safe_dump(settings))
    main(["before", str(copy)], None)
    said = [line for line in capsys.readouterr().out.splitlines() if line.startswith("tests.")]
    assert said == ["tests.others.corpus: unset in A, more in B"]
