"""Everything that the workflow's rules look up, worked out from the config."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from metricfuse._core.errors import InputError, naming
from metricfuse.experiments.datasets import (
    Dataset,
    Features,
    ViewEntry,
    planned_dataset,
    require_known,
)
from metricfuse.experiments.experiment import Experiment, Group, planned_experiment, planned_group
from metricfuse.experiments.projection_jobs import projection_jobs
from metricfuse.experiments.runs import Run


class Plan:
    """The data sets, experiments and runs of a config that has passed its schema."""

    def __init__(self, config: Mapping[str, Any]) -> None:
        self.sources: dict[str, list[dict[str, Any]]] = config["sources"]
        self.mirror = Path(config["mirror"]).expanduser() if config.get("mirror") else None
        self.datasets: dict[str, Dataset] = {
            name: planned_dataset(name, entry) for name, entry in config["datasets"].items()
        }
        self.scattered_features: dict[str, list[str]] = {}
        for dataset in self.datasets.values():
            self.scattered_features |= dataset.scattered_features()
        self.experiments: dict[str, Experiment] = {}
        self._runs: dict[str, Run] = {}
        for name, entry in config["experiments"].items():
            with naming(f"config.experiments.{name}"):
                experiment = planned_experiment(
                    name, entry, self.datasets, config["methods"], config["seed"]
                )
                self._runs |= experiment.runs_by_folder()
            self.experiments[name] = experiment
        self.projection_jobs = projection_jobs(self._runs.values())
        self.groups: dict[str, Group] = {}
        for name, entry in config["groups"].items():
            with naming(f"config.groups.{name}"):
                group = planned_group(name, entry, self.experiments)
            within_reach = [e for e in group.experiments if self.is_within_reach(e.dataset)]
            self.groups[name] = replace(group, experiments=within_reach or group.experiments)
        targets = [*self.experiments, *self.groups, *config["fusions"]]
        if repeated := [name for name in targets if targets.count(name) > 1]:
            raise InputError(f"config: two targets have the name {repeated[0]!r}")

    def methods(self, where: Callable[[Run], bool]) -> set[str]:
        """The folders of the methods whose runs pass a test."""
        return {run.method_folder for run in self._runs.values() if where(run)}

    def dataset(self, wildcards: Any) -> Dataset:
        """The data set of a job, whether its wildcards name that or an experiment."""
        if name := wildcards.get("dataset"):
            require_known("dataset", name, self.datasets)
            return self.datasets[name]
        return self.experiment(wildcards).dataset

    def features(self, wildcards: Any) -> Features:
        features = self.dataset(wildcards).features
        require_known("features", wildcards.features, features)
        return features[wildcards.features]

    def view(self, wildcards: Any) -> ViewEntry:
        views = self.dataset(wildcards).views
        require_known("view", wildcards.view, views)
        return views[wildcards.view]

    def experiment(self, wildcards: Any) -> Experiment:
        require_known("experiment", wildcards.experiment, self.experiments)
        return self.experiments[wildcards.experiment]

    def run(self, wildcards: Any) -> Run:
        folder = "results/{experiment}/runs/{method}/{views}/{variant}".format(**wildcards)
        if folder not in self._runs:
            raise InputError(f"the config has no run for {folder}")
        return self._runs[folder]

    def source_files(self, wildcards: Any) -> list[str]:
        return [self.source_file(name) for name in self.dataset(wildcards).reader.sources]

    def source_file(self, name: str) -> str:
        """A source may list several files: take the first that the mirror holds, or the first."""
        files = self.sources[name]
        mirrored = [f for f in files if self.mirror and (self.mirror / f["file"]).is_file()]
        return f"results/sources/{(mirrored or files)[0]['file']}"

    def is_within_reach(self, dataset: Dataset) -> bool:
        return self.has_sources(dataset.reader.sources)

    def has_sources(self, names: tuple[str, ...]) -> bool:
        """A source with no URL can only come from a mirror, or be put in place by hand."""
        folders = [Path("resources/downloads"), *filter(None, [self.mirror])]
        return all(
            any(
                "url" in entry or any((folder / entry["file"]).is_file() for folder in folders)
                for entry in self.sources[name]
            )
            for name in names
        )

    def source(self, wildcards: Any) -> dict[str, Any]:
        files = {entry["file"]: entry for entries in self.sources.values() for entry in entries}
        require_known("source file", wildcards.file, files)
        return files[wildcards.file]
