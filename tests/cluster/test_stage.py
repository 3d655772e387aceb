import json
import re
from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

import metricfuse
from metricfuse import MetricFusion
from metricfuse.cluster import ensemble, levels
from metricfuse.cluster.stage import find_clusters
from metricfuse.data.view import ListView, ViewSet
from metricfuse.experiments.simulations import simulation
from metricfuse.graph.links import Links
from metricfuse.graph.walks import WalkGraph


def test_many_small_pieces_make_no_giant_cluster():
    n = 400
    positions = np.arange(n)[:, None] // 4 * 4 + (np.arange(n)[:, None] + [1, 2, 3]) % 4
    view = ListView(positions)
    given = Links.of(WalkGraph.of_lists(positions, 3)), ViewSet(view.ids, [view]), np.ones(1)
    found = find_clusters(*given, 5, 0)
    assert found.recommended == 100
    assert (found.labels[positions] == found.labels[:, None]).all()
    assert np.bincount(found.labels).max() < n / 3


def clusters_of(views, count):
    return MetricFusion(count).fit(views).labels_


@pytest.mark.parametrize("sizes", [[990, 10], [500, 490, 10], [900, 600, 480, 20]])
@pytest.mark.parametrize("is_told", [False, True])
def test_a_separate_class_of_one_percent_gets_its_own_cluster(sizes, is_told, blobs):
    views, labels = blobs(sizes, n_views=2, noise=0.5, width=20)
    found = clusters_of(views, len(sizes) if is_told else None)
    assert adjusted_rand_score(labels, found) == 1


@pytest.mark.parametrize("count", [1, 2, 3, 7, 19, 45, 100, 149, 150])
def test_any_count_can_be_had(count, blobs):
    assert len(set(clusters_of(blobs([50] * 3, noise=0.5)[0], count))) == count


def test_a_range_gives_its_best_number_and_the_evidence_for_each(desk):
    tables, classes = desk.groups(sizes=(40,) * 4, widths=(12, 12))
    result = desk.fuse(tables, "--clusters", "2-6", report=True)
    assert result.ari(classes) == 1
    evidence = json.loads(Path("out/summary.json").read_text())["evidence"]
    assert max("23456", key=evidence.__getitem__) == "4"
    assert re.search(r"clusters +2 +3 +4 +5 +6\n +evidence( +0\.\d\d){5}\n", result.out)
    assert "clusters: 2-6" in Path("out/config.yaml").read_text()
    assert len(set(desk.fuse(tables, "--clusters", "6-8").clusters.values())) in (6, 7, 8)
    assert "must run upwards" in desk.refused("fuse", "a.csv", "--clusters", "6-2")
    assert "cannot form 170" in desk.refused("fuse", "a.csv", "--clusters", "150-170")


@pytest.mark.parametrize("most", [3000, 60])
def test_a_large_graph_gives_the_same_clusters_from_its_fragments(most, blobs, monkeypatch):
    views, _ = blobs([700, 500, 300, 20], noise=0.9)
    whole = clusters_of(views, None)
    monkeypatch.setattr(ensemble, "_MAX_WHOLE", 100)
    monkeypatch.setattr(ensemble, "_MAX_FRAGMENTS", most)
    assert adjusted_rand_score(whole, clusters_of(views, None)) > 0.99


