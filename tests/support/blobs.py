import numpy as np
import pytest


@pytest.fixture(scope="session")
def blobs():
    """Makes views of classes with the given sizes, in random order, and their labels."""

    def make(sizes, n_views=3, noise=1.0, seed=0, width=10):
        random = np.random.default_rng(seed)
        labels = random.permutation(np.repeat(np.arange(len(sizes)), sizes))
        centres = random.normal(size=(n_views, len(sizes), width))
        errors = noise * random.normal(size=(n_views, len(labels), width))
        return list(centres[:, labels] + errors), labels

    return make
