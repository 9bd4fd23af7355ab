"""The two places where the workflow reaches into Snakemake's scheduler."""

import logging
from collections.abc import Callable
from typing import Any

from snakemake_interface_logger_plugins.common import LogEvent

DEFAULT_RATE = (100, 1)  # jobs, and seconds


def once_jobs_are_known(logger: logging.Logger, work: Callable[[], Any]) -> None:
    """Call `work` whenever Snakemake has counted the jobs that it will run.

    Its own hook, onstart, is skipped in a dry run and in a module, and a user's replaces it.
    """

    class Hook(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            if getattr(record, "event", None) == LogEvent.RUN_INFO and hasattr(record, "stats"):
                work()

    logger.addHandler(Hook())


def lift_default_rate_limit(workflow: Any) -> None:
    """For local jobs, which never come near it. No flag turns it off.

    For its sake, each finished job starts a timer that renews itself, and looks at every waiting job's inputs
    each second. After a hundred jobs, that takes a third of a core.
    """
    limiter = getattr(workflow.scheduler, "job_rate_limiter", None)
    if limiter and workflow.local_exec and (limiter.max_jobs, limiter.timespan) == DEFAULT_RATE:
        workflow.scheduler.job_rate_limiter = None
