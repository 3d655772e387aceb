"""Two-dimensional maps of neighbour graphs, at a cost that hardly grows with the graph."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import dijkstra

from metricfuse._core.compiler import kernel
from metricfuse.data.lists import as_sparse
from metricfuse.neighbors.top_k import most_similar

MAX_LAID_OUT = 3000
AVERAGED = 5
_NEAR = 0.1
_DEGREE = 10
_EPOCHS = 150
_REPELLED = 12
_REACH = 45
_SMOOTHING_STEPS = 150


def landmark_graph(positions: np.ndarray, n_landmarks: int) -> tuple[np.ndarray, np.ndarray]:
    """The lists of the first samples among themselves, and the landmark nearest to each sample.

    Few of a large graph's edges join two landmarks, so each landmark takes over the edges of the
    samples around it. A sample that no path joins to a landmark gets -1.
    """
    n = len(positions)
    if n <= n_landmarks:
        return positions[:, :_DEGREE], np.arange(n)
    graph = _by_rank(positions[:, :_DEGREE]).tocoo()
    rows, columns = graph.row.astype(np.int32), graph.col.astype(np.int32)
    lengths = sparse.csr_array((1 / graph.data, (rows, columns)), shape=(n, n))
    landmarks = np.arange(n_landmarks)
    cells = dijkstra(lengths, False, landmarks, return_predecessors=True, min_only=True)[2]
    cells = np.maximum(cells, -1)
    reached = cells[rows] >= 0
    edges = (graph.data[reached], (cells[rows[reached]], cells[columns[reached]]))
    merged = sparse.csr_array(edges, shape=(n_landmarks, n_landmarks))
    return most_similar(merged + merged.T, _DEGREE).positions, cells


def layout(positions: np.ndarray, seed: int) -> np.ndarray:
    """Points x + iy in the unit square, NaN for samples with no neighbours.

    Neighbours attract and random pairs repel, under the heavy-tailed kernel of t-SNE and UMAP.
    All points move at once, which takes a fraction of the time of those packages.
    """
    random = np.random.default_rng(seed)
    placed = np.flatnonzero(positions[:, 0] >= 0)
    result = np.full(len(positions), np.nan, complex)
    if len(placed) < 2:
        return result
    graph = _by_rank(positions)[placed][:, placed]
    graph = (graph + graph.T + 1e-3 * sparse.eye_array(len(placed))).tocsr()
    walk = (sparse.diags_array(1 / graph.sum(axis=1)) @ graph).tocsr()
    x, y = _smooth_start(walk, random).T.copy()
    partners = random.permutation(len(x)), random.integers(len(x), size=(_EPOCHS, _REPELLED))
    _relax(walk.indptr.astype(np.intp), walk.indices.astype(np.intp), walk.data, *partners, x, y)
    points = x + 1j * y
    points = _drawn_in(points)
    points -= (
        complex(points.real.min() + points.real.max(), points.imag.min() + points.imag.max()) / 2
    )
    result[placed] = points / (max(np.ptp(points.real), np.ptp(points.imag)) or 1) + 0.5 + 0.5j
    return result


def _drawn_in(points: np.ndarray) -> np.ndarray:
    """Small separate groups drift far off, and would squeeze all others into a corner."""
    points = points - complex(np.median(points.real), np.median(points.imag))
    radii = np.abs(points).clip(1e-12)
    edge = np.quantile(radii, 0.95)
    return (
        points
        * np.minimum(radii, edge * (1 + 0.4 * np.tanh((radii / edge - 1).clip(0) / 0.4)))
        / radii
    )


def _by_rank(positions: np.ndarray) -> sparse.csr_array:
    return as_sparse(positions, np.exp(-np.arange(1, positions.shape[1] + 1) / _DEGREE)).astype(
        float
    )


def _smooth_start(walk: sparse.csr_array, random: np.random.Generator) -> np.ndarray:
    """Noise, diffused until neighbours lie together. A rough start tears clusters apart."""
    start = random.normal(size=(walk.shape[0], 2))
    for _ in range(_SMOOTHING_STEPS):
        start = (start + 3 * (walk @ start)) / 4
        start = np.linalg.qr(start - start.mean(axis=0))[0]
    return 3 * start * np.sqrt(len(start)) + 0.05 * random.normal(size=start.shape)


@kernel(fastmath={"reassoc"})
def _relax(
    starts: np.ndarray,
    others: np.ndarray,
    weights: np.ndarray,
    shuffle: np.ndarray,
    offsets: np.ndarray,
    x: np.ndarray,
    y: np.ndarray,
) -> None:
    """In each epoch, point i is repelled by those at i + offset in the shuffle."""
    n, (n_epochs, n_repelled) = len(x), offsets.shape
    move_x, move_y, far_x, far_y = np.empty(n), np.empty(n), np.empty(2 * n), np.empty(2 * n)
    for epoch in range(n_epochs):
        for point in range(n):
            far_x[point] = far_x[point + n] = x[shuffle[point]]
            far_y[point] = far_y[point + n] = y[shuffle[point]]
            pull_x = pull_y = 0.0
            for edge in range(np.uintp(starts[point]), np.uintp(starts[point + 1])):
                dx, dy = x[np.uintp(others[edge])] - x[point], y[np.uintp(others[edge])] - y[point]
                pull = weights[edge] / (1 + dx * dx + dy * dy)
                pull_x, pull_y = pull_x + pull * dx, pull_y + pull * dy
            move_x[point], move_y[point] = pull_x, pull_y
        for offset in offsets[epoch]:
            for point in range(n):
                other = np.uintp(point + offset)
                dx, dy = x[point] - far_x[other], y[point] - far_y[other]
                square = dx * dx + dy * dy
                push = 3 / n_repelled / ((0.05 + square) * (1 + square))
                move_x[point] += push * dx
                move_y[point] += push * dy
        rate = 1.5 * (1 - epoch / n_epochs)
        for point in range(n):
            x[point] += rate * move_x[point]
            y[point] += rate * move_y[point]


def map_of(positions: np.ndarray, seed: int, group_size: float = _DEGREE) -> np.ndarray:
    """Two coordinates from 0 to 1 for every sample. Only the first are laid out.

    The very nearest alone would let large groups fall apart, so the ranks reach to `group_size`.
    """
    reach = min(max(group_size, _DEGREE), _REACH, positions.shape[1])
    ranks = np.maximum(np.geomspace(1, reach, _DEGREE).astype(int) - 1, np.arange(_DEGREE))
    graph, cells = landmark_graph(positions[:, ranks[ranks < reach]], MAX_LAID_OUT)
    points = np.append(layout(graph, seed), np.nan)[cells]
    points[np.isnan(points)] = 0.5 + 0.5j
    rest = np.arange(len(graph), len(points))
    nearest = np.column_stack([rest, positions[rest, :AVERAGED]])
    points[rest] = among(points[nearest], nearest >= 0)
    return np.column_stack([points.real, points.imag]).astype(np.float32)


def among(places: np.ndarray, is_listed: np.ndarray) -> np.ndarray:
    """The mean of each row's places, without those that lie far from its first."""
    is_near = is_listed & (np.abs(places - places[:, :1]) < _NEAR)
    return (places * is_near).sum(axis=1) / is_near.sum(axis=1).clip(1)
