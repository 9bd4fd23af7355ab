import pytest
from harness import CHECKOUT, replaycm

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
    flags = ["--configfile", "a.yaml", "b.yaml", "-n", "--configfile=c.yaml", "--", "target"]
    configs = ["config.yaml", EXTENDED, "a.yaml", "b.yaml", "c.yaml"]
    assert snakemake_arguments("extended", flags) == [
        "--configfile",
        *configs,
        *SNAKEFILE,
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
