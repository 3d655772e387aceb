import numpy as np
from scipy.spatial.distance import cdist

from metricfuse.fusion.partial import completed_views
from view_sets import view_set


def test_a_view_borrows_only_the_pairs_that_it_lacks():
    random, n, k = np.random.default_rng(0), 300, 5
    held = [np.flatnonzero(random.random(n) < share) for share in (0.7, 0.6, 0.5)]
    features = [random.normal(size=(len(rows), 2 + 9 * v)) for v, rows in enumerate(held)]
    own, units = np.full((3, n, n), np.nan), np.empty((3, 1, 1))
    for view, (rows, x) in enumerate(zip(held, features, strict=True)):
        distances = cdist(x, x)
        scales = np.sort(distances)[:, 1 : k + 1].mean(axis=1)
        w = np.exp(-(distances**2) / (0.36 * ((scales[:, None] + scales) / 2) ** 2))
        own[view][np.ix_(rows, rows)], units[view] = w, np.sort(w)[:, -k:-1].mean()
    mean = np.ma.masked_invalid(own / units).mean(axis=0).filled(0)
    expected = np.where(np.isnan(own), np.minimum(mean * units, 1), own)
    expected[:, range(n), range(n)] = 1
    views = view_set(features, rows=held)
    completed = [view.matrix for view in completed_views(views, k, 0.36)]
    np.testing.assert_allclose(completed, expected, atol=1e-6)
