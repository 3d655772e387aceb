"""Clustering scores, in percent.

They come straight from the table of counts: importing scikit-learn for them would take most of
the time of each scoring job.
"""

from typing import Any

import numpy as np

from metricfuse.cluster.comparison import adjusted_rand_index, contingency


def clustering_accuracy(labels: Any, clusters: Any) -> float:
    """The share of samples that the best one-to-one matching of clusters to classes gets right."""
    return _accuracy(contingency(labels, clusters))


def clustering_scores(labels: Any, rounds: np.ndarray) -> tuple[dict[str, float], list[float]]:
    """Score one clustering a row: a summary over the rows, and the accuracy of each."""
    classes = np.unique(labels, return_inverse=True)[1]
    tables = (contingency(classes, clusters) for clusters in rounds)
    accuracy, nmi, ari = np.transpose(
        [
            (_accuracy(t), normalized_mutual_information(t), 100 * adjusted_rand_index(t))
            for t in tables
        ]
    )
    scores = {"acc_avg": accuracy.mean(), "acc_max": accuracy.max()}
    scores |= {"nmi": nmi.mean(), "ari": ari.mean()}
    return {name: float(score) for name, score in scores.items()}, accuracy.tolist()


def _accuracy(counts: np.ndarray) -> float:
    from scipy.optimize import linear_sum_assignment  # Slow to import, and only labels need it.

    return float(100 * counts[linear_sum_assignment(counts, maximize=True)].sum() / counts.sum())


def normalized_mutual_information(counts: np.ndarray) -> float:
    """Mutual information over the mean of the two entropies."""
    shares = (part[part > 0] / counts.sum() for part in (counts, counts.sum(0), counts.sum(1)))
    joint, first, second = (-(p * np.log(p)).sum() for p in shares)
    return 200 * max(1 - joint / (first + second), 0) if counts.size > 1 else 100
