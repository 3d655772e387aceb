"""All that follows a fusion and may see its labels: the scores, the summary and the report."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from metricfuse.evaluation.valleys import Valley
from metricfuse.io.atomic import write_text
from metricfuse.io.model import Model
from metricfuse.model.config import FILE_KEYS, HEADER, config_text
from metricfuse.model.findings import Findings
from metricfuse.model.tables import write_covariates, write_results

SUMMARY_VERSION = 1


class Finished(Findings):
    @property
    def entry(self) -> dict[str, Any]:
        return self.diagnostics.entry | self.known.sources.entry()

    @property
    def files(self) -> list[str]:
        """The inputs, which no result may replace."""
        files = [view["file"] for view in self.entry["views"]]
        files += [self.entry[key] for key in FILE_KEYS if key in self.entry]
        return files

    def summary(self) -> dict[str, Any]:
        diagnostics, facts = self.diagnostics, model_summary(self.model)
        if self.model.is_clustered:
            valley = Valley(*diagnostics.valley)
            facts |= {
                "structure": self.structure.answer,
                "structure_reason": self.structure.reason,
                "gap": {"standard_errors": valley.evidence, "density": valley.density},
                "suggested_clusters": diagnostics.suggested,
                "evidence": {str(count): value for count, value in diagnostics.evidence},
                "stability": diagnostics.stability,
                "covariates": [row._asdict() for row in self.covariates],
                "log_rank": self.log_rank,
            }
        if self.helped.answer:
            facts |= {
                "fusion_helped": self.helped.answer,
                "fusion_helped_reason": self.helped.reason,
            }
        scores = [asdict(score) for score in self.scores]
        return facts | {"scores": scores, "notes": self.notes, "warnings": self.warnings}

    def write_all(self, stage: Path, folder: Path) -> None:
        """Write in `stage` the files that will move to `folder`."""
        write_results(stage, self.model, self.diagnostics)
        write_text(stage / "config.yaml", HEADER + config_text(self.entry, folder))
        self.write_report(stage, folder)

    def write_report(self, stage: Path, config_folder: Path) -> None:
        write_text(stage / "summary.json", json.dumps(self.summary(), indent=2) + "\n")
        if self.model.is_clustered:
            from metricfuse.report.fusion import write_report  # Jinja is slow to import.

            write_covariates(stage / "covariates.tsv", self.covariates)
            write_report(stage / "report.html", self, config_text(self.entry, config_folder))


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
