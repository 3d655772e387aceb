"""The default target, built in an empty folder by a wheel installed outside the checkout."""

import json
import re
import site
import subprocess
import sys
import venv
from functools import partial

import numpy as np
import pytest
from sklearn.datasets import load_digits

from browser import open_page
from metricfuse import CrossDiffusion, pairwise_distances
from metricfuse.evaluation.retrieval import retrieval_scores
from metricfuse.io import store
from metricfuse.io.tables import read_table
from running import ROOT, metricfuse_run, planned_jobs, scores

FUSED = "pixels+hog+profiles"
run_quietly = partial(subprocess.run, check=True, capture_output=True, text=True)


@pytest.fixture(scope="module")
def installed_command(tmp_path_factory):
    """Only metricfuse is installed anew: a .pth file lends the dependencies, offline."""
    folder = tmp_path_factory.mktemp("install")
    run_quietly([sys.executable, "-m", "build", "--no-isolation", "--outdir", folder, ROOT])
    venv.create(folder / "venv", symlinks=True)
    python, (wheel,) = folder / "venv/bin/python", folder.glob("*.whl")
    pip = [sys.executable, "-m", "pip", "--python", python]
    run_quietly([*pip, "install", "--no-deps", "--no-index", wheel])
    (packages,) = folder.glob("venv/lib/*/site-packages")
    (packages / "dependencies.pth").write_text("\n".join(site.getsitepackages()))
    found = run_quietly([python, "-c", "from metricfuse import cli; print(cli.snakefile())"])
    assert found.stdout.startswith(str(packages))
    return folder / "venv/bin/metricfuse"


@pytest.fixture(scope="module")
def built(tmp_path_factory, installed_command):
    folder = tmp_path_factory.mktemp("a user's folder")
    return folder, metricfuse_run(folder, command=installed_command)


@pytest.fixture
def folder(built):
    return built[0]


def test_the_first_command_compiles_nothing(installed_command, desk, monkeypatch):
    desk.fuse(desk.groups()[0])  # It writes the two files.
    monkeypatch.setenv("NUMBA_CACHE_DIR", "empty")
    done = run_quietly([installed_command, "fuse", "a.csv", "b.csv", "--out", "first"])
    assert "Clustering" in done.stderr
    assert "Compiling" not in done.stderr


def test_the_main_scores_are_printed(built):
    folder, output = built
    value = scores(folder, "digits")["crdp", FUSED, "", "map"]["value"]
    assert re.search(rf"^crdp +{re.escape(FUSED)} .* {value} ", output, re.MULTILINE)


def test_the_scores_have_their_columns_and_fusion_helps(folder):
    header = (folder / "results/digits/scores.tsv").read_text().splitlines()[0]
    assert header.startswith("dataset\tviews\tmethod\tvariant\tmeasure\tvalue\tpublished\t")
    value = {key: float(row["value"]) for key, row in scores(folder, "digits").items()}
    for view in FUSED.split("+"):
        assert value["crdp", FUSED, "", "map"] > value["single", view, "", "map"] + 10
    assert value["crdp", FUSED, "", "nmi"] > 80
    assert value["auto", FUSED, "", "nmi"] > 80
    assert value["adaam", "pixels", "", "acc_avg"] > 65


def test_the_workflow_computes_what_the_library_does(folder):
    x, labels = load_digits(return_X_y=True)
    expected = retrieval_scores(pairwise_distances(x), labels, is_distance=True).scores["map"]
    assert scores(folder, "digits")["single", "pixels", "", "map"]["value"] == f"{expected:.2f}"

    features = folder / "results/datasets/digits/features"
    views = [store.load(features / f"{view}.npz")["features"] for view in FUSED.split("+")]
    affinity = CrossDiffusion(metric=["euclidean", "cosine", "chi2"]).fit(views).affinity_
    run = folder / f"results/digits/runs/crdp/{FUSED}/standard"
    stored = store.load(run / "affinity.npz")
    np.testing.assert_allclose(stored["affinity"], affinity, rtol=1e-5)
    first = next(row for row in read_table(run / "neighbors.tsv") if row["id"] == stored.ids[0])
    assert (first["id"], first["neighbor"]) == (
        stored.ids[0],
        stored.ids[affinity[0, 1:].argmax() + 1],
    )


def test_the_report_is_self_contained(folder):
    page = (folder / "results/digits/report.html").read_text()
    links = re.findall(r'(?:src|href)="(.{5})', page)
    assert set(links) == {"data:"}
    assert len(links) > 100
    assert all(row["value"] in page for row in scores(folder, "digits").values())
    assert (folder / "results/digits/figures/convergence.png").stat().st_size > 5000
    provenance = json.loads((folder / "results/digits/provenance.json").read_text())
    assert provenance["methods"]["crdp"]["n_neighbors"] == 20


def test_the_report_fits_a_phone_and_paper(folder, page):
    open_page(page, folder / "results/digits/report.html")
    assert page.locator(".gallery .picture:visible").count() > 100


def test_a_second_run_does_nothing(folder, installed_command):
    assert "Nothing to be done" in metricfuse_run(folder, command=installed_command)


def test_changing_k_reruns_fusion_and_what_follows(folder, installed_command):
    change = ("--config", "methods={crdp: {n_neighbors: 10}}")
    jobs = planned_jobs(folder, *change, command=installed_command)
    assert sorted(rule for rule, _ in jobs) == [
        "collect_scores",
        "default",
        "embed_graph",
        "fuse",
        "kmeans",
        "list_neighbors",
        "score_clusters",
        "score_retrieval",
        "write_report",
    ]


def test_labels_reach_evaluation_only(tmp_path):
    jobs = planned_jobs(tmp_path)
    readers = {
        rule for rule, text in jobs if re.search(r"^    input: .*labels", text, re.MULTILINE)
    }
    assert readers == {"score_retrieval", "score_clusters", "write_report"}
