"""The figures that docs/commands.md gives for public data. `pytest -s` prints them."""

import numpy as np
import pandas as pd
import pytest
from scipy.io import loadmat
from sklearn.metrics import normalized_mutual_info_score

import metricfuse


def nmi(result, classes):
    return 100 * normalized_mutual_info_score(classes, pd.Series(result.clusters)[classes.index])


def matlab_tables(file):
    data = loadmat(file)
    labels = data["y" if "y" in data else "Y"].ravel()
    ids = pd.Index([f"s{number}" for number in range(len(labels))], name="id")
    tables = [pd.DataFrame(view, ids).add_prefix(f"v{n}_") for n, view in enumerate(data["X"].flat)]
    return tables, pd.Series(labels, ids)


def show(capsys, **figures):
    with capsys.disabled():
        print({name: round(float(value), 1) for name, value in figures.items()})


def test_tumours_without_protein_data_are_clustered_too(desk, mirror, capsys):
    files = [mirror / f"breast-tcga/{name}.csv" for name in ("mrna", "mirna", "protein", "subtype")]
    *tables, subtypes = (pd.read_csv(file, index_col=0, dtype=str) for file in files)
    subtypes = subtypes["subtype"]
    result = desk.run("fuse", *files[:3], "--labels", files[3], "--clusters", 3, report=True)
    overall, lacking = nmi(result, subtypes), nmi(result, subtypes.drop(tables[2].index))
    show(capsys, nmi=overall, nmi_without_protein=lacking)
    assert len(result.clusters) == 220
    assert overall >= 45
    assert lacking >= 40
    (line,) = (line for line in result.out.splitlines() if "Fusion, samples that lack" in line)
    assert line.split()[-4::2] == ["70", f"{lacking:.1f}"]

    shuffled = [table.sample(frac=1, random_state=seed) for seed, table in enumerate(tables)]
    assert desk.fuse(shuffled, "--clusters", 3, out="shuffled").tables() == result.tables()


def test_query_is_as_precise_as_a_fit_on_everything(desk, mirror, capsys):
    tables, classes = matlab_tables(mirror / "handwritten/Handwritten.mat")
    new = classes.sample(frac=0.2, random_state=0).index
    whole = desk.fuse(tables, "--clusters", 10, out="whole")
    desk.fuse([table.drop(new) for table in tables], "--clusters", 10, out="fit")
    placed = desk.run("query", "fit", *desk.write([table.loc[new] for table in tables]))
    precisions = [100 * result.precision(classes, new) for result in (whole, placed)]
    show(capsys, fit_on_everything=precisions[0], query=precisions[1])
    assert precisions[1] >= precisions[0] - 2
    assert nmi(placed, classes[new]) >= nmi(whole, classes[new]) - 5


@pytest.mark.parametrize("file", ["msrc/MSRC-v5.mat", "3sources/3Sources.mat"])
def test_a_third_of_each_view_can_be_missing(desk, mirror, capsys, file):
    tables, classes = matlab_tables(mirror / file)
    held = np.random.default_rng(0).random((len(tables), len(classes))) > 1 / 3
    held[0, ~held.any(axis=0)] = True
    count = classes.nunique()
    whole = desk.fuse(tables, "--clusters", count, out="whole")
    partial = desk.fuse(
        [t[rows] for t, rows in zip(tables, held, strict=True)], "--clusters", count
    )
    precisions = [100 * result.precision(classes) for result in (whole, partial)]
    scores = [nmi(result, classes) for result in (whole, partial)]
    show(capsys, whole=precisions[0], partial=precisions[1], nmi=scores[0], partial_nmi=scores[1])
    assert precisions[1] >= 0.9 * precisions[0]
    assert scores[1] >= 0.8 * scores[0]


@pytest.fixture
def tumours(mirror):
    folder = mirror / "studies/tcga-brca348"
    layers = ("mrna", "methy", "mirna", "protein")
    views = {name: pd.read_csv(folder / f"{name}.csv.gz", index_col=0) for name in layers}
    return views, pd.read_csv(folder / "labels.tsv", sep="\t", index_col=0)


def test_basal_tumours_lack_the_oestrogen_receptor(tumours):
    views, known = tumours
    result = metricfuse.fuse(views, covariates=known, survival="time,event")
    assert result.summary["structure"] == "clusters"
    basal = result.clusters[known.index[known["label"] == "Basal"]].mode()[0]
    low = result.markers.query(f"cluster == {basal} and direction == 'low'")
    assert {"ESR1", "ER.alpha"} <= set(low["feature"])
    lifelines = pytest.importorskip("lifelines.statistics")
    known = known.dropna(subset=["time", "event"])
    test = lifelines.multivariate_logrank_test(
        known["time"], result.clusters[known.index], known["event"]
    )
    assert result.summary["log_rank"]["statistic"] == pytest.approx(test.test_statistic)


@pytest.mark.parametrize("n_shifted", [2, 4])
def test_a_batch_in_the_tumours_is_named_and_removed(tumours, n_shifted):
    views, known = tumours
    batch = pd.Series(
        np.random.default_rng(0).permutation(len(known)) % 2, known.index, name="batch"
    )
    shifted = views | {
        name: view + np.outer(batch[view.index], view.std())
        for name, view in list(views.items())[:n_shifted]
    }
    options = {"labels": known["label"], "clusters": 4}
    with pytest.warns(UserWarning, match="coincide with 'batch'"):
        metricfuse.fuse(shifted, covariates=batch, **options)
    runs = metricfuse.fuse(views, **options), metricfuse.fuse(shifted, batch=batch, **options)
    clean, mended = (run.summary["scores"][-1]["nmi"] for run in runs)
    print(f"NMI without a batch {clean:.1f}, and after its removal {mended:.1f}")
    assert mended > clean - 4


def test_blood_cells_form_clusters(mirror):
    files = [mirror / f"studies/cite-pbmc/{name}.h5ad" for name in ("rna", "adt")]
    found = metricfuse.fuse(files).summary
    assert (found["structure"], found["warnings"]) == ("clusters", [])
