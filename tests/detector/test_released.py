import io

import pandas as pd
import pytest
from harness import replaycm


@pytest.mark.parametrize("name", ["paper", "extended-trimmed"])
def test_a_released_detector_gives_its_released_scores(reference_data, name):
    folder = reference_data.parent / "released" / "0.1.0"
    expected = pd.read_csv(folder / f"{name}.scores.csv")
    done = replaycm("score", folder / f"{name}.h5", *expected.path, cwd=reference_data)
    pd.testing.assert_frame_equal(pd.read_csv(io.StringIO(done.stdout)), expected, rtol=0, atol=0.01)