def nested_groups():
    """Three far groups, each of three nearer ones."""
    random, classes = np.random.default_rng(0), np.arange(360) % 9
    centres = 12 * np.eye(12)[classes // 3] + 5 * np.eye(12)[3 + classes]
    return [centres + random.normal(size=centres.shape) for _ in range(2)], classes


def test_groups_within_groups_give_nested_levels():
    views, classes = nested_groups()
    result = metricfuse.fuse(views, scaling="none")
    found = result.levels
    assert [level["clusters"] for level in result.summary["levels"]] == [3, 9]
    assert adjusted_rand_score(classes // 3, found["level_1"]) == 1
    assert adjusted_rand_score(classes, found["level_2"]) > 0.98
    assert sum(found[name].equals(result.clusters.rename(name)) for name in found) == 1
    asked = metricfuse.fuse(views, scaling="none", clusters=5).levels
    assert asked.nunique().tolist() == [3, 5, 9]
    assert len(asked.drop_duplicates()) == 9


@pytest.mark.parametrize("n_specimens", [8, 30])
def test_replicates_make_no_clusters(n_specimens, blobs):
    views, groups = blobs([n_specimens] * 3, n_views=2, noise=1.2, width=20)
    random, specimens = np.random.default_rng(1), np.repeat(np.arange(len(groups)), 5)
    repeated = [view[specimens] + 0.1 * random.normal(size=(len(specimens), 20)) for view in views]
    assert adjusted_rand_score(groups[specimens], clusters_of(repeated, None)) == 1


@pytest.mark.parametrize("lacking", [0.1, 0.3])
def test_samples_that_lack_a_view_neither_join_groups_nor_form_one(lacking):
    random, classes = np.random.default_rng(0), np.arange(600) % 4
    blurred, sharp = (
        pd.DataFrame(6 * np.eye(12)[own] + random.normal(size=(600, 12)))
        for own in (classes.clip(1), classes)
    )
    is_complete = random.random(600) > lacking
    found = clusters_of([blurred, sharp[is_complete]], 4)
    assert adjusted_rand_score(classes[is_complete], found[is_complete]) > 0.98


def test_a_class_that_always_lacks_a_view_keeps_its_cluster(blobs):
    views, labels = blobs([100, 100, 40], n_views=2, noise=0.6)
    tables = [pd.DataFrame(views[0]), pd.DataFrame(views[1])[labels < 2]]
    assert adjusted_rand_score(labels, clusters_of(tables, None)) > 0.98


def test_a_continuum_gets_a_few_parts_and_its_borders_low_confidence():
    random = np.random.default_rng(0)
    place = random.random((500, 1))
    views = [place * np.ones(6) + 0.05 * random.normal(size=(500, 6)) for _ in range(2)]
    result = metricfuse.fuse(views)
    assert result.summary["structure"] == "continuum"
    assert 2 <= result.summary["clusters"] == result.summary["suggested_clusters"] <= 8
    own = pd.Series(place[:, 0], result.clusters.index).groupby(result.clusters)
    from_middle = (own.rank(pct=True) - 0.5).abs()
    confidence = result.samples["confidence"]
    assert confidence[from_middle < 0.1].mean() > confidence[from_middle > 0.45].mean() + 0.1


def test_a_rare_class_beside_a_flat_cloud_is_not_lost_among_its_cuts():
    views, classes = simulation("clusters", "rare", 500, 0)
    found = clusters_of(views, None)
    assert np.array_equal(found == found[classes == 1][0], classes == 1)


def test_many_specimens_with_replicates_give_their_groups_and_are_a_level(blobs):
    views, groups = blobs([60] * 3, n_views=2, noise=1, width=20, seed=3)
    random, specimens = np.random.default_rng(1), np.repeat(np.arange(180), 5)
    result = metricfuse.fuse([x[specimens] + 0.1 * random.normal(size=(900, 20)) for x in views])
    assert result.summary["clusters"] == 3
    assert adjusted_rand_score(groups[specimens], result.clusters) > 0.95
    assert adjusted_rand_score(specimens, result.levels.iloc[:, -1]) > 0.95


def test_cuts_through_a_curve_are_few_though_many_would_be_stable(monkeypatch):
    views = simulation("continuum", "branches", 500, 22).views
    assert MetricFusion(random_state=22).fit(views).n_clusters_ <= levels.FEW
    monkeypatch.setattr(levels, "_TREE_LIKE", 2)
    assert MetricFusion(random_state=22).fit(views).n_clusters_ > levels.FEW


def test_a_pocket_between_two_far_groups_takes_no_cluster_from_two_near_ones():
    """Partitions put the pocket now on one side and now on the other, so the tree joins it last."""
    classes = np.repeat(np.arange(5), [60, 60, 60, 60, 6])
    strengths = 20 * np.eye(5) + 0.01
    strengths[[0, 1, 2, 3], [1, 0, 3, 2]] = 6
    strengths[4], strengths[:, 4] = [1, 0, 1, 0, 4], [1, 0, 1, 0, 4]
    weights = strengths[np.ix_(classes, classes)] * (1 - np.eye(246))
    positions = np.tile(np.arange(246, dtype=np.int32), (246, 1))
    links, view = Links(positions, weights.astype(np.float16), np.arange(246)), ListView(positions)
    found = find_clusters(links, ViewSet(view.ids, [view]), np.ones(1), 4, 0)
    assert adjusted_rand_score(classes[:240], found.labels[:240]) == 1
    for coarse, fine in pairwise(found.levels.values()):
        assert len(set(zip(coarse, fine, strict=True))) == fine.max() + 1


def test_a_class_of_identical_samples_is_not_taken_for_a_specimen(desk):
    tables, classes = desk.groups()
    for table in tables:
        table.iloc[:30] = table.iloc[0].to_numpy()
    assert adjusted_rand_score(classes, metricfuse.fuse(tables).clusters[classes.index]) == 1
