import numpy as np
import pytest
from scipy import sparse

from metricfuse.neighbors.top_k import most_similar, top_k


@pytest.mark.parametrize("convert", [np.asarray, sparse.csr_array])
def test_lists_hold_the_largest_positive_entries_and_ties_go_to_the_first(convert):
    random = np.random.default_rng(0)
    matrix = random.integers(1, 5, (300, 300)) * (random.random((300, 300)) < 0.03)
    found = most_similar(convert(matrix), 8)
    np.fill_diagonal(matrix, 0)
    best = np.argsort(-matrix, axis=1, kind="stable")[:, :8]
    scores = np.take_along_axis(matrix, best, axis=1)
    assert (found.values == scores).all()
    assert (found.positions == np.where(scores > 0, best, -1)).all()


@pytest.mark.parametrize("count", [1, 20, 100, 2000])
@pytest.mark.parametrize("largest", [False, True])
def test_the_best_of_some_rows_of_a_square_matrix_leave_out_the_diagonal(count, largest):
    block = np.random.default_rng(count).integers(500, size=(300, 1200)).astype(np.float32)
    found = top_k(block, count, largest=largest, first_row=7)
    keys = -block if largest else block.copy()
    keys[np.arange(300), np.arange(7, 307)] = np.inf
    np.testing.assert_array_equal(found, keys.argsort(axis=1, kind="stable")[:, :-1][:, :count])
