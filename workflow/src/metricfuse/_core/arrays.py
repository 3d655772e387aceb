"""Turn what users pass into numeric matrices, and name the bad entry when that fails."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from scipy import sparse

from metricfuse._core.errors import InputError

# A dense array or a SciPy sparse matrix, with samples in rows.
Matrix = Any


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
