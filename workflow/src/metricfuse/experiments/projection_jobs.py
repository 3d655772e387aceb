"""The runs that start from features go in one job for each method, so that they share steps."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any, NamedTuple

from metricfuse.experiments.runs import Run


class ProjectionJob(NamedTuple):
    experiment: str
    name: str  # of the method or its family, and of the view
    runs: list[Run]

    @property
    def features_file(self) -> str:
        return self.runs[0].dataset.features_file(self.runs[0].views[0])

    @property
    def outputs(self) -> list[str]:
        """With a wildcard for the experiment, or Snakemake would list the job as a target."""
        return [
            f"results/{{experiment}}/runs/{run.folder.split('/', 3)[3]}/{file}"
            for run in self.runs
            for file in ("clusters.npz", "clusters.tsv", "embedding.npz")[: 3 - run.gives_clusters]
        ]

    @property
    def tasks(self) -> list[dict[str, Any]]:
        keys = "folder", "function", "settings", "held_back", "seed", "rounds", "gives_clusters"
        return [{key: getattr(run, key) for key in keys} for run in self.runs]


def projection_jobs(runs: Iterable[Run]) -> list[ProjectionJob]:
    found = defaultdict(list)
    # Runs on the same samples must follow each other, since only the latest steps are kept.
    for run in sorted(runs, key=lambda run: (run.held_back, run.seed)):
        if not run.is_fusion:
            name = f"{run.definition.family or run.method}_{run.views[0]}"
            found[run.experiment, name].append(run)
    return [ProjectionJob(*key, own) for key, own in found.items()]
