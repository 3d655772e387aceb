"""The target multiview on a slice of its real data."""

import numpy as np
import pandas as pd
import pytest
import yaml

from metricfuse import MetricFusion
from metricfuse.io import store
from metricfuse.io.tables import read_table
from running import metricfuse_run, planned_jobs, scores
from slices import slice_config

TARGETS = {"breast-tcga": ("crdp auto", [0]), "bbcsport": ("concat snfpy", [])}


@pytest.fixture(scope="module")
def folder(tmp_path_factory, mirror):
    folder = tmp_path_factory.mktemp("multiview")
    config = slice_config("multiview", TARGETS, mirror, classes=3, per_class=30)
    for experiment in config["experiments"].values():
        experiment["measures"] = ["map"]
    tumours = config["experiments"]["breast-tcga"]
    for runs in tumours["runs"] + tumours["figures"][0]["runs"]:
        runs["views"] = ["mrna+protein"]
    (folder / "config.yaml").write_text(yaml.safe_dump(config))
    clusters = "results/breast-tcga/runs/auto/mrna+protein/standard/clusters.tsv"
    metricfuse_run(folder, "multiview", clusters)
    return folder


@pytest.mark.parametrize("target", TARGETS)
def test_tables_and_labels_line_up(folder, target):
    assert all(float(row["value"]) > 38 for row in scores(folder, target).values())


def test_shuffled_views_harm_crdp_and_are_named_by_auto(folder):
    rows = scores(folder, "breast-tcga")

    def loss(method):
        whole, shuffled = (
            rows[method, "mrna+protein", v, "map"] for v in ("subset", "subset_shuffled")
        )
        return float(whole["value"]) - float(shuffled["value"])

    assert loss("crdp") > 5
    assert loss("auto") < 2
    weights = read_table(folder / "results/breast-tcga/figures/weights.tsv")
    assert ["agrees with no other" in row["line"] for row in weights] == [False, False, True, True]


def test_the_workflow_clusters_as_the_estimator_does(folder, mirror):
    run = folder / "results/breast-tcga/runs/auto/mrna+protein/standard"
    ids = store.load(run / "affinity.npz").ids
    files = (mirror / f"breast-tcga/{view}.csv" for view in ("mrna", "protein"))
    views = [pd.read_csv(file, index_col=0).loc[ids] for file in files]
    model = MetricFusion(3, "auto", scaling="auto", n_resamples=0).fit(views)
    np.testing.assert_allclose(store.load(run / "affinity.npz")["affinity"], model.affinity_)
    assert store.load(run / "clusters.npz")["clusters"][0].tolist() == model.labels_.tolist()


def test_without_a_mirror_the_tumours_are_left_out(tmp_path):
    jobs = planned_jobs(tmp_path, "multiview")
    (summary,) = (text for rule, text in jobs if rule == "summarise_group")
    assert "results/handwritten/scores.tsv" in summary
    assert "breast-tcga" not in summary
