"""Weighted nearest neighbours (Hao et al., 2021), by muon."""

import warnings

import numpy as np
from scipy import sparse

from metricfuse._core.arrays import dense
from metricfuse._core.errors import InputError
from metricfuse._core.extras import from_extra
from metricfuse.data.view import ViewSet

# muon's defaults. It needs more samples than either.
_CANDIDATES, _FOR_BANDWIDTH = 200, 20


def wnn(views: ViewSet, *, n_neighbors: int = 20, seed: int = 0) -> sparse.csr_array:
    """It ranks only each sample's nearest, so score it by precision and not by mAP."""
    if not views.is_complete:
        raise InputError("WNN cannot fuse views that lack samples")
    scanpy, muon = (from_extra(name, "peers", "the method wnn") for name in ("scanpy", "muon"))
    others = views.n_samples - 1
    with warnings.catch_warnings():
        # Of coming releases, and of the names of features, which are not used.
        warnings.simplefilter("ignore")
        modalities = {view.name: scanpy.AnnData(dense(view.matrix)) for view in views}
        for cells in modalities.values():
            # From 8,192 cells, its default is pynndescent, whose result scanpy 1.11 cannot read.
            scanpy.pp.neighbors(
                cells, n_neighbors, use_rep="X", random_state=seed, transformer="sklearn"
            )
        joint = muon.MuData(modalities)
        muon.pp.neighbors(
            joint,
            n_bandwidth_neighbors=min(_FOR_BANDWIDTH, others),
            n_multineighbors=min(_CANDIDATES, others),
            random_state=seed,
        )
    similarities = sparse.csr_array(joint.obsp["distances"])
    # Among identical samples, muon's bandwidth is zero.
    similarities.data = np.nan_to_num(1 - similarities.data)
    return similarities
