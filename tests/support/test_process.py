import sys

from harness import CHECKOUT, run


def test_a_file_left_open_is_written_at_exit(tmp_path):
    code = (
        "from replaycm.support.process import tune_memory; tune_memory()\n"
        "held = [open('log.txt', 'w'), open('closed.txt', 'w')]; held.append(held)\n"
        "held[0].write('kept'); held[1].close()"
    )
    done = run([sys.executable, "-c", code], cwd=tmp_path, PYTHONPATH=str(CHECKOUT / "src"))
    assert (tmp_path / "log.txt").read_text() == "kept" and not done.stderr
