import sys

import numpy as np
import oracles
from harness import CHECKOUT, run

from replaycm import extract

KERNEL = "from replaycm.support.compiled import kernel\n\n@kernel\ndef scaled(x):\n    return {} * x\n"
CALL = "from own import scaled; print(scaled(1.0), len(scaled.stats.cache_hits))"


def call(folder, code=CALL, **environment):
    return run(
        [sys.executable, "-B", "-c", code], cwd=folder, PYTHONPATH=str(CHECKOUT / "src"), **environment
    ).stdout


def test_machine_code_is_kept_and_an_edit_never_reuses_its_files(tmp_path):
    (tmp_path / "own.py").write_text(KERNEL.format(2.5))
    assert (call(tmp_path), call(tmp_path)) == ("2.5 0\n", "2.5 1\n")
    (tmp_path / "own.py").write_text(KERNEL.format(3.5))
    assert call(tmp_path) == "3.5 0\n"
    assert len(list(tmp_path.glob("__pycache__/*.nbc"))) == 2


def test_kept_code_runs_without_the_compiler_and_a_new_type_still_compiles(tmp_path):
    (tmp_path / "own.py").write_text(KERNEL.format(2.5))
    code = (
        "import sys, numpy as np; from own import scaled\n"
        "print(scaled(np.ones(1)), 'numba.np.linalg' in sys.modules, scaled({}))"
    )
    assert call(tmp_path, code.format(2)) == "[2.5] True 5.0\n"
    assert call(tmp_path, code.format(2j)) == "[2.5] False 5j\n"


def test_kernels_work_where_nothing_is_writable(tmp_path):
    (tmp_path / "own.py").write_text(KERNEL.format(2.5))
    (blocked := tmp_path / "__pycache__").touch()  # a file in the folder's place stops root too
    assert call(tmp_path, HOME=str(blocked), XDG_CACHE_HOME=str(blocked)) == "2.5 0\n"
    assert not list(tmp_path.rglob("*.nbc"))


def test_cqcc_is_the_same_with_the_compiler_turned_off(tmp_path):
    np.save(tmp_path / "voice.npy", voice := oracles.voice(1600))
    code = "import numpy as np, replaycm; np.save('cqcc.npy', replaycm.extract('cqcc', np.load('voice.npy')))"
    run([sys.executable, "-c", code], cwd=tmp_path, PYTHONPATH=str(CHECKOUT / "src"), NUMBA_DISABLE_JIT="1")
    np.testing.assert_allclose(np.load(tmp_path / "cqcc.npy"), extract("cqcc", voice), atol=0.01)
