from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from metricfuse._core.errors import naming
from metricfuse._core.sharing import sharing
from metricfuse.cluster.kmeans import kmeans_rounds, with_held_back
from metricfuse.experiments.held_back import split
from metricfuse.io import store
from metricfuse.workflow.cluster_files import class_count, save_clusters
from metricfuse.workflow.job import Job, run_as_job


def project(stored: store.Stored, samples: str, task: dict[str, Any]) -> None:
    features, ids, n_fitted = stored["features"], stored.ids, len(stored.ids)
    folder, count, seed, settings = Path(task["folder"]), class_count(samples), task["seed"], {}
    if task["held_back"]:
        parts = split(store.load(samples, "ids").ids, task["held_back"], seed)
        held = set(stored.ids)  # The view may lack some samples.
        fitted, queries = ([sample for sample in part if sample in held] for part in parts)
        ids, n_fitted = fitted + queries, len(fitted)
        features = features[store.positions_of(ids, stored.ids, stored.path)]
        settings["new"] = features[n_fitted:]
    with naming(stored.path):
        method = resolve_name(task["function"])
        found = method(features[:n_fitted], count, seed=seed, **task["settings"], **settings)
    if task["gives_clusters"]:
        rounds = found[None]
    else:
        store.save(folder / "embedding.npz", ids, features=found, n_fitted=n_fitted)
        rounds = with_held_back(kmeans_rounds(found[:n_fitted], count, task["rounds"], seed), found)
    save_clusters(folder / "clusters.npz", folder / "clusters.tsv", ids, rounds, n_fitted)


@run_as_job
def project_all(job: Job) -> None:
    stored = store.load(job.input.features)
    with sharing():
        for task in job.params.tasks:
            project(stored, job.input.samples, task)
