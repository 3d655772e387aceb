"""Each kind of run and figure of the AdaAM slides, on a slice of the real data."""

import numpy as np
import pytest
import yaml

from metricfuse import AdaAM
from metricfuse.evaluation.clustering import clustering_accuracy
from metricfuse.io import store
from metricfuse.io.tables import read_labels, read_table
from running import metricfuse_run, scores
from slices import slice_config

TARGETS = {"coil20": ("adaam pcan kmeans", []), "mnist": ("dn", [0]), "umist": ("consknn", [0])}


@pytest.fixture(scope="module")
def folder(tmp_path_factory, mirror):
    folder = tmp_path_factory.mktemp("adaam_paper")
    config = slice_config("adaam_paper", TARGETS, mirror, classes=3, per_class=30)
    config["experiments"]["mnist"]["figures"][0]["values"] = [40, 80]
    (folder / "config.yaml").write_text(yaml.safe_dump(config))
    metricfuse_run(folder, "adaam_paper")
    return folder


@pytest.mark.parametrize("target", TARGETS)
def test_each_target_stands_beside_the_slides(folder, target):
    row = scores(folder, target)[TARGETS[target][0].split()[0], "pixels", "subset", "acc_avg"]
    assert float(row["value"]) > 34
    assert float(row["published"]) > 0
    assert row["published"] in (folder / "results/adaam_paper/report.html").read_text()


def test_every_method_tells_three_objects_apart(folder):
    rows = [row for row in scores(folder, "coil20").values() if row["measure"] == "acc_avg"]
    assert len(rows) == 6
    assert all(float(row["value"]) > 50 for row in rows)


def test_held_back_samples_are_unseen_and_alone_are_scored(folder):
    dataset, run = folder / "results/datasets/coil20", folder / "results/coil20/runs/adaam/pixels"
    pixels = store.load(dataset / "features/pixels.npz")
    expected = AdaAM(3).fit(pixels["features"][:72]).transform(pixels["features"])
    found = store.load(run / "held_back/embedding.npz")["features"]
    np.testing.assert_allclose(found, expected, atol=1e-5)
    labels = read_labels(dataset / "labels.tsv", pixels.ids)[72:]
    rounds = store.load(run / "held_back/clusters.npz")["clusters"][:, 72:]
    accuracy = np.mean([clustering_accuracy(labels, clusters) for clusters in rounds])
    row = scores(folder, "coil20")["adaam", "pixels", "subset_held_back", "acc_avg"]
    assert row["value"] == f"{accuracy:.2f}"


def test_the_figures_hold_their_points(folder):
    sweep = read_table(folder / "results/umist/figures/sweep_n_neighbors.tsv")
    assert [point["x"] for point in sweep] == ["3", "5"]
    timed = read_table(folder / "results/mnist/figures/time.tsv")
    assert [point["x"] for point in timed] == ["40", "80"]
