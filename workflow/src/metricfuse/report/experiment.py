"""Write an experiment's report.html, its figures and its provenance."""

import json
import platform
from collections import Counter
from importlib.metadata import version
from pathlib import Path
from typing import Any

import matplotlib

from metricfuse import __version__
from metricfuse.experiments.catalog import MEASURE_TITLES
from metricfuse.experiments.runs import Experiment
from metricfuse.io.atomic import replacing, write_text
from metricfuse.report.figures import experiment_plots
from metricfuse.report.gallery import Pictures, gallery
from metricfuse.report.html import data_uri, render
from metricfuse.report.plots import STYLE
from metricfuse.report.score_table import scored_runs

# The version of scores.tsv and of the layout of an experiment's folder.
FORMAT_VERSION = 1

_PACKAGES = ("numpy", "scipy", "scikit-learn", "scikit-image", "numba")


def write_report(experiment: Experiment, seed: int, folder: Path) -> None:
    """Fill `folder`, which already holds scores.tsv."""
    scored = scored_runs(folder / "scores.tsv")
    plots, seen = [], Counter[str]()
    with matplotlib.rc_context(STYLE):
        for plot in experiment_plots(experiment, scored):
            seen[plot.name] += 1
            suffix = f"_{seen[plot.name]}" if seen[plot.name] > 1 else ""
            with replacing(folder / "figures" / f"{plot.name}{suffix}.png") as path:
                plot.figure.savefig(path)
                plots.append((plot, data_uri(path.read_bytes(), "png")))

    dataset = experiment.dataset
    pictures = Pictures(dataset.samples_file, dataset.labels_file)
    provenance = _provenance(experiment, seed)
    page = render(
        "experiment.html",
        experiment=experiment,
        n_samples=len(pictures.labels),
        n_classes=len(set(pictures.labels.values())),
        scored=scored,
        measure_titles=MEASURE_TITLES,
        with_published=[
            m for m in experiment.measures if any(r.cells[m].published for r in scored)
        ],
        plots=plots,
        galleries=[gallery(f.runs, pictures) for f in experiment.figures if f.kind == "gallery"],
        provenance=provenance,
    )
    write_text(folder / "provenance.json", json.dumps(provenance, indent=2) + "\n")
    write_text(folder / "report.html", page)


def _provenance(experiment: Experiment, seed: int) -> dict[str, Any]:
    dataset = experiment.dataset
    return {
        "format_version": FORMAT_VERSION,
        "seed": seed,
        "rounds": experiment.runs[0].rounds,
        "views": {
            view: dataset.view_settings(view) for run in experiment.runs for view in run.views
        },
        "methods": {f"{run.method} {run.variant}".strip(): run.settings for run in experiment.runs},
        "versions": {
            "metricfuse": __version__,
            "python": platform.python_version(),
            **{package: version(package) for package in _PACKAGES},
        },
    }
