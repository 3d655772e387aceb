"""A scores.tsv regrouped for display: one run a row, one measure a column."""

from dataclasses import dataclass, field
from pathlib import Path

from metricfuse.experiments.catalog import METHOD_TITLES
from metricfuse.io.tables import read_table


@dataclass(frozen=True)
class Cell:
    value: str
    published: str

    @property
    def difference(self) -> str:
        return f"{float(self.value) - float(self.published):+.2f}" if self.published else ""


@dataclass(frozen=True)
class ScoredRun:
    method: str
    views: str
    variant: str
    cells: dict[str, Cell] = field(default_factory=dict, compare=False)

    @property
    def title(self) -> str:
        return f"{self.method}{', ' if self.variant else ''}{self.variant}: {self.views}"


def scored_runs(scores_file: Path) -> list[ScoredRun]:
    runs: dict[ScoredRun, ScoredRun] = {}
    for row in read_table(scores_file):
        views = row["views"].replace("+", " + ")
        run = ScoredRun(METHOD_TITLES[row["method"]], views, row["variant"])
        runs.setdefault(run, run).cells[row["measure"]] = Cell(row["value"], row["published"])
    return list(runs)
