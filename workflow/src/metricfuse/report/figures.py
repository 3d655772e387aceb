"""Choose an experiment's plots, gather their data, and caption them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import matplotlib.figure

from metricfuse.experiments.catalog import CLUSTERING_MEASURES
from metricfuse.experiments.runs import Experiment, Figure
from metricfuse.experiments.scores import read_scores
from metricfuse.io import store
from metricfuse.report import plots
from metricfuse.report.score_table import ScoredRun


@dataclass(frozen=True)
class Plot:
    name: str
    title: str
    caption: str
    figure: matplotlib.figure.Figure


def experiment_plots(experiment: Experiment, scored: Sequence[ScoredRun]) -> Iterator[Plot]:
    bars = plots.score_bars(scored, experiment.measures)
    yield Plot("scores", "Scores", "The table above as bars; longer is better.", bars)
    if CLUSTERING_MEASURES.keys() & set(experiment.measures):
        accuracies = {r.title: read_scores(r, "acc_avg")["accuracies"] for r in experiment.runs}
        caption = "Each dot is one round, the best of 10 k-means runs. The line is their mean."
        yield Plot("rounds", "Spread over rounds", caption, plots.round_accuracies(accuracies))
    for figure in experiment.figures:
        if figure.kind in _DRAW:
            yield _DRAW[figure.kind](figure)


def _precision_recall(figure: Figure) -> Plot:
    stored = {run.title: read_scores(run, "direct") for run in figure.runs}
    curves = {title: (scores["recall"], scores["precision"]) for title, scores in stored.items()}
    return Plot(
        figure.kind,
        "Precision against recall",
        "The share of right results by the time that a given share of the query's class is found, "
        "averaged over all queries.",
        plots.lines(curves, "Recall (%)", "Precision (%)"),
    )


def _scope(figure: Figure) -> Plot:
    values = {run.title: read_scores(run, "direct")["accuracy_at_scope"] for run in figure.runs}
    return Plot(
        figure.kind,
        "Accuracy against scope",
        "The share of the query's class among its first results, the query itself included.",
        plots.lines(_counted(values), "Scope (results looked at)", "Accuracy (%)"),
    )


def _convergence(figure: Figure) -> Plot:
    values = {
        run.title: store.load(run.ranking_file, "convergence")["convergence"] for run in figure.runs
    }
    return Plot(
        figure.kind,
        "Convergence",
        "Equation 7 of the CrDP paper: the mean absolute difference between the symmetric parts of "
        "the views' status matrices. With eta above zero, every step adds weight to the matrices, "
        "so the difference does not fall to zero and may keep growing.",
        plots.lines(_counted(values), "Step", "Difference between views"),
    )


def _counted(values: dict[str, Sequence[float]]) -> dict[str, plots.Curve]:
    return {title: (range(1, len(y) + 1), y) for title, y in values.items()}


_DRAW = {"precision_recall": _precision_recall, "scope": _scope, "convergence": _convergence}
