"""Distances between contours described by shape contexts."""

import numpy as np

from metricfuse._core.errors import InputError
from metricfuse._core.parallel import blocks, thread_map
from metricfuse._core.parameters import require_integer, require_positive
from metricfuse._core.simd import LANES, aligned_empty, interleave
from metricfuse.distances.contour_matching_kernels import EMPTY, alignment_gains

_ROWS_PER_TASK = 256
# Larger penalties would drown the point costs in float32 sums.
_MAX_SKIP_PENALTY = 100


def contour_distances(
    first: np.ndarray,
    second: np.ndarray | None = None,
    *,
    skip_penalty: float = 0.6,
    n_starts: int = 8,
    mirror: bool = True,
) -> np.ndarray:
    """The cost per point of the best alignment of two contours that keeps their points in order.

    A matched pair of points costs the chi-squared distance of their histograms, from 0 to 1.

    Parameters
    ----------
    first, second : arrays of shape (n_shapes, n_points, n_distance_bins, n_angle_bins)
        From `shape_context` or `inner_distance_shape_context`. Without `second`, `first` is
        compared with itself.
    skip_penalty : float, default=0.6
        The cost of each point, on either contour, that is left unmatched.
    n_starts : int, default=8
        How many equally spaced points of one contour are tried against the start of the other.
    mirror : bool, default=True
        Also try the mirror image.

    Returns
    -------
    float64 array of shape (len(first), len(second))
    """
    first = _checked(first, "first")
    other = first if second is None else _checked(second, "second")
    if first.shape[1:] != other.shape[1:]:
        raise InputError(
            f"first and second must come from one descriptor with the same settings, but a shape "
            f"has {first.shape[1:]} values in one and {other.shape[1:]} in the other"
        )
    n_points = first.shape[1]
    require_positive("skip_penalty", skip_penalty)
    require_integer("n_starts", n_starts, 1)
    if skip_penalty > _MAX_SKIP_PENALTY:
        raise InputError(f"skip_penalty must be at most {_MAX_SKIP_PENALTY}, got {skip_penalty}")
    if n_starts > n_points:
        raise InputError(f"n_starts must be at most the {n_points} contour points, got {n_starts}")
    starts = np.arange(n_starts) * n_points // n_starts

    # Starts are tried on one contour only. Letting the contents choose which one makes the
    # distance symmetric, whatever the order of the samples or of the arguments.
    if second is None:
        ranks = _content_ranks([*first])
        costs = _costs_of_ordered_pairs(first, ranks, first, ranks, skip_penalty, starts, mirror)
        return costs + costs.T
    ranks, other_ranks = np.split(_content_ranks([*first, *other]), [len(first)])
    return (
        _costs_of_ordered_pairs(first, ranks, other, other_ranks, skip_penalty, starts, mirror)
        + _costs_of_ordered_pairs(other, other_ranks, first, ranks, skip_penalty, starts, mirror).T
    )


def _checked(contexts: np.ndarray, name: str) -> np.ndarray:
    contexts = np.asarray(contexts)
    if contexts.ndim != 4 or 0 in contexts.shape[1:] or contexts.dtype.kind not in "fiu":
        raise InputError(
            f"{name} must hold numbers in the shape (shapes, points, distance bins, angle bins), "
            f"as shape_context returns, not {contexts.dtype} of shape {contexts.shape}"
        )
    contexts = contexts.astype(np.float32, copy=False)
    totals = contexts.sum(axis=(2, 3))
    valid = (np.isfinite(totals) & (totals > 0) & (contexts.min(axis=(2, 3)) >= 0)).all(axis=1)
    if not valid.all():
        raise InputError(
            f"the shape at position {valid.argmin()} of {name} has a histogram that is empty, "
            "negative or not finite"
        )
    return contexts


def _content_ranks(shapes: list[np.ndarray]) -> np.ndarray:
    """Number the shapes in the order of their bytes. Equal shapes get equal numbers."""
    keys = [shape.tobytes() for shape in shapes]
    rank_of = {key: rank for rank, key in enumerate(sorted(set(keys)))}
    return np.array([rank_of[key] for key in keys], np.intp)


def _reciprocals(contexts: np.ndarray) -> np.ndarray:
    shares = contexts / contexts.sum(axis=(2, 3), keepdims=True)
    return 1 / np.maximum(shares, np.float32(1 / EMPTY))


def _mirrored(contexts: np.ndarray) -> np.ndarray:
    """A reflection reverses the order of the points and the sign of each angle."""
    return np.roll(contexts[:, ::-1, :, ::-1], 1, axis=(1, 3))


def _costs_of_ordered_pairs(
    rows: np.ndarray,
    row_ranks: np.ndarray,
    columns: np.ndarray,
    column_ranks: np.ndarray,
    skip_penalty: float,
    starts: np.ndarray,
    mirror: bool,
) -> np.ndarray:
    """The distance of each pair whose row ranks below its column, and zero for the others."""
    n_points = rows.shape[1]
    row_order, column_order = np.argsort(row_ranks), np.argsort(column_ranks)
    upright = _reciprocals(rows[row_order])
    poses = [upright, _mirrored(upright)] if mirror else [upright]
    # Matching two points saves two penalties, so the cheapest alignment has the largest gain.
    match_reward = 2 * float(skip_penalty)
    costs = np.zeros((len(rows), len(columns)))

    def match(task: tuple[slice, np.ndarray]) -> None:
        band, group = task
        flat = _reciprocals(columns[group]).reshape(len(group), n_points, -1)
        lanes = interleave(flat.transpose(0, 2, 1))
        scratch = aligned_empty((len(starts) + 4) * n_points * LANES)
        gains = [
            alignment_gains(
                pose[band].reshape(-1, *flat.shape[1:]), lanes, starts, match_reward, scratch
            )
            for pose in poses
        ]
        best = np.max(gains, axis=0)[:, : len(group)].astype(np.float64)
        costs[np.ix_(row_order[band], group)] = np.maximum(match_reward - best / n_points, 0)

    # Cutting from the top leaves the part-filled group with the fewest rows to meet.
    groups = [column_order[::-1][block] for block in blocks(len(columns), LANES)]
    tasks = [
        (band, group)
        for group in groups
        for band in blocks(int(np.sum(row_ranks < column_ranks[group[0]])), _ROWS_PER_TASK)
    ]
    thread_map(match, tasks)
    return np.where(row_ranks[:, None] < column_ranks, costs, 0)
