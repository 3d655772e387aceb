"""Write the benchmark's report.html from its tables."""

import io
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.ticker import LogLocator

from metricfuse import __version__
from metricfuse.experiments.pages import plots
from metricfuse.io.atomic import write_text
from metricfuse.io.tables import read_table
from metricfuse.report.html import data_uri, render

Row = dict[str, str]

_NAMES = {
    "scipy": "CrDP in SciPy",
    "first": "The first command",
    "crdp": "CrDP",
    "snf": "SNF",
    "crdp_sparse": "CrDP, sparse",
    "wnn": "WNN",
    "ukbench": "UKBench",
    "many-views": "30 views",
    "mnist": "MNIST",
    "mnist_all": "MNIST",
}
_LABELS = {"seconds": "Seconds", "peak_mb": "Peak memory (MB)"}


def write_benchmark_report(files: Sequence[Path], seed: int, path: str | Path) -> None:
    tables = {file.stem: read_table(file) for file in files}
    rows = [row for table in tables.values() for row in table]
    setups = dict.fromkeys((row["machine"], row["threads"]) for row in rows)
    with matplotlib.rc_context(plots.STYLE):
        page = render(
            "benchmark.html",
            tables=tables,
            setups=list(setups),
            names=_NAMES,
            growth=_growth,
            tradeoff=partial(_tradeoff, tables.get("search", [])),
            seed=seed,
            version=__version__,
        )
    write_text(path, page)


def _growth(rows: list[Row], measure: str, title: str) -> dict[str, Any] | None:
    def line(row: Row) -> str:
        parts = (row[key] for key in ("method", "data") if key in row)
        return ", ".join(_NAMES.get(part, part) for part in parts)

    if not (curves := _curves(rows, line, "samples", measure)):
        return None
    figure = plots.lines(curves, "Samples", _LABELS[measure], log_x=True, log_y=True)
    figure.axes[0].xaxis.set_major_formatter("{x:,.0f}")
    low, high = figure.axes[0].get_ylim()
    if high < 100 * low:
        figure.axes[0].yaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    return _described(figure, title, "Both axes are logarithmic.")


def _tradeoff(rows: list[Row], view: str) -> dict[str, Any]:
    own = [row for row in rows if row["view"] == view]
    curves = _curves(own, lambda row: row["index"] or row["library"], "seconds", "recall")
    figure = plots.lines(curves, "Seconds", "Recall (%)")
    for line, (seconds, _) in zip(figure.axes[0].lines, curves.values(), strict=True):
        if len(seconds) == 1:
            line.set_markersize(8)
    figure.axes[0].set_xlim(left=0)
    caption = "Each line is one HNSW index, searched with growing efSearch."
    return _described(figure, f"Recall against time: {view}", caption)


def _curves(rows: list[Row], line: Callable[[Row], str], x: str, y: str) -> dict[str, plots.Curve]:
    curves: dict[str, tuple[list[float], list[float]]] = {}
    for row in rows:
        if row[y] and float(row[y]) > 0:
            xs, ys = curves.setdefault(line(row), ([], []))
            xs.append(float(row[x]))
            ys.append(float(row[y]))
    return dict(curves)


def _described(figure: Any, title: str, caption: str) -> dict[str, Any]:
    image = io.BytesIO()
    figure.savefig(image, format="png")
    uri, width = data_uri(image.getvalue(), "png"), round(100 * figure.get_figwidth())
    return {"title": title, "caption": caption, "uri": uri, "width": width, "file": title}
