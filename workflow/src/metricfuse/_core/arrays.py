"""Turn what users pass into numeric matrices, and name the bad entry when that fails."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from scipy import sparse

from metricfuse._core.errors import InputError
from metricfuse._core.parallel import blocks, thread_map

# A dense array or a SciPy sparse matrix, with samples in rows.
Matrix = Any

_VALUES_PER_BLOCK = 2**18


def as_matrix(data: Any) -> Matrix:
    """A 2-D float32 or float64 matrix, C-ordered or CSR. It may share memory with `data`."""
    try:
        if np.ma.isMaskedArray(data):
            data = np.ma.filled(data.astype(np.float64), np.nan)
        matrix = sparse.csr_array(data) if sparse.issparse(data) else np.asarray(data)
        if matrix.dtype.kind == "c":
            raise ValueError("they are complex")
        if matrix.dtype not in (np.float32, np.float64):
            matrix = matrix.astype(np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"the values must be real numbers: {error}") from None
    if matrix.ndim != 2 or 0 in matrix.shape:
        raise InputError(f"expected a 2-D matrix with samples in rows, got shape {matrix.shape}")
    return matrix if sparse.issparse(matrix) else np.ascontiguousarray(matrix)


def dense(matrix: Matrix) -> np.ndarray:
    return matrix.toarray() if sparse.issparse(matrix) else matrix


def stored_values(matrix: Matrix) -> np.ndarray:
    return matrix.data if sparse.issparse(matrix) else matrix


def extremes(matrix: Matrix) -> tuple[float, float]:
    """The least and the greatest of the values and zero, gaps aside."""
    values = stored_values(matrix)
    parts = [values[rows] for rows in _value_blocks(values)] or [values]
    found = thread_map(lambda x: [f.reduce(x, None, initial=0) for f in (np.fmin, np.fmax)], parts)
    return float(np.min(found)), float(np.max(found))


def count_where(matrix: Matrix, holds: Callable[[np.ndarray], np.ndarray]) -> int:
    """Among the stored values."""
    values = stored_values(matrix)
    return int(sum(thread_map(lambda r: np.count_nonzero(holds(values[r])), _value_blocks(values))))


def rows_at(matrix: Matrix, rows: np.ndarray) -> Matrix:
    """matrix[rows], on all threads."""
    if sparse.issparse(matrix) or not matrix.flags.c_contiguous:
        return matrix[rows]
    out = np.empty((len(rows), *matrix.shape[1:]), matrix.dtype)
    thread_map(lambda part: matrix.take(rows[part], 0, out[part], "wrap"), _value_blocks(out))
    return out


def _value_blocks(values: np.ndarray) -> list[slice]:
    """Of rows, each small enough to stay in the cache."""
    return blocks(len(values), max(_VALUES_PER_BLOCK * len(values) // (values.size or 1), 1))


def refuse_entries(
    matrix: Matrix,
    is_bad: Callable[[np.ndarray], np.ndarray],
    reason: str,
    row_names: Sequence[Any] | None = None,
    column_names: Sequence[Any] | None = None,
) -> None:
    """Raise InputError that names the first entry for which `is_bad` holds, if there is one."""
    bad = is_bad(stored_values(matrix))
    if not bad.any():
        return
    first = int(bad.argmax())
    if sparse.issparse(matrix):
        row, column = int(np.searchsorted(matrix.indptr, first, "right")) - 1, matrix.indices[first]
    else:
        row, column = divmod(first, matrix.shape[1])
    sample = row if row_names is None else repr(row_names[row])
    place = column if column_names is None else repr(column_names[column])
    raise InputError(f"sample {sample}, column {place} holds {matrix[row, column]:g}: {reason}")


def refuse_non_finite(
    matrix: Matrix,
    row_names: Sequence[Any] | None = None,
    column_names: Sequence[Any] | None = None,
) -> None:
    refuse_entries(
        matrix, lambda x: ~np.isfinite(x), "every value must be finite", row_names, column_names
    )
