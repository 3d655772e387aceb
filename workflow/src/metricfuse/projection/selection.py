"""Choose among candidate projections without labels."""

from collections.abc import Sequence
from itertools import combinations, product

import numpy as np
from sklearn.metrics import adjusted_rand_score

from metricfuse.cluster.kmeans import kmeans_rounds

_ROUNDS = 2


def most_typical(embeddings: Sequence[np.ndarray], n_clusters: int) -> int:
    """The embedding whose k-means clusters agree best with the others', by adjusted Rand index."""
    if len(embeddings) == 1:
        return 0
    rounds = [kmeans_rounds(embedding, n_clusters, _ROUNDS, seed=0) for embedding in embeddings]
    agreement = np.zeros(len(rounds))
    for first, second in combinations(range(len(rounds)), 2):
        pairs = product(rounds[first], rounds[second])
        agreement[[first, second]] += sum(adjusted_rand_score(*pair) for pair in pairs)
    # Rounded, so that the order of the sums decides no tie.
    return int(agreement.round(9).argmax())
