"""An experiment of the config: its runs and figures, and where their files go."""

from dataclasses import dataclass, field
from itertools import product
from typing import Any

from metricfuse.errors import InputError, naming
from metricfuse.experiments import catalog
from metricfuse.experiments.datasets import Dataset, require_known

# The folder of a run that has no variant.
_STANDARD = "standard"


@dataclass(frozen=True)
class Run:
    """One method, with one set of settings, on one combination of views."""

    experiment: str
    dataset: Dataset = field(repr=False)
    method: str
    views: tuple[str, ...]
    variant: str
    settings: dict[str, Any]
    rounds: int

    @property
    def folder(self) -> str:
        place = f"{self.method}/{'+'.join(self.views)}/{self.variant or _STANDARD}"
        return f"results/{self.experiment}/runs/{place}"

    @property
    def title(self) -> str:
        variant = f", {self.variant}" if self.variant else ""
        return f"{catalog.METHOD_TITLES[self.method]}{variant}: {' + '.join(self.views)}"

    @property
    def function(self) -> str:
        return (catalog.FUSIONS | catalog.PROJECTIONS)[self.method]

    @property
    def view_files(self) -> list[str]:
        return [self.dataset.view_file(view) for view in self.views]

    @property
    def ranking_file(self) -> str:
        """The matrix whose rows rank the samples."""
        if self.method == "single":
            return self.view_files[0]
        name = "distances" if self.method in catalog.PROJECTIONS else "affinity"
        return f"{self.folder}/{name}.npz"

    def score_file(self, measure: str) -> str:
        name = "retrieval" if measure in catalog.RETRIEVAL_MEASURES else "clustering"
        return f"{self.folder}/{name}.json"


@dataclass(frozen=True)
class Figure:
    kind: str
    runs: list[Run]

    @property
    def files(self) -> list[str]:
        if self.kind == "gallery":
            return [f"{run.folder}/neighbors.tsv" for run in self.runs]
        if self.kind == "convergence":
            return [run.ranking_file for run in self.runs]
        return [run.score_file("direct") for run in self.runs]


@dataclass(frozen=True)
class Experiment:
    name: str
    title: str
    description: str
    dataset: Dataset
    measures: list[str]
    runs: list[Run]
    figures: list[Figure]

    @property
    def score_files(self) -> list[str]:
        return list(dict.fromkeys(r.score_file(m) for r in self.runs for m in self.measures))

    @property
    def figure_files(self) -> list[str]:
        return list(dict.fromkeys(file for figure in self.figures for file in figure.files))

    def runs_by_folder(self) -> dict[str, Run]:
        runs: dict[str, Run] = {}
        for run in self.runs + [run for figure in self.figures for run in figure.runs]:
            if runs.setdefault(run.folder, run) != run:
                raise InputError(f"{run.title!r} appears with two different sets of settings")
        return runs


def planned_experiment(
    name: str, entry: dict[str, Any], datasets: dict[str, Dataset], methods: dict[str, Any]
) -> Experiment:
    require_known("dataset", entry["dataset"], datasets)
    dataset = datasets[entry["dataset"]]

    def expanded(groups: list[dict[str, Any]]) -> list[Run]:
        runs = [
            Run(
                name,
                dataset,
                method,
                tuple(views.split("+")),
                group.get("variant", ""),
                methods.get(method, {}) | group.get("settings", {}),
                entry.get("rounds", 10),
            )
            for group in groups
            for views, method in product(group["views"], group["methods"])
        ]
        for run in runs:
            with naming(run.title):
                _check_run(run, runs)
        return runs

    figures = [Figure(f["kind"], expanded(f["runs"])) for f in entry.get("figures", ())]
    for figure in figures:
        _check_figure(figure, dataset)
    title, description = entry.get("title", name), entry.get("description", "")
    runs = expanded(entry["runs"])
    return Experiment(name, title, description, dataset, entry["measures"], runs, figures)


def _check_run(run: Run, siblings: list[Run]) -> None:
    for view in run.views:
        require_known("view", view, run.dataset.views)
    if len(run.views) > 1 and (run.method == "single" or run.method in catalog.PROJECTIONS):
        raise InputError(f"the method {run.method!r} takes one view")
    if sum(other.folder == run.folder for other in siblings) > 1:
        raise InputError("it is listed twice; give one of them a `variant`")


def _check_figure(figure: Figure, dataset: Dataset) -> None:
    if figure.kind == "gallery" and not dataset.reader.may_show_images:
        raise InputError(f"the terms of {dataset.reader.credit} forbid showing its images")
    if figure.kind == "convergence" and any(run.method != "crdp" for run in figure.runs):
        raise InputError("only the method 'crdp' has a convergence figure")
