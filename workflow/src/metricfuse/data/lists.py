"""Neighbour lists: for each sample, the positions of its nearest, best first, padded with -1."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import sparse

from metricfuse._core.errors import InputError
from metricfuse._core.parallel import blocks, thread_map

LIST_LENGTH = 100
_ROWS_PER_BLOCK = 4096


def checked_lists(data: Any, n_fitted: int | None = None) -> np.ndarray:
    """The lists without gaps, repeats or the sample itself, so that column r holds rank r + 1.

    With `n_fitted`, they are those of new samples among so many others.
    """
    try:
        lists = np.asarray(data)
    except ValueError:
        raise InputError("the neighbour lists differ in length; pad them with -1") from None
    if lists.ndim != 2 or lists.size == 0 or lists.dtype.kind not in "iu":
        raise InputError(
            "neighbour lists are a 2-D array of whole numbers, "
            f"got {lists.dtype} of shape {lists.shape}"
        )
    n = n_fitted or len(lists)
    if (outside := (lists < -1) | (lists >= n)).any():
        sample, rank = np.argwhere(outside)[0]
        raise InputError(
            f"sample {sample} lists {lists[sample, rank]}, but positions run from 0 to {n - 1}"
        )
    own = np.full(len(lists), -1) if n_fitted else np.arange(n)
    parts = thread_map(
        lambda rows: _tidied(lists[rows], own[rows]), blocks(len(own), _ROWS_PER_BLOCK)
    )
    return np.vstack(parts)


def _tidied(lists: np.ndarray, own: np.ndarray) -> np.ndarray:
    lists = lists.astype(np.int32)
    order = np.argsort(lists, axis=1, kind="stable")
    dropped = np.empty(lists.shape, bool)
    repeats = np.diff(np.take_along_axis(lists, order, axis=1), axis=1, prepend=-2) == 0
    np.put_along_axis(dropped, order, repeats, axis=1)
    dropped |= (lists < 0) | (lists == own[:, None])
    return compacted(lists, ~dropped)


def compacted(lists: np.ndarray, kept: np.ndarray) -> np.ndarray:
    """The lists with only the `kept` entries, moved to the front in their order."""
    order = np.argsort(~kept, axis=1, kind="stable")
    return np.take_along_axis(np.where(kept, lists, -1), order, axis=1)


def renumbered(lists: np.ndarray, new_positions: Any) -> np.ndarray:
    """Each position replaced by its entry of `new_positions`. The padding stays at -1."""
    return np.append(new_positions, -1).astype(np.int32)[lists]


def reordered(lists: np.ndarray, order: np.ndarray) -> np.ndarray:
    """The same lists after the sample at `order[i]` has moved to position i."""
    places, moved = np.full(len(order) + 1, -1, np.int32), np.empty(lists.shape, np.int32)
    places[order] = np.arange(len(order))

    def fill(rows: slice) -> None:
        moved[rows] = places.take(lists[order[rows]])

    thread_map(fill, blocks(len(order), _ROWS_PER_BLOCK))
    return moved


def lists_of_ids(rows: Sequence[Sequence[str]], ids: Sequence[str]) -> np.ndarray:
    """Turn lists of IDs into lists of positions among `ids`."""
    places = {sample: place for place, sample in enumerate(ids)}
    lists = np.full((len(rows), max(1, *map(len, rows))), -1)
    for number, (row, positions) in enumerate(zip(rows, lists, strict=True), 1):
        if unknown := [other for other in row if other not in places]:
            raise InputError(f"row {number} lists {unknown[0]!r}, which is not a sample")
        positions[: len(row)] = [places[other] for other in row]
    return lists


def spread_lists(lists: np.ndarray, by_rank: np.ndarray, out: np.ndarray) -> None:
    """Fill a square matrix from checked lists: `by_rank[r]` at rank r, and zero if unlisted."""
    out.fill(0)
    samples, columns = np.nonzero(lists >= 0)
    out[samples, lists[samples, columns]] = by_rank[columns + 1]
    np.fill_diagonal(out, by_rank[0])


def as_sparse(
    lists: np.ndarray, values: np.ndarray, n_columns: int = 0, *, copy: bool = True
) -> sparse.csr_array:
    """The positive `values`, one for each place or each rank, at the listed columns.

    Without `copy`, the matrix may share the memory of both arrays.
    """
    values = values.astype(np.float32, copy=False)
    values = values if values.shape == lists.shape else np.broadcast_to(values, lists.shape)
    kept = lists >= 0
    kept &= values > 0
    starts = np.concatenate([[0], np.count_nonzero(kept, axis=1).cumsum()])
    starts = starts.astype(np.int32 if starts[-1] < 2**31 else np.int64)
    shape = (len(lists), n_columns or len(lists))
    # Copying is far quicker than selecting, and most lists are full.
    data, columns = (
        x[kept] if starts[-1] < x.size else x.flatten() if copy else x.ravel()
        for x in (values, lists)
    )
    return sparse.csr_array((data, columns, starts), shape=shape)


def topped_up(lists: np.ndarray, reserves: Sequence[np.ndarray]) -> np.ndarray:
    """Fill short lists from other lists of the same samples, rank by rank."""
    short = np.flatnonzero(lists[:, -1] < 0)
    lists = lists.copy() if len(short) else lists
    for row in short:
        offered = np.column_stack([other[row] for other in reserves]).ravel()
        merged = dict.fromkeys([*lists[row].tolist(), *offered.tolist()])
        kept = [position for position in merged if position >= 0][: lists.shape[1]]
        lists[row, : len(kept)] = kept
    return lists
