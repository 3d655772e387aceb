"""Each rule against the package whose numbers it promises."""

import os
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.io import loadmat
from sklearn import datasets
from sklearn.preprocessing import scale
from sklearn.utils import check_array

from metricfuse import SimilarityNetworkFusion

DEFAULTS = {"metric": "sqeuclidean", "n_neighbors": 20, "mu": 0.5, "n_iter": 20}


def split(features, parts):
    return np.array_split(scale(features), parts, axis=1)


def tumours(mirror):
    folder = mirror / "breast-tcga"
    tables = [pd.read_csv(folder / f"{v}.csv", index_col=0) for v in ("mrna", "mirna", "protein")]
    return [scale(table.loc[tables[2].index]) for table in tables]


def cell_of_views(path):
    return [scale(view.astype(float)) for view in loadmat(path)["X"].flat]


BUNDLED = {
    "cancer": lambda: (split(datasets.load_breast_cancer().data, 3), {}),
    "wine": lambda: (
        split(datasets.load_wine().data, 2),
        {"metric": "euclidean", "n_neighbors": 7, "mu": 0.3, "n_iter": 5},
    ),
    "digits": lambda: (split(datasets.load_digits().data[:300], 4), {"metric": "cosine"}),
    # Many flowers have the same two measurements, so neighbours tie.
    "iris": lambda: (split(datasets.load_iris().data, 2), {}),
}
MIRRORED = {
    "breast-tcga": lambda mirror: (tumours(mirror), {}),
    "msrc": lambda mirror: (cell_of_views(mirror / "msrc" / "MSRC-v5.mat"), {}),
    "3sources": lambda mirror: (cell_of_views(mirror / "3sources" / "3Sources.mat"), {}),
}


@pytest.fixture(params=[*BUNDLED, *MIRRORED])
def case(request):
    if request.param in BUNDLED:
        views, settings = BUNDLED[request.param]()
    else:
        views, settings = MIRRORED[request.param](request.getfixturevalue("mirror"))
    return views, DEFAULTS | settings


def assert_agrees(ours, theirs):
    largest = (theirs - np.diag(theirs.diagonal())).max()
    error = np.abs(ours - theirs).max() / largest
    print(f"largest error: {error:.1e} of the largest off-diagonal entry")
    assert error < 1e-4


def test_identity_rule_gives_the_numbers_of_snfpy(case, monkeypatch):
    compute = pytest.importorskip("snf.compute", reason="needs snfpy")
    # snfpy passes a keyword that scikit-learn has renamed.
    monkeypatch.setattr(
        compute, "check_array", lambda x, force_all_finite, **rest: check_array(x, **rest)
    )
    views, settings = case
    k = settings["n_neighbors"]
    affinities = compute.make_affinity(
        views, metric=settings["metric"], K=k, mu=settings["mu"], normalize=False
    )
    theirs = compute.snf(affinities, K=k, t=settings["n_iter"])
    assert_agrees(SimilarityNetworkFusion("identity", **settings).fit(views).affinity_, theirs)


@pytest.mark.skipif(
    not os.environ.get("SNF2_PYTHON"), reason="needs snf2, on Python 3.12: run make test-snf2"
)
def test_half_diagonal_rule_gives_the_numbers_of_snf2(case, tmp_path):
    views, settings = case
    source, target = tmp_path / "views.npz", tmp_path / "fused.npy"
    np.savez(source, *views)
    oracle = Path(__file__).with_name("snf2_oracle.py")
    arguments = [oracle, source, target, *map(str, settings.values())]
    subprocess.run([os.environ["SNF2_PYTHON"], *arguments], check=True)
    assert_agrees(SimilarityNetworkFusion(**settings).fit(views).affinity_, np.load(target))
