"""Read the nearest samples off a fusion, for fitted samples or new ones."""

import numpy as np
from scipy import sparse

from metricfuse._core.parallel import blocks
from metricfuse.data.lists import renumbered
from metricfuse.fusion.auto.method import Fusion
from metricfuse.neighbors.sparse_rows import largest_entries

_ENTRIES_PER_BLOCK = 2**22
_SPARSE_ROWS_PER_BLOCK = 4096


def nearest_fitted(
    fusion: Fusion, steps: sparse.csr_array | None, count: int
) -> tuple[np.ndarray, np.ndarray]:
    """The similarities and positions of the nearest, best first.

    `steps` holds the first steps of new samples. Without it, each fitted sample lists the others.
    """
    affinity, n = fusion.affinity, len(fusion.order)
    n_rows = n if steps is None else steps.shape[0]
    similarities = np.zeros((n_rows, count), np.float32)
    positions = np.empty((n_rows, count), np.intp)
    size = _SPARSE_ROWS_PER_BLOCK if sparse.issparse(affinity) else max(_ENTRIES_PER_BLOCK // n, 1)
    places = np.argsort(fusion.order)
    for rows in blocks(n_rows, size):
        block = sparse.coo_array(affinity[rows] if steps is None else steps[rows] @ affinity)
        kept = block.col != block.row + rows.start if steps is None else slice(None)
        # In the fusion's own order, ties do not follow the order of the input.
        entries = (block.data[kept], (block.row[kept], places[block.col[kept]]))
        found, similarities[rows] = largest_entries(sparse.csr_array(entries, block.shape), count)
        positions[rows] = renumbered(found, fusion.order)

    # A walk that is shut in a small group reaches too few. Unrelated samples fill its list.
    for row in np.flatnonzero(positions[:, -1] < 0):
        length = np.count_nonzero(positions[row] >= 0)
        taken = np.append(positions[row, :length], row if steps is None else -1)
        spare = fusion.order[: count + 1]
        positions[row, length:] = spare[~np.isin(spare, taken)][: count - length]
    return np.minimum(similarities, 1), positions
