"""How nearly each sample's neighbourhood is a closed group.

Take a sample with its k nearest. Its closure is the share of those neighbours' own k nearest that
stay among them, beyond chance, at the best k. It is 1 in a separate group of any size, at most
about 0.75 along a smooth line, and less in more dimensions or in noise.
"""

import numpy as np

from metricfuse._core.compiler import kernel
from metricfuse._core.parallel import thread_map
from metricfuse.data.graph import NeighborGraph
from metricfuse.neighbors.sparse_rows import row_blocks

_MIN_DEPTH = 3
# Counting twice running in one place would wait for the first count.
_TALLIES = 8


def closures(lists: np.ndarray, samples: np.ndarray) -> np.ndarray:
    found, depth = np.zeros(len(samples), np.float32), min(lists.shape[1], len(lists) // 2)
    lists = np.ascontiguousarray(lists)
    thread_map(
        lambda rows: _closures(lists, depth, samples[rows], found[rows]), row_blocks(len(found))
    )
    return found


def is_tied(graph: NeighborGraph) -> np.ndarray:
    """Which samples have several identical ones. Those close a group whatever they mean."""
    if not graph.is_distance or graph.values.shape[1] < _MIN_DEPTH:
        return np.zeros(len(graph.positions), bool)
    return graph.values[:, _MIN_DEPTH - 1] == 0


@kernel
def _closures(lists: np.ndarray, depth: int, samples: np.ndarray, out: np.ndarray) -> None:
    n, room = len(lists), depth + 1
    # Place 0 stands for the padding. A step stays inside from the largest of three ranks on.
    ranks, since = np.empty(n + 1, np.int32), np.empty(depth, np.int32)
    inside = np.empty(_TALLIES * room, np.int32)
    for other in range(n + 1):
        ranks[other] = depth
    for place in range(len(out)):
        own = lists[samples[place]]
        for rank in range(depth):
            ranks[own[rank] + 1] = rank
        ranks[samples[place] + 1], ranks[0] = 0, depth
        for slot in range(len(inside)):
            inside[slot] = 0
        for first in range(depth):
            if own[first] >= 0:
                near = lists[own[first]]
                for second in range(depth):
                    last = max(ranks[np.uint32(near[second] + 1)], np.int32(max(first, second)))
                    since[second] = last * _TALLIES + second % _TALLIES
                for second in range(depth):
                    inside[np.uint32(since[second])] += 1
        total = 0
        for k in range(1, depth + 1):
            for tally in range(_TALLIES):
                total += inside[(k - 1) * _TALLIES + tally]
            if k >= _MIN_DEPTH:
                out[place] = max(out[place], (total / (k * k) - k / n) / (1 - k / n))
        for rank in range(depth):
            ranks[own[rank] + 1] = depth
        ranks[samples[place] + 1] = depth
