"""The README's commands and examples, and the example of adding a feature, run as they are written."""

import os
import re
import shutil
import sys
from pathlib import Path
from typing import Any

import h5py
import pandas as pd
import pytest
import soundfile
import yaml
from harness import CHECKOUT, TINY, copy_checkout, eer_table, jobs, replaycm, run, score_file, snakemake
from miniatures import build_layout, write_corpus

from replaycm import Detector, InputError, read_audio
from replaycm.pipeline.cache import load


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (CHECKOUT / page).read_text(), re.MULTILINE | re.DOTALL)


def shrink(config):
    config.write_text(
        yaml.safe_dump(yaml.safe_load(config.read_text()) | {key: TINY[key] for key in ("gmm", "demo")})
    )


def test_links_between_pages_lead_somewhere():
    for page in [CHECKOUT / "README.md", *CHECKOUT.glob("docs/*.md")]:
        for target, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text()):
            linked = page.parent / target if target else page
            assert linked.exists(), (page.name, target)
            if anchor:
                headings = re.findall(r"^#+ (.*)", linked.read_text(), re.MULTILINE)
                assert anchor in [
                    re.sub(r"[^\w-]", "", heading.lower().replace(" ", "-")) for heading in headings
                ], (
                    page.name,
                    anchor,
                )


@pytest.mark.slow
def test_the_readme(tmp_path):
    clone = tmp_path / "clone"
    copy_checkout(clone)
    (clone / ".venv").symlink_to(sys.prefix)
    shrink(clone / "config.yaml")
    table = write_corpus(clone, "mine.csv")
    (clone / "recordings").mkdir()
    build_layout("asvspoof2017-v2", tmp_path / "2017")
    soundfile.write(clone / "recordings/one.wav", read_audio(clone / table.path.iloc[-1]), 16000)
    for folder in (tmp_path / "2017").glob("**/*V2*/"):  # with the archives in place, nothing is fetched
        if folder.is_dir():
            shutil.make_archive(clone / "data/asvspoof2017" / folder.name, "zip", folder.parent, folder.name)
    assert len(list(clone.glob("data/asvspoof2017/*.zip"))) == 4

    script = "".join(blocks("README.md", "sh")).replace("make test\n", "")  # which is what runs this
    # The environment is this one, already installed.
    script = f'make() {{ command make --old-file=.venv/.has-test "$@"; }}\n{script}'
    run(["bash", "-euc", script], cwd=clone)
    for experiment in ("demo", "asvspoof2017", "mine", "wide", "widths", "robust"):
        assert (clone / "results" / experiment / "report.html").exists()
    assert len(score_file(clone, "raw-mfs", "eval", "wide")) == (table.subset == "eval").sum()
    (example,) = blocks("README.md", "python")
    *_, eer, score = run([sys.executable, "-c", example], cwd=clone).stdout.split()
    assert float(eer) == 0.25
    assert float(score) == pytest.approx(pd.read_csv(clone / "scores.csv").score.item(), abs=1e-6)


@pytest.mark.slow
def test_adding_a_feature(tmp_path):
    (code,), (config,), (command,) = (
        blocks("docs/adding-a-feature.md", kind) for kind in ("python", "yaml", "sh")
    )
    (tmp_path / "flux.py").write_text(code)
    (tmp_path / "flux.yaml").write_text(config)
    replaycm("init", cwd=tmp_path)
    shrink(tmp_path / "config.yaml")
    run(
        ["bash", "-c", command],
        cwd=tmp_path,
        PATH=f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
    )
    assert ("dlfs-flux+mfs", "eval") in eer_table(tmp_path, "flux").index

    (tmp_path / "flux.py").unlink()
    with pytest.raises(InputError, match="trust"):
        Detector.load(tmp_path / "results/flux/detector.h5")
    recording = next(tmp_path.glob("results/cache/demo_audio/*/*_E_*.wav"))
    verdict = Detector.load(tmp_path / "results/flux/detector.h5", trust_code=True).assess(
        read_audio(recording)
    )
    assert verdict.streams["flux"] == score_file(tmp_path, "raw-flux", "eval", "flux")[recording.stem]


def test_a_users_feature_reruns_exactly_when_what_it_uses_changes(tmp_path):
    (tmp_path / "own.py").write_text(
        "from helpers.level import level\n"
        "def extract(samples, sample_rate): return [level(samples), level(samples[1:] - samples[:-1])]\n"
    )
    (helper := tmp_path / "helpers/level.py").parent.mkdir()
    helper.write_text("from .power import POWER\ndef level(samples): return (abs(samples) ** POWER).mean()\n")
    (constant := tmp_path / "helpers/power.py").write_text("POWER = 1\n")
    config = TINY | {
        "streams": ["own"],
        "features": {"own": {"type": "python", "file": "own.py", "model": "linear"}},
    }

    def rerun():
        done = snakemake(tmp_path, config, "--", "results/demo/eer.csv")
        return jobs(done)["features", "own"], score_file(tmp_path, "raw-own", "eval")

    extracted, scores = rerun()
    helper.write_text(f'"""A docstring."""\n{helper.read_text()}# and a comment\n')
    assert (extracted, rerun()) == (3, (0, scores))
    constant.write_text("POWER = 2\n")
    extracted, changed = rerun()
    assert extracted == 3 and changed != scores


@pytest.mark.slow
def test_adding_a_rule_and_a_stage(tmp_path):
    own_rule, features_input, _, module, stage_rule = blocks("docs/own-rules.md", "python")
    clone = tmp_path / "clone"
    copy_checkout(clone)
    (clone / "src/replaycm/pipeline/stages/lengths.py").write_text(module)
    listing = f"rule listing:\n    input: {features_input}"
    listing += '    output: "{experiment}.txt"\n    shell: "echo {input} > {output}"\n'
    with (clone / "Snakefile").open("a") as file:
        file.write(f"\n{own_rule}\n{stage_rule}\n{listing}")
    config = TINY | {"streams": ["mfs", "lfs"], "custom": {"best": 1}}
    snakemake(clone, config, "--", "results/demo/best.csv", "all_lengths", "demo.txt", checkout=clone)

    assert pd.read_csv(clone / "results/demo/best.csv").system.tolist() == ["dlfs-lfs+mfs"]
    with h5py.File(clone / (clone / "demo.txt").read_text().strip()) as shard:
        assert shard["frames"].shape == (shard["offsets"][24], 99)
    seconds = load(dict[str, Any], next(clone.glob("results/cache/lengths/*.h5")))["seconds"]
    assert seconds == {
        path.stem: soundfile.info(path).duration for path in clone.glob("results/cache/*/*/*_D_*.wav")
    }
