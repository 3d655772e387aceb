"""Kernels for the shortest paths that stay inside a polygon of positive signed area."""

import numpy as np

from metricfuse._core.simd import kernel


@kernel
def inner_paths(polygon: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The length of the path between each two vertices, and the first vertex that it reaches."""
    n = len(polygon)
    lengths = np.full((n, n), np.inf)
    first_stops = np.empty((n, n), np.int64)
    for i in range(n):
        for j in range(i, n):
            # Edges always count, so a thin part whose sides cross still joins the rest.
            if j - i <= 1 or j - i == n - 1 or _is_diagonal(polygon, i, j):
                length = np.hypot(polygon[j, 0] - polygon[i, 0], polygon[j, 1] - polygon[i, 1])
                lengths[i, j] = lengths[j, i] = length
            first_stops[i, j], first_stops[j, i] = j, i
    for via in range(n):
        for i in range(n):
            to_via, first_stop = lengths[i, via], first_stops[i, via]
            for j in range(n):
                if to_via + lengths[via, j] < lengths[i, j]:
                    lengths[i, j] = to_via + lengths[via, j]
                    first_stops[i, j] = first_stop
    return lengths, first_stops


@kernel
def _is_left(polygon: np.ndarray, start: int, end: int, point: int) -> bool:
    x, y = polygon[start, 0], polygon[start, 1]
    along_x, along_y = polygon[end, 0] - x, polygon[end, 1] - y
    return along_x * (polygon[point, 1] - y) > along_y * (polygon[point, 0] - x)


@kernel
def _heads_inward(polygon: np.ndarray, start: int, end: int) -> bool:
    before, after = (start - 1) % len(polygon), (start + 1) % len(polygon)
    inside_arriving_edge = _is_left(polygon, before, start, end)
    inside_leaving_edge = _is_left(polygon, start, after, end)
    if _is_left(polygon, before, start, after):
        return inside_arriving_edge and inside_leaving_edge
    return inside_arriving_edge or inside_leaving_edge


@kernel
def _is_diagonal(polygon: np.ndarray, i: int, j: int) -> bool:
    if not (_heads_inward(polygon, i, j) and _heads_inward(polygon, j, i)):
        return False
    tail = len(polygon) - 1
    tail_side = _is_left(polygon, i, j, tail)
    for head in range(len(polygon)):
        head_side = _is_left(polygon, i, j, head)
        if (
            head_side != tail_side
            and head != i
            and head != j
            and tail != i
            and tail != j
            and _is_left(polygon, tail, head, i) != _is_left(polygon, tail, head, j)
        ):
            return False
        tail, tail_side = head, head_side
    return True
