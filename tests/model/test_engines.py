"""The choice of engine, and the path of large runs, with its thresholds lowered."""

import numpy as np
import pytest
import yaml

from metricfuse.auto import clusters
from metricfuse.cluster import neighbor_graph, spectrum
from metricfuse.fusion import engines
from metricfuse.fusion.auto import method as fusion
from metricfuse.io.model import load_model
from metricfuse.model import planning as searching
from metricfuse.model import refits
from metricfuse.neighbors import search as views
from metricfuse.own import geometry

SIZES = (500, 400, 300)


@pytest.fixture
def large(monkeypatch):
    """Treats a thousand samples as many."""
    for module, name in [
        (views, "MOST_SEARCHED_EXACTLY"),
        (fusion, "MOST_SEARCHED_EXACTLY"),
        (refits, "MOST_SAMPLES"),
        (searching, "MOST_SAMPLES"),
        (spectrum, "MOST_FOR_LANCZOS"),
        (neighbor_graph, "MOST_FOR_LANCZOS"),
        (clusters, "_MOST_FOR_RATIOS"),
    ]:
        monkeypatch.setattr(module, name, 800)
    monkeypatch.setattr(refits, "held_out_views", lambda *_: [])
    monkeypatch.setattr(geometry, "_by_distance", None)  # No view may be searched twice.


def pinned_engine(result):
    return yaml.safe_load((result.folder / "config.yaml").read_text())["fusions"]["fusion"][
        "engine"
    ]


@pytest.mark.parametrize("method", ["auto", "crdp"])
def test_a_large_run_searches_by_index_and_can_be_queried(desk, large, method):
    tables, classes = desk.groups(SIZES)
    new = tables[0].iloc[::40].rename(index=lambda name: f"new_{name}")
    tables[1] = tables[1].iloc[100:]
    options = ("--method", method, "--engine", "sparse")
    result = desk.fuse(tables, *options, report=method == "auto")
    assert result.ari(classes) > 0.95
    assert result.precision(classes) > 0.97
    assert "The approximate search found about" in result.out
    assert method != "auto" or "The search for neighbours was approximate" in result.report
    assert pinned_engine(result) == "sparse"

    model = load_model(result.folder / "model.npz")
    view = model.views[0]
    nearest = np.sort(np.linalg.norm(view.features - view.features[0], axis=1))
    assert view.scales[0] == pytest.approx(nearest[1 : model.n_neighbors + 1].mean(), rel=0.01)
    new.to_csv("new_a.csv")
    placed = desk.run("query", "out", "new_a.csv", "-", out="placed").clusters
    assert np.mean([c == result.clusters[name[4:]] for name, c in placed.items()]) > 0.9

    desk.monkeypatch.setenv("OMP_NUM_THREADS", "1")
    again = desk.fuse([table.iloc[::-1] for table in tables], *options, out="again")
    assert again.tables() == result.tables()


@pytest.mark.parametrize("method", ["auto", "crdp"])
def test_a_large_run_keeps_a_crowd_together_and_names_a_constant_view(desk, large, method):
    tables, classes = desk.groups(SIZES, widths=(8, 6, 3))
    for table in tables[:2]:
        table.iloc[:300] = table.iloc[0]
    tables[2].iloc[:] = 1.5
    result = desk.fuse(tables, "--method", method, "--engine", "sparse", "--clusters", 4)
    assert len({result.clusters[name] for name in classes.index[:300]}) == 1
    assert "all samples are identical in c" in result.err


@pytest.mark.parametrize("method", ["auto", "crdp"])
def test_the_engine_follows_the_free_memory_and_says_so(desk, monkeypatch, method):
    tables, classes = desk.groups()
    roomy = desk.fuse(tables, "--method", method)
    assert "The engine is exact" in roomy.err
    assert pinned_engine(roomy) == "exact"
    monkeypatch.setattr(engines, "available_memory", lambda: 1000)
    tight = desk.fuse(tables, "--method", method, out="tight")
    assert "The engine is sparse, as the exact one needs about" in tight.err
    assert pinned_engine(tight) == "sparse"
    assert tight.precision(classes) == pytest.approx(roomy.precision(classes), abs=0.02)


def test_a_method_without_a_sparse_engine_refuses_it(desk):
    message = desk.refused("fuse", "a.csv", "--method", "snf", "--engine", "sparse")
    assert "snf has no sparse engine" in message
