"""Neighbour lists: for each sample, the positions of its nearest, best first, padded with -1."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from metricfuse._core.errors import InputError
from metricfuse._core.parallel import blocks, thread_map

LIST_LENGTH = 100
_ROWS_PER_BLOCK = 4096


def checked_lists(data: Any) -> np.ndarray:
    """The lists without gaps, repeats or the sample itself, so that column r holds rank r + 1."""
    try:
        lists = np.asarray(data)
    except ValueError:
        raise InputError("the neighbour lists differ in length; pad them with -1") from None
    if lists.ndim != 2 or lists.size == 0 or lists.dtype.kind not in "iu":
        raise InputError(
            "neighbour lists are a 2-D array of whole numbers, "
            f"got {lists.dtype} of shape {lists.shape}"
        )
    n = len(lists)
    if (outside := (lists < -1) | (lists >= n)).any():
        sample, rank = np.argwhere(outside)[0]
        raise InputError(
            f"sample {sample} lists {lists[sample, rank]}, but positions run from 0 to {n - 1}"
        )
    parts = thread_map(lambda rows: _tidied(lists[rows], rows), blocks(n, _ROWS_PER_BLOCK))
    return np.vstack(parts)


def _tidied(lists: np.ndarray, rows: slice) -> np.ndarray:
    lists = lists.astype(np.int32)
    order = np.argsort(lists, axis=1, kind="stable")
    dropped = np.empty(lists.shape, bool)
    repeats = np.diff(np.take_along_axis(lists, order, axis=1), axis=1, prepend=-2) == 0
    np.put_along_axis(dropped, order, repeats, axis=1)
    dropped |= (lists < 0) | (lists == np.arange(rows.start, rows.stop)[:, None])
    return compacted(lists, ~dropped)


def compacted(lists: np.ndarray, kept: np.ndarray) -> np.ndarray:
    """The lists with only the `kept` entries, moved to the front in their order."""
    order = np.argsort(~kept, axis=1, kind="stable")
    return np.take_along_axis(np.where(kept, lists, -1), order, axis=1)


def renumbered(lists: np.ndarray, new_positions: Any) -> np.ndarray:
    """Each position replaced by its entry of `new_positions`. The padding stays at -1."""
    return np.append(new_positions, -1).astype(np.int32)[lists]


def lists_of_ids(rows: Sequence[Sequence[Any]], ids: Sequence[Any]) -> np.ndarray:
    """Turn one list of IDs for each of `ids` into positions."""
    places = {sample: place for place, sample in enumerate(ids)}
    lists = np.full((len(ids), max(1, *map(len, rows))), -1)
    for sample, row, positions in zip(ids, rows, lists, strict=True):
        if unknown := [other for other in row if other not in places]:
            raise InputError(f"sample {sample!r} lists {unknown[0]!r}, which is not a sample")
        positions[: len(row)] = [places[other] for other in row]
    return lists


def spread_lists(lists: np.ndarray, by_rank: np.ndarray, out: np.ndarray) -> None:
    """Fill a square matrix from checked lists: `by_rank[r]` at rank r, and zero if unlisted."""
    out.fill(0)
    samples, columns = np.nonzero(lists >= 0)
    out[samples, lists[samples, columns]] = by_rank[columns + 1]
    np.fill_diagonal(out, by_rank[0])
