"""An experiment's scores.tsv: our figures, with the published ones beside them."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from metricfuse.experiments.experiment import Experiment
from metricfuse.experiments.runs import Run
from metricfuse.io.tables import read_table

COLUMNS = ("dataset", "views", "method", "variant", "measure", "value", "published")
SUBSET = "subset"


def read_scores(run: Run, measure: str) -> dict[str, Any]:
    """What evaluation stored for a run, in the file that holds `measure`."""
    return json.loads(Path(run.score_file(measure)).read_text(encoding="utf-8"))


def score_rows(experiment: Experiment, published_file: Path) -> list[list[str]]:
    """A variant has no published figure. A run on part of a data set is marked as a `subset`."""
    published = {
        (row["dataset"], _unordered(row["views"].split("+")), row["method"], row["measure"]): row
        for row in read_table(published_file)
    }
    dataset = experiment.dataset
    rows = []
    for run in experiment.runs:
        for measure in experiment.measures:
            stored = read_scores(run, measure)
            is_partial = stored["n_samples"] < dataset.reader.n_samples or bool(
                dataset.files and dataset.subset
            )
            variant = "_".join(filter(None, [SUBSET if is_partial else "", run.variant]))
            match = published.get((dataset.name, _unordered(run.views), run.method, measure))
            figure = match["value"] if match and not run.variant else ""
            value = f"{stored['scores'][measure]:.{3 if measure == 'ns' else 2}f}"
            views = "+".join(run.views)
            rows.append([dataset.name, views, run.method, variant, measure, value, figure])
    return rows


def _unordered(views: Sequence[str]) -> tuple[str, ...]:
    return tuple(sorted(views))
