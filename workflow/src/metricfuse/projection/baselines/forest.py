"""Affinities from clustering random forests (Zhu, Loy and Gong, 2014)."""

from typing import Any, Literal

import numpy as np
from scipy import sparse
from sklearn.ensemble import RandomForestClassifier

from metricfuse._core.errors import InputError
from metricfuse._core.parallel import blocks, thread_count, thread_map
from metricfuse._core.parameters import require_integer
from metricfuse._core.sharing import shared
from metricfuse.neighbors.sparse_rows import fixed_width, largest_products
from metricfuse.neighbors.top_k import top_k
from metricfuse.projection.baselines.forest_kernels import add_shared_paths, path_weights
from metricfuse.projection.baselines.problem import Problem, checked_problem
from metricfuse.projection.heat_kernel import undirected_graph

_ROWS_AT_ONCE = 16

NodeWeights = Literal["leaf", "uniform", "adaptive"]


def clustrf_bi(
    features: Any,
    n_clusters: int,
    *,
    seed: int,
    new: Any = None,
    n_neighbors: int | None = None,
    n_trees: int = 200,
) -> np.ndarray:
    """LPP on the share of trees in which two samples reach the same leaf."""
    return _embedding(
        checked_problem(features, n_clusters, n_neighbors, new), n_trees, "leaf", seed
    )


def clustrf_strct(
    features: Any,
    n_clusters: int,
    *,
    seed: int,
    new: Any = None,
    n_neighbors: int | None = None,
    n_trees: int = 200,
    node_weights: Literal["adaptive", "uniform"] = "adaptive",
) -> np.ndarray:
    """LPP on the share of two samples' paths in common. "adaptive" weighs nodes by 1 / size."""
    if node_weights not in ("adaptive", "uniform"):
        raise InputError(f"node_weights must be 'adaptive' or 'uniform', got {node_weights!r}")
    problem = checked_problem(features, n_clusters, n_neighbors, new)
    return _embedding(problem, n_trees, node_weights, seed)


def _embedding(problem: Problem, n_trees: int, node_weights: NodeWeights, seed: int) -> np.ndarray:
    require_integer("n_trees", n_trees, 1)
    # Trees work in float32 and never split values within 1e-7, so the unit would matter.
    samples = problem.samples[problem.span.order]
    samples -= samples.min(axis=0)
    extents = samples.max(axis=0)
    samples = (samples[:, extents > 0] / extents[extents > 0]).astype(np.float32)
    forest = clustering_forest(samples, n_trees, seed)
    return problem.lpp_embedding(forest_graph(forest, samples, problem.n_neighbors, node_weights))


@shared()
def clustering_forest(samples: np.ndarray, n_trees: int, seed: int) -> RandomForestClassifier:
    """A forest that tells the samples from a copy in which each column is shuffled."""
    shuffled = np.random.default_rng(seed).permuted(samples, axis=0)
    # Trees read one feature of many samples at a time.
    both = np.asfortranarray(np.vstack([samples, shuffled]))
    forest = RandomForestClassifier(n_trees, n_jobs=thread_count(), random_state=seed)
    return forest.fit(both, np.repeat([True, False], len(samples)))


def forest_graph(
    forest: RandomForestClassifier, samples: np.ndarray, n_neighbors: int, node_weights: NodeWeights
) -> sparse.csr_array:
    """Each sample's `n_neighbors` largest affinities, averaged over the trees."""
    leaves = np.ascontiguousarray(forest.apply(samples).T, np.uint32)
    if node_weights == "leaf":
        indices, counts = _sharing_most_leaves(leaves, n_neighbors)
        return undirected_graph(indices.clip(0), counts.astype(np.float64) / len(leaves))
    paths = [_paths(tree.tree_, node_weights) for tree in forest.estimators_]

    def strongest(rows: slice) -> tuple[np.ndarray, np.ndarray]:
        sums = np.zeros((rows.stop - rows.start, len(samples)), np.float32)
        for (parents, totals), reached in zip(paths, leaves, strict=True):
            add_shared_paths(parents, totals, reached, rows.start, sums)
        best = top_k(sums, n_neighbors, largest=True, first_row=rows.start)
        return best, np.take_along_axis(sums, best, axis=1)

    lists, sums = zip(*thread_map(strongest, blocks(len(samples), _ROWS_AT_ONCE)), strict=True)
    return undirected_graph(np.vstack(lists), np.vstack(sums, dtype=np.float64) / len(paths))


def _sharing_most_leaves(leaves: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """`leaves` has a row for each tree. One that is only a root says nothing."""
    room = int(leaves.max()) + 1
    columns = leaves.T.astype(np.int32) + room * np.arange(len(leaves), dtype=np.int32)
    reached = fixed_width(columns, (leaves.T > 0).astype(np.float32), room * len(leaves))
    return largest_products(reached, reached.T.tocsr(), count, -np.inf)


def _paths(tree: Any, node_weights: NodeWeights) -> tuple[np.ndarray, np.ndarray]:
    """The parent of each node, and the weight of the path to it."""
    splits = np.flatnonzero(tree.children_left >= 0)
    parents = np.zeros(tree.node_count, np.uint32)
    parents[tree.children_left[splits]] = parents[tree.children_right[splits]] = splits
    sizes = tree.weighted_n_node_samples if node_weights == "adaptive" else np.ones(len(parents))
    return parents, path_weights(parents, 1 / sizes)
