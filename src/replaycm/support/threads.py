"""float32 matrix products change bits with the number of BLAS threads, so repeatable code uses one."""

from contextlib import AbstractContextManager
from functools import cache

from threadpoolctl import ThreadpoolController

_controller = cache(ThreadpoolController)  # finding the libraries takes milliseconds


def single_threaded() -> AbstractContextManager:
    return _controller().limit(limits=1, user_api="blas")
