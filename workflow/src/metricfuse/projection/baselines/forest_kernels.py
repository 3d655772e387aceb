"""The Numba loop that compares paths through a tree."""

import numpy as np

from metricfuse._core.simd import kernel


@kernel
def path_weights(parents: np.ndarray, node_weights: np.ndarray) -> np.ndarray:
    """The weight from the root, which is node 0 and counts for nothing, down to each node."""
    totals = np.zeros(len(parents), np.float32)
    for node in range(1, len(parents)):
        totals[node] = totals[parents[node]] + node_weights[node]
    return totals


@kernel
def add_shared_paths(
    parents: np.ndarray, totals: np.ndarray, leaves: np.ndarray, start: int, out: np.ndarray
) -> None:
    """Add the weight that two samples' paths share, over that of the heavier path.

    `out` has a row for each sample from `start` on. A parent comes before its children.
    """
    shares = np.empty(len(parents), np.float32)
    for row in range(len(out)):
        leaf = np.intp(leaves[start + row])
        if totals[leaf] == 0:
            continue
        shares[:] = -1
        shares[0] = 0
        ancestor = leaf
        while ancestor > 0:
            shares[ancestor] = totals[ancestor]
            ancestor = parents[ancestor]
        for node in range(1, len(parents)):
            if shares[node] < 0:
                shares[node] = shares[parents[node]]
        for node in range(len(parents)):
            shares[node] /= max(totals[node], totals[leaf])
        target = out[row]
        for other in range(len(leaves)):
            target[other] += shares[leaves[other]]
