"""A damaged cache file is named with its cure, or mended; it is never believed."""

import re
import shutil
from contextlib import suppress
from typing import Any

import numpy as np
import pytest
from harness import TINY, jobs
from reruns.study import Study

from replaycm.pipeline.cache import DamagedFileError, check_seal, reading, seal
from replaycm.pipeline.shard_files import ShardFile
from replaycm.support import records

# Each is read by those after it.
CHAIN = ["decode", "features", "train", "scores", "choose_model", "cohorts", "fusion", "measure", "tables"]


def truncated(content):
    return content[: len(content) // 2]


def flipped(content, step=97):
    values = np.frombuffer(content, np.uint8).copy()
    values[len(values) // 3 :: step] ^= 0x10
    return values.tobytes()


def contents(kind, path):
    if kind in ("decode", "features"):
        shard = ShardFile(path)
        return shard.ids, shard.notes(Any), [frames.tobytes() for frames in shard]
    with reading(path), records.open_hdf5(path) as file:
        meta, arrays = records.read(file)
    return meta, {name: (values.dtype, values.shape, values.tobytes()) for name, values in arrays.items()}


@pytest.mark.parametrize("kind", [*CHAIN, "screen"])
def test_no_damage_changes_what_is_read(base, tmp_path, kind):
    original = min((base.cache / kind).rglob("*.h5"))
    content, expected, path = original.read_bytes(), contents(kind, original), tmp_path / "file.h5"
    for damaged in (b"", content[:-1], truncated(content), flipped(content)):
        path.unlink(missing_ok=True)
        path.write_bytes(damaged)
        with pytest.raises(DamagedFileError, match=r"file\.h5 is damaged"):
            contents(kind, path)
    # A single flip may fall on padding. The structures that describe the data come first.
    for place in {*range(0, min(2000, len(content)), 41), *range(0, len(content), len(content) // 20)}:
        path = tmp_path / f"{place}.h5"
        path.write_bytes(content[:place] + bytes([content[place] ^ 0x10]) + content[place + 1 :])
        with suppress(DamagedFileError):
            assert contents(kind, path) == expected
        path.unlink()


@pytest.mark.parametrize("name", ["a.wav", ".checksums.json"])
@pytest.mark.parametrize("damage", [truncated, flipped, None])
def test_a_sealed_folder_notices_damage(tmp_path, name, damage):
    (tmp_path / "a.wav").write_bytes(bytes(range(256)))
    seal(tmp_path)
    check_seal(tmp_path)
    if damage:
        (tmp_path / name).write_bytes(damage((tmp_path / name).read_bytes()))
    else:
        (tmp_path / name).unlink()
    with pytest.raises(DamagedFileError, match="cache folder"):
        check_seal(tmp_path)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("kind", "damage"), [("features", flipped), ("train", truncated), ("tables", flipped)]
)
def test_the_run_names_a_damaged_file_and_deleting_it_is_the_cure(study, base, kind, damage):
    path = min((study.cache / kind).rglob("*.h5"))
    path.write_bytes(damage(path.read_bytes()))
    for later in CHAIN[CHAIN.index(kind) + 1 :]:
        shutil.rmtree(study.cache / later)
    (study.results / "eer.csv").unlink()

    assert f"{path.relative_to(study.folder)} is damaged. Delete it" in study.run(ok=False).output
    path.unlink()
    study.run()
    assert study.published() == base.published()


@pytest.mark.slow
def test_damaged_demo_audio_is_named(tmp_path):
    study = Study(tmp_path, {**TINY, "streams": ["lfs"], "corpus": "demo", "experiment": None})
    study.run("--until", "demo_audio")
    path = min(study.cache.rglob("*.wav"))
    path.write_bytes(flipped(path.read_bytes()))
    assert f"{path.parent.relative_to(tmp_path)} is damaged. Delete it" in study.run(ok=False).output


def test_damaged_recipes_and_lists_are_mended(study, base):
    for number, path in enumerate(
        [*study.folder.glob(".snakemake/replaycm/**/*.json"), study.results / ".planned.json"]
    ):
        path.write_bytes((truncated, flipped)[number % 2](path.read_bytes()))
    shutil.rmtree(study.cache / "tables")
    (study.results / "inputs.csv").unlink()
    assert jobs(study.run()) == {("tables", ""): 1}
    assert study.published() == base.published()


@pytest.mark.slow
@pytest.mark.parametrize("damage", [truncated, lambda content: content.replace(b'"files"', b'"fileq"')])
def test_a_damaged_manifest_is_named(study, damage):
    path = study.results / "manifest.json"
    path.write_bytes(damage(path.read_bytes()))
    assert "manifest.json is damaged" in study.run(ok=False).output


def test_a_failed_job_shows_its_cause_and_leaves_the_earlier_results_whole(study, base, tmp_path):
    (tmp_path / "broken.wav").write_text("not audio")
    study.use_rows([*study.rows(), {"path": tmp_path / "broken.wav", "label": "spoof", "subset": "eval"}])
    assert re.search(r"^Error: .*\n.*broken\.wav", study.run(ok=False).output, re.MULTILINE)
    assert study.scores() == base.scores()
    assert study.published()["settings.yaml"] == base.published()["settings.yaml"]
