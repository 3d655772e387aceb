"""Pick the smallest of some keys, each a float32 of zero or more above a 32-bit tie-breaker."""

from typing import Any

import numpy as np

from metricfuse._core.compiler import kernel

LOW = 2**32 - 1


@kernel
def select(keys: np.ndarray, start: Any, stop: Any, count: int) -> None:
    """Move the `count` smallest of distinct keys[start:stop] to the front, their largest last.

    This is quickselect, with no branch on the keys to mispredict.
    """
    wanted = start + count - 1
    while stop - start > 1:
        last, middle = np.uintp(stop - 1), np.uintp((start + stop) >> 1)
        pivot = keys[middle]
        keys[middle] = keys[last]
        below = np.uintp(start)
        for place in range(np.uintp(start), last):
            key = keys[place]
            keys[place] = keys[below]
            keys[below] = key
            below += np.uintp(key < pivot)
        keys[last] = keys[below]
        keys[below] = pivot
        if np.intp(below) == wanted:
            return
        if np.intp(below) < wanted:
            start = np.intp(below) + 1
        else:
            stop = np.intp(below)
