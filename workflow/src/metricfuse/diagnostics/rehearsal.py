"""Fuse made-up views, so that the build can compile and ship the kernels of the default path."""

import numpy as np

from metricfuse.cluster.fit import ClusterRequest, Fit, cluster
from metricfuse.data.join import join_views
from metricfuse.data.view import FeatureView
from metricfuse.diagnostics.stage import diagnose
from metricfuse.fusion.planning import plan_fusion
from metricfuse.fusion.registry import METHODS
from metricfuse.fusion.stage import fuse, searched
from metricfuse.neighbors.search import MAX_SEARCHED_EXACTLY
from metricfuse.preparation.stage import Choice, prepare_views


def rehearse(n_samples: int, widths: tuple[int, ...], dtype: type) -> None:
    random = np.random.default_rng(0)
    hidden = 5 * np.eye(4)[np.arange(n_samples) % 4] + random.normal(size=(n_samples, 4))
    signals = (hidden @ random.normal(size=(4, width)) for width in widths)
    joined = join_views([FeatureView(random.normal(own).astype(dtype)) for own in signals])
    views = prepare_views(joined, [Choice()] * len(widths))
    plan = plan_fusion(METHODS["auto"], {}, views, all_pairs=False)
    views = searched(views, plan)
    fusion = fuse(views, plan)
    diagnose(Fit(views, plan, fusion, cluster(views, fusion, ClusterRequest(), 0)))


if __name__ == "__main__":
    rehearse(200, (150, 150, 8), np.float64)
    rehearse(MAX_SEARCHED_EXACTLY + 1, (150, 8), np.float32)
