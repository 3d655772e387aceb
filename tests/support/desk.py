from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

from metricfuse.cli import main
from metricfuse.io.tables import read_table
from metricfuse.report import fusion


@dataclass
class Result:
    """A finished command, read back as a user would read it."""

    folder: Path
    out: str
    err: str

    @property
    def clusters(self):
        return {row["id"]: row["cluster"] for row in read_table(self.folder / "clusters.tsv")}

    @property
    def neighbors(self):
        lists = {}
        for row in read_table(self.folder / "neighbors.tsv"):
            lists.setdefault(row["id"], []).append(row["neighbor"])
        return lists

    @property
    def scores(self):
        return np.array([float(row["score"]) for row in read_table(self.folder / "neighbors.tsv")])

    @property
    def views(self):
        return {row["view"]: row for row in read_table(self.folder / "views.tsv")}

    @property
    def report(self):
        return (self.folder / "report.html").read_text(encoding="utf-8")

    def tables(self):
        return [(self.folder / name).read_bytes() for name in ("neighbors.tsv", "clusters.tsv")]

    def ari(self, classes):
        clusters = self.clusters
        return adjusted_rand_score(classes.tolist(), [clusters[i] for i in classes.index])

    def precision(self, classes, samples=None, depth=10):
        lists, known = self.neighbors, classes.to_dict()
        samples = lists if samples is None else samples
        return np.mean([known[other] == known[i] for i in samples for other in lists[i][:depth]])


class Desk:
    """An empty working folder, and the command line."""

    def __init__(self, capsys, monkeypatch):
        self.capsys, self.monkeypatch = capsys, monkeypatch

    def groups(self, sizes=(30, 30, 30), widths=(8, 6), spread=1.0, apart=3.0, seed=0):
        """Tables of features in which each group lies along an axis of its own, and the groups."""
        random = np.random.default_rng(seed)
        classes = np.repeat(np.arange(len(sizes)), sizes)
        ids = pd.Index([f"s{number}" for number in range(len(classes))], name="id")
        tables = [
            pd.DataFrame(
                apart * (np.arange(width) % len(sizes) == classes[:, None])
                + spread * random.normal(size=(len(classes), width)),
                ids,
                [f"{'abcdefgh'[view]}_feature_{column}" for column in range(width)],
            )
            for view, width in enumerate(widths)
        ]
        return tables, pd.Series(classes, ids, name="label")

    def write(self, tables, names="abcdefgh"):
        files = [f"{name}.csv" for name in names[: len(tables)]]
        for table, file in zip(tables, files, strict=True):
            table.to_csv(file)
        return files

    @contextmanager
    def no_report(self):
        """Drawing the report takes most of a small run's time, so it is left to its own tests."""
        with self.monkeypatch.context() as patch:
            patch.setattr(fusion, "write_report", _blank_report)
            yield

    def run(self, *arguments, out="out", report=False):
        with nullcontext() if report else self.no_report():
            main([*map(str, arguments), "--out", out])
        return Result(Path(out), *self.capsys.readouterr())

    def fuse(self, tables, *options, **settings):
        return self.run("fuse", *self.write(tables), *options, **settings)

    def refused(self, *arguments, out="out"):
        """The one error message of a command that must fail."""
        with pytest.raises(SystemExit) as stop:
            self.run(*arguments, out=out)
        assert stop.value.code not in (0, None)
        lines = self.capsys.readouterr().err.splitlines()
        (message,) = (line for line in lines if "error:" in line.lower())
        return message


def _blank_report(path, *_):
    path.write_text('<meta name="generator" content="metricfuse">')


@pytest.fixture
def desk(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Desk(capsys, monkeypatch)
