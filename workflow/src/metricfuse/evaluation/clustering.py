"""Clustering scores, in percent."""

from typing import Any

import numpy as np
from scipy.optimize import linear_sum_assignment
from sklearn.metrics import adjusted_rand_score, normalized_mutual_info_score
from sklearn.metrics.cluster import contingency_matrix


def clustering_accuracy(labels: Any, clusters: Any) -> float:
    """The share of samples that the best one-to-one matching of clusters to classes gets right."""
    counts = contingency_matrix(labels, clusters)
    return float(100 * counts[linear_sum_assignment(counts, maximize=True)].sum() / counts.sum())


def clustering_scores(labels: Any, rounds: np.ndarray) -> tuple[dict[str, float], list[float]]:
    """Score one clustering a row: a summary over the rows, and the accuracy of each."""
    classes = np.unique(labels, return_inverse=True)[1]
    accuracies = [clustering_accuracy(classes, clusters) for clusters in rounds]
    scores = {
        "acc_avg": float(np.mean(accuracies)),
        "acc_max": max(accuracies),
        "nmi": float(100 * np.mean([normalized_mutual_info_score(classes, c) for c in rounds])),
        "ari": float(100 * np.mean([adjusted_rand_score(classes, c) for c in rounds])),
    }
    return scores, accuracies
