"""The console of a run: a line a stage, a bar on a terminal, and last the results or the cause of failure.

Snakemake finds a logger plugin by its package's name, and imports it at every start. So this stands apart
from replaycm, and imports nothing of it. The log in .snakemake/log keeps Snakemake's full text.
"""

import re
import shutil
import sys
import time
from collections import Counter
from logging import WARNING, LogRecord
from pathlib import Path
from typing import Any

from snakemake_interface_logger_plugins.base import LogHandlerBase
from snakemake_interface_logger_plugins.common import LogEvent

REMINDER_SECONDS = 60
NEARLY_FULL_BYTES = 2**20
INTERRUPTED = "Interrupted. Finished work is kept: give the same command to go on."
# These say that a job failed, and not why.
_NO_CAUSE = re.compile(
    "CalledProcessError|At least one job did not complete|Exiting because a job execution failed|"
    "Will exit after finishing|Shutting down, this might"
)
_OUR_COMMAND = "-m replaycm.pipeline."
_TRIVIAL_RULE = re.compile(r"all|publish_(tables|report|report_part|detector|scores|study|study_part)")


class LogHandler(LogHandlerBase):
    writes_to_file = has_formatter = needs_rulegraph = False
    has_filter = True  # Snakemake's own would hide errors under --quiet

    def __post_init__(self) -> None:
        quiet = {str(choice).lower().rpartition(".")[2] for choice in self.common_settings.quiet or ()}
        self._shows_progress = not quiet & {"all", "progress"}
        self._totals: dict[str, int] = {}
        self._done = Counter[str]()
        self._rule_of: dict[int, str] = {}
        self._causes: dict[int, str] = {}  # by failed job
        self._is_running = self._interrupted = False
        self._bar: Any = None
        self._started = self._last_line = time.monotonic()

        usual_hook = sys.excepthook
        sys.excepthook = lambda kind, *rest: (
            print(INTERRUPTED, file=sys.stderr)
            if issubclass(kind, KeyboardInterrupt)
            else usual_hook(kind, *rest)
        )

    @property
    def writes_to_stream(self) -> bool:
        """False leaves the console to Snakemake's usual handler, for whoever asks for details."""
        asked = self.common_settings
        return not (asked.dryrun or asked.printshellcmds or asked.verbose or asked.debug_dag)

    def emit(self, record: LogRecord) -> None:
        fields, event = vars(record), getattr(record, "event", None)
        if event == LogEvent.WORKFLOW_STARTED:
            self._is_running = True
        elif event == LogEvent.JOB_ERROR:
            self._causes[fields["jobid"]] = self._cause(record)
        elif event == LogEvent.JOB_FINISHED:
            self._causes.pop(fields["job_id"], None)  # a retry has succeeded
        elif str(record.msg).startswith("Terminating processes on user request"):
            self._interrupted = True
        if not self.writes_to_stream:
            return
        if event == LogEvent.RUN_INFO and "stats" in fields:
            self._start(fields["stats"])
        elif event == LogEvent.JOB_INFO:
            self._rule_of[fields["jobid"]] = fields["rule_name"]
            if fields["rule_msg"] and self._shows_progress:
                self._print(fields["rule_msg"])
        elif event == LogEvent.JOB_FINISHED:
            self._advance(self._rule_of.get(fields["job_id"], ""))
        elif fields.get("is_result"):
            self._close_bar()
            print(record.msg, end="", flush=True)
        elif event != LogEvent.JOB_ERROR and self._is_worth_showing(record):
            self._print(self.format(record))

    def _is_worth_showing(self, record: LogRecord) -> bool:
        text = str(record.msg)
        if record.levelno >= WARNING:
            return not _NO_CAUSE.search(text) and not self._interrupted
        if not self._is_running:  # as for --report or --unlock
            return self._shows_progress and not text.startswith(("Config file", "Assuming unrestricted"))
        is_from_a_snakefile = not record.pathname.endswith(".py")
        return self._shows_progress and (is_from_a_snakefile or text.startswith("Nothing to be done"))

    def _start(self, counts: dict[str, int]) -> None:
        self._totals = {rule: count for rule, count in counts.items() if rule != "total"}
        if self._shows_progress and sys.stderr.isatty():
            from tqdm import tqdm

            layout = "{percentage:3.0f}% |{bar}| {n}/{total} jobs, {elapsed}"
            self._bar = tqdm(total=counts["total"], bar_format=layout, leave=False, dynamic_ncols=True)

    def _advance(self, rule: str) -> None:
        self._done[rule] += 1
        done, total, now = self._done[rule], self._totals.get(rule, 0), time.monotonic()
        if self._bar is not None:
            self._bar.update()
        is_due = done >= total or (self._bar is None and now - self._last_line > REMINDER_SECONDS)
        if is_due and self._shows_progress and not _TRIVIAL_RULE.fullmatch(rule):
            width, (minutes, seconds) = (
                max(map(len, self._totals), default=0),
                divmod(int(now - self._started), 60),
            )
            self._print(f"{minutes:3}:{seconds:02}  {rule:{width}} {done:4} of {total} done")
            self._last_line = now

    def _cause(self, record: LogRecord) -> str:
        fields = vars(record)
        if _OUR_COMMAND not in (fields.get("shellcmd") or ""):
            return self.format(record)
        rule, logs = fields["rule_name"], fields["log"]  # after ours come any of the scheduler's
        return f"A job of the rule {rule} failed ({', '.join(logs)}).\n{_explanation(rule, Path(logs[0]))}"

    def _print(self, text: str) -> None:
        if self._bar is None:
            print(text, file=sys.stderr, flush=True)
        else:
            self._bar.write(text, file=sys.stderr)

    def _close_bar(self) -> None:
        if self._bar is not None:
            self._bar.close()
            self._bar = None

    def close(self) -> None:
        self._close_bar()
        # Of jobs that failed alike, such as each shard of one feature, one is enough.
        distinct = {cause.partition("\n")[2][:80]: cause for cause in reversed(self._causes.values())}
        for cause in [INTERRUPTED] if self._interrupted else distinct.values():
            self._print(f"\n{cause}")
        self._causes, self._interrupted = {}, False
        super().close()


def _explanation(rule: str, log: Path) -> str:
    """The job's own words or, if it had no chance to write any, the likely cause."""
    text = log.read_text(errors="replace").strip() if log.is_file() else ""
    if re.search("^(Error: |Traceback)", text, re.MULTILINE):
        return text
    if shutil.disk_usage(next(folder for folder in log.parents if folder.exists())).free < NEARLY_FULL_BYTES:
        return "Error: the disk is full. Free some space (replaycm prune) and run again."
    return (
        f"{text}\nError: the job was killed, most often for lack of memory. Run again with fewer cores or, "
        f"on a cluster, with --set-resources {rule}:mem_mb=N."
    ).strip()
