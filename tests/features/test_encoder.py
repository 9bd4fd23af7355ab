"""The example of docs/encoders.md, as it is written there. It downloads the weights."""

import os
import sys
from pathlib import Path

import numpy as np
import oracles
import pytest
import yaml
from harness import run
from results.experiments import audio_config, run_jobs, trials
from test_manual import blocks

from replaycm import Detector, extract, read_audio


@pytest.mark.slow
def test_a_pretrained_encoder_is_a_stream_and_is_loaded_once_a_job(tmp_path, monkeypatch):
    torch, transformers = (pytest.importorskip(name) for name in ("torch", "transformers"))
    (code,), (settings,), (commands,) = (
        blocks("docs/encoders.md", kind) for kind in ("python", "yaml", "sh")
    )
    download = commands.splitlines()[0]
    monkeypatch.chdir(tmp_path)
    Path("encoder.py").write_text(code)
    run(download.split(), cwd=tmp_path, PATH=f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    whole = transformers.Wav2Vec2Model.from_pretrained("wav2vec2", use_safetensors=True)
    loads, load = [], transformers.Wav2Vec2Model.from_pretrained
    monkeypatch.setattr(
        transformers.Wav2Vec2Model,
        "from_pretrained",
        lambda *given, **named: loads.append(1) or load(*given, **named),
    )

    # The jobs run in this process, since each of its own would import PyTorch anew.
    corpus = audio_config(tmp_path, trials(train=12, dev=12, eval=4), lambda row: 0.05)["corpus"]
    config = yaml.safe_load(settings) | {"corpus": corpus}
    tables, bundle = run_jobs(config, "tables", "detector")
    assert len(loads) == 4  # train, dev, eval and the detector's probe

    Path("detector.h5").write_bytes(bundle.files["detector.h5"])
    verdict = Detector.load("detector.h5", trust_code=True).assess(read_audio("eval0000.wav"))
    in_workflow = float(tables.files["scores/raw-wav2vec2/eval.txt"].split()[1])
    assert verdict.streams["wav2vec2"] == pytest.approx(in_workflow, abs=1e-4)  # PyTorch's last bits vary

    voice = oracles.voice(8000)
    inputs = transformers.Wav2Vec2FeatureExtractor()(voice, sampling_rate=16000, return_tensors="pt")
    with torch.inference_mode():
        expected = whole(inputs.input_values, output_hidden_states=True).hidden_states[1][0]
    feature = {key: value for key, value in config["features"]["wav2vec2"].items() if key != "model"}
    np.testing.assert_allclose(extract("wav2vec2", voice, **feature), expected.numpy(), atol=1e-3)
