"""Fuse the views in one .npz file with snf2, which needs a Python of its own."""

import sys

import numpy as np
import snf2

source, target, metric, n_neighbors, mu, n_iter = sys.argv[1:]
with np.load(source) as views:
    affinities = [
        snf2.make_affinity(view, metric=metric, n_neighbors=int(n_neighbors), scale=float(mu))
        for view in views.values()
    ]
np.save(target, snf2.fuse(affinities, n_neighbors=int(n_neighbors), n_iter=int(n_iter)))
