"""All that follows a fusion and may see its labels: the scores, the summary and the report."""

import json
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from metricfuse.evaluation.label_scores import KnownClasses, Score
from metricfuse.io.atomic import write_text
from metricfuse.io.model import Model
from metricfuse.model.config import HEADER, config_text
from metricfuse.model.diagnostics import Diagnostics
from metricfuse.model.scores import label_scores
from metricfuse.model.tables import write_results
from metricfuse.report.summary import summary_text

SUMMARY_VERSION = 1


@dataclass(frozen=True, eq=False)
class Finished:
    model: Model
    diagnostics: Diagnostics
    labels: KnownClasses | None = None
    labels_file: str | None = None  # as `config.located` gives it

    @property
    def entry(self) -> dict[str, Any]:
        return self.diagnostics.entry | ({"labels": self.labels_file} if self.labels_file else {})

    @property
    def files(self) -> list[str]:
        """The inputs, which no result may replace."""
        return [view["file"] for view in self.entry["views"]] + [self.labels_file or ""]

    @cached_property
    def scores(self) -> list[Score]:
        return (
            label_scores(self.model, self.diagnostics, self.labels.classes) if self.labels else []
        )

    def summary(self) -> dict[str, Any]:
        diagnostics = self.diagnostics
        facts = model_summary(self.model)
        if self.model.is_clustered:
            facts |= {
                "suggested_clusters": diagnostics.suggested,
                "evidence": {str(count): value for count, value in diagnostics.evidence},
                "stability": diagnostics.stability,
            }
        return facts | {
            "scores": [asdict(score) for score in self.scores],
            "notes": [*diagnostics.notes, *(self.labels.notes if self.labels else ())],
            "warnings": diagnostics.warnings,
        }

    def text(self, report: Path) -> str:
        return summary_text(self.model, self.diagnostics, self.scores, report)

    def write_all(self, stage: Path, folder: Path) -> None:
        """Write in `stage` the files that will move to `folder`."""
        write_results(stage, self.model, self.diagnostics)
        write_text(stage / "config.yaml", HEADER + config_text(self.entry, folder))
        self.write_report(stage, folder)

    def write_report(self, stage: Path, config_folder: Path) -> None:
        write_text(stage / "summary.json", json.dumps(self.summary(), indent=2) + "\n")
        if not self.model.is_clustered:
            return
        from metricfuse.report.fusion import write_report

        config = config_text(self.entry, config_folder)
        write_report(
            stage / "report.html", self.model, self.diagnostics, self.labels, self.scores, config
        )


def model_summary(model: Model) -> dict[str, Any]:
    return {
        "format": "metricfuse-summary",
        "version": SUMMARY_VERSION,
        "method": model.method,
        "samples": len(model.ids),
        "views": [view.name for view in model.views],
        "preparation": {
            view.name: view.preparation.facts() for view in model.views if view.preparation
        },
        "n_neighbors": model.n_neighbors,
        "clusters": model.n_clusters * model.is_clustered,
        "cluster_sizes": np.bincount(model.clusters).tolist() * model.is_clustered,
    }
