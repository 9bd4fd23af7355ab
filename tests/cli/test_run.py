import pytest
from harness import CHECKOUT, replaycm
from snakemake.cli import parse_args, parse_config, parse_cores

from replaycm import InputError
from replaycm.cli.run import snakemake_arguments

SNAKEFILE = ["--snakefile", str(CHECKOUT / "Snakefile")]
EXTENDED = str(CHECKOUT / "workflow/presets/extended.yaml")


def test_init_writes_the_config_and_never_overwrites(tmp_path):
    replaycm("init", cwd=tmp_path)
    assert (tmp_path / "config.yaml").read_text() == (CHECKOUT / "config.yaml").read_text()
    (tmp_path / "config.yaml").write_text("trim: true")
    assert "exists already" in replaycm("init", cwd=tmp_path, ok=False).stderr
    assert (tmp_path / "config.yaml").read_text() == "trim: true"


def test_run_layers_the_folders_config_the_preset_and_the_command_line(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert snakemake_arguments(None, ["-c2"]) == [*SNAKEFILE, "-c2"]
    (tmp_path / "config.yaml").touch()
    for name in "abc":
        (tmp_path / f"{name}.yaml").touch()
    flags = ["--configfile", "a.yaml", "b.yaml", "-n", "--configfile=c.yaml", "--", "target"]
    configs = ["config.yaml", EXTENDED, "a.yaml", "b.yaml", "c.yaml"]
    assert snakemake_arguments("extended", flags) == [
        "--configfile",
        *configs,
        *SNAKEFILE,
        "--cores",
        "all",
        "-n",
        "--",
        "target",
    ]


@pytest.mark.parametrize("profile", ["slurm", "profiles/slurm"])
def test_run_finds_the_presets_and_profiles_that_come_with_it(tmp_path, monkeypatch, profile):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))
    arguments = snakemake_arguments(
        None, ["--profile", profile, "--configfile", "workflow/presets/extended.yaml"]
    )
    assert arguments == ["--configfile", EXTENDED, *SNAKEFILE, "--profile", str(CHECKOUT / "profiles/slurm")]
    with pytest.raises(InputError, match="extended"):
        snakemake_arguments("best", [])


def test_a_misspelt_option_is_refused(tmp_path):
    assert "--dryrun" in replaycm("prune", "--dryrun", cwd=tmp_path, ok=False).stderr


@pytest.mark.parametrize(
    ("flags", "cores"),
    [
        ([], "all"),
        (["-n", "-q"], "all"),
        (["-c3"], 3),
        (["--cores=1"], 1),
        (["-nc", "1"], 1),
        (["-j", "2"], None),
    ],
)
def test_run_uses_all_cores_unless_told(tmp_path, monkeypatch, flags, cores):
    monkeypatch.chdir(tmp_path)
    _, parsed = parse_args(snakemake_arguments(None, flags))
    assert parsed.cores == (parse_cores("all") if cores == "all" else cores)


def test_run_takes_dotted_settings_anywhere_and_leaves_snakemakes_own_pairs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    flags = ["gmm.components=4", "results/x/eer.csv", "--set-threads", "features=2", "--config", "gmm.seed=1"]
    flags += ["features.mfs.gmm.components=[2, 8]", "-n", "corpus=a b.csv", "tests.far=c: d/é"]
    _, parsed = parse_args(snakemake_arguments(None, flags))
    assert (parsed.targets, list(parsed.set_threads)) == (["results/x/eer.csv"], ["features"])
    assert parse_config(parsed.config) == {
        "gmm": {"components": "4", "seed": "1"},
        "features": {"mfs": {"gmm": {"components": ["2", "8"]}}},
        "corpus": "a b.csv",
        "tests": {"far": "c: d/é"},
    }


def test_a_target_may_follow_a_config_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (settings := tmp_path / "results/x/settings.yaml").parent.mkdir(parents=True)
    settings.touch()
    flags = ["--configfile", "results/x/settings.yaml", "experiment=y", "results/y/eer.csv"]
    _, parsed = parse_args(snakemake_arguments(None, flags))
    assert (parsed.targets, len(parsed.configfile)) == (["results/y/eer.csv"], 1)


def test_a_missing_config_file_is_named(tmp_path):
    assert "no file gone.yaml" in replaycm("run", "--configfile", "gone.yaml", cwd=tmp_path, ok=False).stderr
