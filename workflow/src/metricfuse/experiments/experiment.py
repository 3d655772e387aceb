"""An experiment of the config, and a group of them."""

from dataclasses import dataclass
from typing import Any

from metricfuse._core.errors import InputError
from metricfuse.experiments.catalog import UNAIDED_MEASURES
from metricfuse.experiments.datasets import Dataset, require_known
from metricfuse.experiments.figures import Figure, planned_figure
from metricfuse.experiments.runs import Run, planned_runs, require_measure


@dataclass(frozen=True)
class Experiment:
    name: str
    title: str
    description: str
    dataset: Dataset
    measures: list[str]
    runs: list[Run]
    figures: list[Figure]
    clustering: str  # "fuse" for that of the command, or "papers" for their protocol

    @property
    def score_files(self) -> list[str]:
        return list(dict.fromkeys(r.score_file(m) for r in self.runs for m in self.measures))

    @property
    def figure_files(self) -> list[str]:
        return list(dict.fromkeys(file for figure in self.figures for file in figure.files))

    @property
    def unaided_measures(self) -> list[str]:
        return [measure for measure in self.measures if measure in UNAIDED_MEASURES]

    @property
    def timed(self) -> Figure:
        if not (figures := self.figures_of("time")):
            raise InputError(f"the experiment {self.name!r} has no figure of kind 'time'")
        return figures[0]

    def figures_of(self, kind: str) -> list[Figure]:
        return [figure for figure in self.figures if figure.kind == kind]

    def runs_by_folder(self) -> dict[str, Run]:
        runs: dict[str, Run] = {}
        for run in self.runs + [run for figure in self.figures for run in figure.jobs]:
            if runs.setdefault(run.folder, run) != run:
                raise InputError(f"{run.title!r} appears with two different sets of settings")
        return runs


@dataclass(frozen=True)
class Group:
    name: str
    title: str
    description: str
    experiments: list[Experiment]

    def files(self, name: str) -> list[str]:
        return [f"results/{experiment.name}/{name}" for experiment in self.experiments]


def planned_experiment(
    name: str, entry: dict[str, Any], datasets: dict[str, Dataset], methods: dict[str, Any]
) -> Experiment:
    require_known("dataset", entry["dataset"], datasets)
    dataset, measures, rounds = (
        datasets[entry["dataset"]],
        entry["measures"],
        entry.get("rounds", 10),
    )
    runs = planned_runs(entry["runs"], name, dataset, methods, rounds)
    for run in runs:
        for measure in measures:
            require_measure(run, measure)
    figures = []
    for figure in entry.get("figures", ()):
        shown = planned_runs(figure.get("runs", []), name, dataset, methods, rounds)
        figures.append(planned_figure(figure, shown, dataset, measures[0]))
    if sum(figure.kind == "time" for figure in figures) > 1:
        raise InputError("an experiment can have one figure of kind 'time'")
    title, description = entry.get("title", name), entry.get("description", "")
    clustering = entry.get("clustering", "fuse" if dataset.files else "papers")
    experiment = Experiment(name, title, description, dataset, measures, runs, figures, clustering)
    if experiment.unaided_measures and clustering != "fuse":
        raise InputError(f"the measure {experiment.unaided_measures[0]!r} needs `clustering: fuse`")
    return experiment


def planned_group(name: str, entry: dict[str, Any], experiments: dict[str, Experiment]) -> Group:
    for member in entry["experiments"]:
        require_known("experiment", member, experiments)
    members = [experiments[member] for member in entry["experiments"]]
    return Group(name, entry.get("title", name), entry.get("description", ""), members)
