"""Bad views and settings are refused with a message that names the cause."""

import numpy as np
import pandas as pd
import pytest

from metricfuse import InputError
from metricfuse.fusion.auto.method import fuse_views
from metricfuse.fusion.partial import PartialView
from metricfuse.graph.views import View
from metricfuse.model.metric_fusion import MetricFusion

X = np.random.default_rng(0).normal(size=(6, 3))
TABLE = pd.DataFrame(X, list("abcdef"))


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"n_clusters": 7}, "6 samples cannot form 7 clusters"),
        ({"n_clusters": 0}, "n_clusters must be"),
        ({"n_neighbors": 2.5}, "n_neighbors must be"),
        ({"n_resamples": -1}, "n_resamples must be"),
        ({"random_state": None}, "random_state must be"),
        ({"engine": "fast"}, "engine must be"),
        ({"weights": [1]}, "weights must be 2 finite numbers"),
        ({"weights": [1, -1]}, "weights must be 2 finite numbers"),
        ({"weights": [1, np.nan]}, "weights must be 2 finite numbers"),
        ({"weights": "equal"}, "weights must be 2 finite numbers"),
        ({"weights": [0, 0]}, "not all be zero"),
        ({"metric": ["cosine"]}, "2 views and 1 metrics"),
    ],
)
def test_bad_settings(settings, message):
    with pytest.raises(InputError, match=message):
        MetricFusion(**settings).fit([TABLE, TABLE])


@pytest.mark.parametrize(
    ("views", "message"),
    [
        (X, "list of matrices"),
        ([], "views is empty"),
        ([TABLE[:1]], "at least 2 samples"),
        ([X, X[:4]], r"views\[1\] has 4 samples"),
        ([TABLE, TABLE.rename(str.upper)], r"'a', .*views\[1\] \('A', .* no sample ID in common"),
        ([TABLE, TABLE.rename({"b": "a"})], r"views\[1\]: repeated sample IDs: 'a'"),
        ([TABLE, TABLE[2:] * np.nan], r"views\[1\]: sample 'c', column 0 holds nan"),
    ],
)
def test_bad_views(views, message):
    with pytest.raises(InputError, match=message):
        MetricFusion().fit(views)


@pytest.mark.parametrize(
    ("rows", "n_samples", "message"),
    [
        ([0, 1, 2, 3, 4, 4], 6, "a different position"),
        ([0, 1, 2, 3, 4, 6], 6, "from 0 to 5"),
        ([0, 1, 2], 6, "each of its 6 rows"),
        ([0, 1, 2, 3, 4, 6], 7, "sample 5 is in no view"),
    ],
)
def test_bad_positions(rows, n_samples, message):
    with pytest.raises(InputError, match=message):
        fuse_views([PartialView(View(X, "euclidean"), np.array(rows))], n_samples)


def test_an_exact_fusion_that_cannot_fit_is_refused_at_once():
    lists = np.roll(np.arange(400_000), 1)[:, None]
    with pytest.raises(InputError, match="the sparse engine needs far less"):
        MetricFusion(metric="neighbors", engine="exact").fit([lists])
