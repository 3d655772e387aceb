"""Scores against labels, for each view alone and for the fusion. Nothing else reads labels."""

from dataclasses import dataclass

import numpy as np

from metricfuse.cluster.neighbor_graph import cluster_neighbors
from metricfuse.data.lists import compacted, renumbered
from metricfuse.evaluation.clustering import clustering_scores
from metricfuse.io.model import Model
from metricfuse.neighbors.agreement import DEPTH
from metricfuse.own.neighbors import Neighbors


@dataclass(frozen=True)
class Score:
    """In percent, over the labelled samples."""

    title: str
    samples: int
    precision: float  # of the first DEPTH labelled neighbours, the share with the same label
    nmi: float
    ari: float
    accuracy: float


def label_scores(
    model: Model, view_neighbors: np.ndarray, classes: np.ndarray, seed: int
) -> list[Score]:
    """Each view, then the fusion, then the fusion on the samples with and without all views."""
    n = len(classes)
    n_clusters = int(model.clusters.max()) + 1
    results = []
    for view, positions in zip(model.views, view_neighbors, strict=True):
        own = renumbered(positions[view.rows], np.searchsorted(view.rows, np.arange(n)))
        clusters = np.zeros(n, int)
        clusters[view.rows] = cluster_neighbors(
            own,
            Neighbors.from_ranks(own, model.n_neighbors).scores,
            min(n_clusters, len(own)),
            seed,
            lambda samples: np.ones((len(samples),) * 2),
            suggest=False,
        ).labels
        results.append((view.name, view.rows, positions, clusters))
    complete = np.bincount(np.concatenate([v.rows for v in model.views])) == len(model.views)
    groups = {"Fusion": np.arange(n)}
    if not complete.all():
        groups["Fusion, samples with every view"] = np.flatnonzero(complete)
        groups["Fusion, samples that lack a view"] = np.flatnonzero(~complete)
    results += [(t, rows, model.neighbors.positions, model.clusters) for t, rows in groups.items()]
    return [
        _score(title, rows[classes[rows] >= 0], positions, clusters, classes)
        for title, rows, positions, clusters in results
        if (classes[rows] >= 0).any()
    ]


def _score(
    title: str, rows: np.ndarray, positions: np.ndarray, clusters: np.ndarray, classes: np.ndarray
) -> Score:
    lists = positions[rows]
    lists = compacted(lists, (lists >= 0) & (classes[lists] >= 0))[:, :DEPTH]
    hits = (lists >= 0) & (classes[lists] == classes[rows, None])
    precision = 100 * hits.sum() / max((lists >= 0).sum(), 1)
    scores, _ = clustering_scores(classes[rows], clusters[None, rows])
    return Score(
        title, len(rows), float(precision), scores["nmi"], scores["ari"], scores["acc_avg"]
    )
