import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from replaycm.support.threads import single_threaded


def blas_threads():
    return [pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"]


def test_overlapping_users_restore_the_thread_count_when_the_last_leaves():
    if "accelerate" in np.show_config("dicts")["Build Dependencies"]["blas"]["name"]:
        pytest.skip("Accelerate's threads cannot be limited")
    with threadpool_limits(2, "blas"):
        before = blas_threads()
        first, second = single_threaded(), single_threaded()
        first.__enter__()
        second.__enter__()
        first.__exit__(None, None, None)  # out of order, as two threads leave
        assert 1 in blas_threads()
        second.__exit__(None, None, None)
        assert blas_threads() == before == [2] * len(before)
