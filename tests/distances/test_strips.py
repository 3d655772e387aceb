from functools import partial

import numpy as np
import pytest
from scipy import sparse

from metricfuse import pairwise_distances
from metricfuse.distances.strips import merged_strips, strip_distances, strip_rows


@pytest.mark.parametrize("container", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("n_strips", [1, 3, 40])
def test_strips_merge_into_the_whole_matrix(container, n_strips):
    features = container(np.random.default_rng(0).poisson(0.5, (23, 30)).astype(float))
    measure = partial(pairwise_distances, metric="chi2")
    strips = [
        strip_distances(measure, features, strip_rows(23, strip, n_strips))
        for strip in reversed(range(n_strips))
    ]
    np.testing.assert_allclose(merged_strips(strips, 23), measure(features), rtol=1e-12)


def test_strips_hold_about_as_many_pairs():
    pairs = [(1400 - np.arange(1400))[strip_rows(1400, strip, 8)].sum() for strip in range(8)]
    assert max(pairs) < 1.02 * min(pairs)
