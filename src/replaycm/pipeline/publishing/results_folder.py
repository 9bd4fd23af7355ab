"""results/NAME as planning sees it: which names are ours, and whether they are up to date."""

import json
import os
import re
import time
from collections.abc import Iterable, Sequence
from importlib.metadata import version
from pathlib import Path

from replaycm.fusion.systems import COMBINED_KINDS, SINGLE_KINDS, is_system_of
from replaycm.pipeline.keys.code_identity import code_identity, key_of
from replaycm.pipeline.keys.jobs import Jobs
from replaycm.pipeline.paths import RESULTS, lock, planned_input
from replaycm.pipeline.planning.experiment import Experiment
from replaycm.pipeline.planning.study import Study
from replaycm.pipeline.publishing.contents import Contents, record_code
from replaycm.pipeline.publishing.job import LOCK, LONG_AGO, refuse_others_files
from replaycm.pipeline.publishing.manifest import MANIFEST, PLANNED, Manifest
from replaycm.results.study.runs import RunKey
from replaycm.support.atomic import write_atomically, write_if_different
from replaycm.support.errors import InputError
from replaycm.support.serialising import to_json

# Patterns of the names that the workflow gives. Any other name in results/NAME is free for users' rules.
SYSTEM = f"(?:{'|'.join((*SINGLE_KINDS, *COMBINED_KINDS))})-[^/]+"
_PAPER_TABLES = "table2_baselines|table3_dlfs|table4_optimal_features|table5_errors_by_feature|comparisons"
_REPORT_TABLES = (
    "table1_corpus|contenders|detector|seen_and_unseen|shortcuts|beyond_the_corpus|beyond_by_stream"
    r"|size_and_cost|hardest_trials|condition\d+_\w*"
)
_FIGURES = "det|scores|dlfs_choices|gmm_size|cohort_size|spectrograms|mean_spectra"
REPORT_PART = (
    rf"figures/(?:{_FIGURES})\.pdf|tables/(?:{_REPORT_TABLES})\.(?:csv|tex)|tables/(?:{_PAPER_TABLES})\.tex"
)
STUDY_PART = r"figures/vary\d+_\w*\.pdf|tables/study_(?:settings|choices|systems|test_sets)\.(?:csv|tex)"
_STUDY_NAMES = rf"runs\.csv|summary\.csv|settings\.yaml|report\.html|{STUDY_PART}"
_FIXED_NAMES = (
    rf"eer\.csv|inputs\.csv|settings\.yaml|report\.html|detector\.h5|tables/(?:{_PAPER_TABLES})\.csv"
)


class ResultsFolder:
    """`bundles` are the cached files that the default results come from. An experiment has one of `runs`."""

    def __init__(
        self,
        experiment: Experiment | Study,
        jobs: Jobs,
        bundles: Sequence[str],
        runs: Sequence[tuple[RunKey, Contents]],
    ) -> None:
        self.experiment, self.bundles, self.path = experiment, bundles, RESULTS / experiment.name
        self._published = Manifest.read(self.path / MANIFEST)
        recipes = jobs.behind(bundles)
        libraries = {
            name: version
            for recipe in recipes.values()
            if recipe
            for name, version in recipe.code.libraries.items()
        }
        settings, on_request = (
            experiment.resolved(),
            code_identity(["replaycm.pipeline.stages.system_scores"]),
        )
        listed = json.loads(to_json([{"key": key, "contents": contents} for key, contents in runs]))
        key = key_of(to_json([experiment.source, settings, bundles, on_request.digest, listed]))
        self.planned = Manifest(
            key,
            experiment.source,
            dict(sorted(libraries.items())),
            tools={"snakemake": version("snakemake")},
            cache=sorted([key, *recipes]),
            record_code=record_code(),
            runs=listed,
            settings=settings,
        )

    def refuse_to_lose_files(self) -> None:
        """Before any job, since Snakemake deletes a job's outputs first, and publishing comes last."""
        earlier = self._published.corpus
        if not self.experiment.is_named and earlier not in ("", self.experiment.source):
            raise InputError(
                f"{self.path} holds the results of another corpus, {earlier}. Set experiment to a new name "
                f"(--config experiment=NAME), or to {self.path.name} to replace them."
            )
        ours = {(self.path / name).resolve() for name in self._published.names}
        for stream, file in self.experiment.score_files:
            if file in ours:
                raise InputError(
                    f"features.{stream}: {file} is an earlier result in {self.path}, which this run "
                    "replaces. Copy it elsewhere, or set another experiment."
                )
        refuse_others_files(self.path, filter(self._is_our_name, self._names_in_use()), self._published)

    def _names_in_use(self) -> Iterable[str]:
        paths = (
            path
            for pattern in ("*", "figures/*", "tables/*", "scores/*/*")
            for path in self.path.glob(pattern)
        )
        return sorted(path.relative_to(self.path).as_posix() for path in paths)

    def _is_our_name(self, name: str) -> bool:
        if isinstance(self.experiment, Study):
            return bool(re.fullmatch(_STUDY_NAMES, name))
        if match := re.fullmatch(r"scores/(.+)/(.+)\.txt", name):
            return is_system_of(match[1], self.experiment.streams) and match[2] in self.experiment.scored_sets
        return bool(re.fullmatch(f"{_FIXED_NAMES}|{REPORT_PART}", name))

    def take_over(self) -> None:
        """From now on, prune spares this run's work, and no job of an earlier run can publish here."""
        descriptor = lock(LOCK)
        try:
            write_if_different(self.path / PLANNED, self.planned.to_bytes())
        finally:
            os.close(descriptor)

    def request_path(self, bundles: Sequence[str]) -> Path:
        return planned_input(Path("requests", self.planned.key), key_of(to_json(bundles)))

    def write_request(self, bundles: Sequence[str]) -> None:
        """An input of the job that publishes these bundles: newer than its outputs if they are outdated.

        A published file has no key in its path, and going back to earlier settings makes its inputs older. So
        without this file, Snakemake would keep stale results whenever its own records are gone.
        """
        path, published = self.request_path(bundles), self._published
        is_current = published.key == self.planned.key and all(
            bundle in published.files and all((self.path / name).exists() for name in published.files[bundle])
            for bundle in bundles
        )
        # The time makes each request differ: Snakemake ignores a newer input that has the same content.
        now = time.time()
        if not is_current or not path.exists():
            write_atomically(
                path, json.dumps({"folder": str(self.path), "key": self.planned.key, "time": now}).encode()
            )
        ages = (file.stat().st_mtime for name in published.names if (file := self.path / name).exists())
        os.utime(path, LONG_AGO if is_current else (now, max([now, *ages]) + 1))

    def summary(self) -> str:
        """What a finished run prints."""
        manifest = Manifest.read(self.path / MANIFEST)
        if manifest.key != self.planned.key:  # as after --until
            return f"{self.path} was not updated."
        table, *notes = (manifest.summary.get(bundle, "") for bundle in self.bundles)
        title = table and f"{type(self.experiment).__name__} {self.path.name}, on {table}"
        return "\n".join(filter(None, [title, *notes, f"Results are in {self.path}"]))
