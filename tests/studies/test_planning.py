import json
from collections import Counter
from pathlib import Path

import pytest
from results.experiments import planned

from replaycm.cli.run import _as_snakemake_takes_it
from replaycm.pipeline.config.merging import with_setting
from replaycm.pipeline.keys.recipe import Recipe
from replaycm.pipeline.planning import study as study_module
from replaycm.pipeline.planning.study import Study
from replaycm.pipeline.run import Run
from replaycm.support.errors import InputError


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def files_behind(config):
    study, rules = planned(config)
    found, waiting = set(), [rules.study_path(study)]
    while waiting:
        if (path := waiting.pop()) not in found and path.startswith("results/"):
            found.add(path)
            waiting += (earlier for paths in Recipe.read(Path(path).stem).input.values() for earlier in paths)
    return found


def by_stage(paths):
    return Counter(Path(path).parent.name for path in paths)


@pytest.mark.parametrize(
    "more", [{}, {"augment": {"copies": 1}, "stress": ["noise-20db"], "band_edge_hz": "always"}]
)
def test_seeds_and_folds_extract_nothing_twice(config, more):
    stages = by_stage(files_behind(config | more))
    features, parts, versions = 3, 3, 3 if more else 1  # as stored, augmented and stressed
    assert (stages["decode"], stages["features"]) == (parts, features * parts * versions)
    assert stages["train"] == 3 * (2 * 2 + 1)  # the logistic model has no seed


def test_one_more_value_or_seed_adds_only_its_own_jobs(config):
    before = files_behind(config)
    wider = by_stage(files_behind(config | {"vary": {"features.mfs.width": [2, 3, 5]}}) - before)
    assert (wider["decode"], wider["features"], wider["train"], wider["tables"]) == (0, 3, 6, 6)
    longer = by_stage(files_behind(config | {"seeds": 3}) - before)
    assert (longer["features"], longer["train"], longer["tables"]) == (0, 6, 6)


def test_a_seed_is_added_to_each_models_own():
    def trained(**config):
        experiment, rules = planned({"streams": ["mfs", "lfs"]} | config)
        return [rules.candidate_paths(experiment, stream) for stream in experiment.streams.values()]

    def own(seed):
        return {"mfs": {"gmm": {"seed": seed}}}

    assert trained(seed=2, features=own(7)) == trained(gmm={"seed": 2}, features=own(9))


def test_the_command_line_gives_the_same_study_as_a_file(config):
    name, _, text = _as_snakemake_takes_it("vary.features.mfs.width=2,5").partition("=")
    given = {name: json.loads(text)}
    (study,) = Run(config | given, command_line=given).studies.values()
    assert study.varied == config["vary"]


def test_a_name_with_dots_and_a_switch_take_their_values():
    config = {"features": {"v1.2": {"width": 3, "type": "slope"}}, "augment": False}
    assert with_setting(config, "features.v1.2.width", 5)["features"] == {
        "v1.2": {"width": 5, "type": "slope"}
    }
    assert with_setting(config, "augment.copies", 1)["augment"] == {"copies": 1}
    assert config["features"]["v1.2"]["width"] == 3


def test_experiments_and_studies_go_together():
    run = Run(
        {
            "seeds": 2,
            "experiments": {
                "one": {"seeds": None, "folds": False},
                "many": {"vary": {"trim": [True, False]}},
            },
        }
    )
    assert (list(run.experiments), len(run.studies["many"].runs)) == (["one"], 4)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"vary": {"features.mfs.widht": [2, 3]}}, r"features.mfs.widht=2: .* Did you mean width"),
        ({"vary": {"features.mfs.width": [3, 1]}}, r"run with features.mfs.width=1: features.mfs.width"),
        ({"vary": {"features.lfs.width": [2, 3]}}, "2 and 3 give the same experiment"),
        ({"vary": {"trim": [True, True]}}, "same experiment"),
        ({"vary": {"lcnn.steps": [100, 200]}}, "same experiment"),
        ({"vary": {"corpus": ["a.csv", "b.csv"]}, "experiment": None}, "Set experiment"),
        ({"vary": {"trim": []}}, "no values"),
        ({"vary": ["trim"]}, "give each setting its values"),
        ({"vary": {"seed": [1, 2]}}, "Set seeds"),
        ({"seeds": 0}, "seeds: 0 is not allowed"),
        ({"folds": 1}, "folds: 1 is not allowed"),
        ({"fold": 3}, "no fold 3. Use 0 to 2"),
        ({"streams": ["mfs", "x"], "features": {"x": {"type": "scores", "dev": "d"}}}, "folds: the stream x"),
        (
            {"seeds": 10**9},
            r"6,000,000,000 runs \(2 combinations, 1,000,000,000 seeds, 3 folds\), and the limit is 1,000",
        ),
    ],
)
def test_a_wrong_study_is_refused(config, changes, message):
    _, rules = planned({})
    with pytest.raises(InputError, match=message):
        Study(config | changes).planned(rules.contents_of, rules.JOBS)


def test_too_many_jobs_are_refused_with_their_number(config, monkeypatch):
    monkeypatch.setattr(study_module, "MAX_JOBS", 50)
    with pytest.raises(InputError, match=r"12 runs .* The first \d take \d+ jobs, and the limit is 50"):
        files_behind(config)
