"""Distances, similarities and neighbour lists, for a fit and for new samples."""

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist

from metricfuse._core.errors import InputError
from metricfuse.io.reading.read import read_views

LOWER = np.tri(12, dtype=bool)


@pytest.fixture
def distances(frame):
    return pd.DataFrame(cdist(frame, frame), frame.index, frame.index)


SAVED = {
    "whole": lambda d: d.to_csv(),
    "columns in another order": lambda d: d.iloc[:, ::-1].to_csv(),
    "lower triangle": lambda d: d.where(LOWER).to_csv(),
    "upper triangle, no diagonal": lambda d: d.mask(LOWER).to_csv(),
    "triangle of zeros": lambda d: d.where(LOWER, 0).to_csv(),
    "ragged triangle": lambda d: "\n".join(
        line.rstrip(",") for line in d.where(LOWER).to_csv().splitlines()
    ),
    "header mangled by R": lambda d: d.rename(columns=lambda s: s.replace("-", ".")).to_csv(),
    "short header": lambda d: d.to_csv(index_label=False),
    "header alone": lambda d: d.to_csv(index=False),
    "row names alone": lambda d: d.to_csv(header=False),
}


@pytest.mark.parametrize("kind", [None, "distance"])
@pytest.mark.parametrize("form", SAVED)
def test_distances_are_recognised_aligned_and_completed(form, kind, distances, write):
    (view,) = read_views([write(SAVED[form](distances))], kinds=[kind])
    assert view.kind == "distance"
    assert view.ids == list(distances.index)
    np.testing.assert_array_equal(view.matrix, distances)


@pytest.mark.parametrize("ids", [range(12), range(1, 13), range(990, 870, -10)])
def test_distances_with_numeric_ids(ids, distances, write):
    table = distances.set_axis(ids).set_axis(ids, axis=1)
    for text in (table.to_csv(), table.to_csv(index_label="id"), table.to_csv(index_label=False)):
        (view,) = read_views([write(text)])
        assert (view.kind, view.ids) == ("distance", list(map(str, ids)))
        np.testing.assert_array_equal(view.matrix, distances)


def test_a_bare_square_is_distances_only_if_it_is_symmetric(distances, write):
    noise = pd.DataFrame(np.random.default_rng(0).random((12, 12)))
    for table, kind in ((distances, "distance"), (noise, "features")):
        assert read_views([write(table.to_csv(index=False, header=False))])[0].kind == kind


def test_asymmetric_distances_are_averaged_with_a_note(distances, write):
    (view,) = read_views([write((distances * np.where(LOWER, 1.1, 0.9)).to_csv())])
    np.testing.assert_allclose(view.matrix, distances)
    assert "mean" in " ".join(view.notes)


def test_the_diagonal_tells_similarities_from_distances(distances, write):
    similarities = write(np.exp(-distances).to_csv(), "similar.csv")
    assert read_views([similarities])[0].kind == "similarity"
    with pytest.raises(InputError, match=r"diagonal.*holds similarities"):
        read_views([similarities], kinds=["distance"])
    with pytest.raises(InputError, match=r"diagonal is zero.*like distances"):
        read_views([write(distances.to_csv())], kinds=["similarity"])


def test_a_graph_with_a_zero_diagonal_needs_its_kind(distances, write):
    source = write(((distances > 0) & (distances < 1.5)).astype(int).to_csv())
    with pytest.raises(InputError, match="give its kind"):
        read_views([source])
    assert "diagonal is zero" in read_views([source], kinds=["similarity"])[0].notes[0]


def test_negative_correlations_count_as_zero(frame, write):
    (view,) = read_views([write(frame.T.corr().to_csv())])
    np.testing.assert_allclose(view.matrix, frame.T.corr().clip(lower=0))
    assert "negative" in view.notes[-1]


@pytest.mark.parametrize(("value", "cause"), [(np.nan, "finite"), (-1, "negative")])
def test_a_bad_distance_is_named(value, cause, distances, write):
    distances.iloc[1, 2] = distances.iloc[2, 1] = value
    with pytest.raises(InputError, match=f"sample 's-1', column 's-2'.*{cause}"):
        read_views([write(distances.to_csv())])


def test_rows_and_columns_must_name_the_same_samples(distances, write):
    with pytest.raises(InputError, match="only the rows have 's-3'"):
        read_views([write(distances.rename(columns={"s-3": "other"}).to_csv())])


LISTS = {
    "wide": "a,b,c\nb,c,\nc,d,a\nd,a,b\n",
    "wide with header": "id,n1,n2\na,b,c\nb,c,NA\nc,d,a\nd,a,b\n",
    "wide with numbered header": ",0,1\na,b,c\nb,c,\nc,d,a\nd,a,b\n",
    "itself first": "a a b c\nb b c\nc c d a\nd d a b\n",
    "long": "id\trank\tneighbor\tscore\na\t10\tc\t.1\na\t9\tb\t.2\nb\t1\tc\t1\n"
    "c\t1\td\t1\nc\t2\ta\t1\nd\t1\ta\t1\nd\t2\tb\t1\n",
    "long by score": "id;neighbour;score\na;c;0,1\na;b;0,2\nb;c;1\nc;d;2\nc;a;1\nd;b;1\nd;a;3\n",
    "positions from 0": "a 1 2\nb 2 -1\nc 3 0\nd 0 1\n",
    "positions from 1": "a 2 3\nb 3 0\nc 4 1\nd 1 2\n",
}


@pytest.mark.parametrize("form", LISTS)
def test_neighbor_lists(form, write):
    for kind in ["neighbors"] if "positions" in form else ["neighbors", None]:
        (view,) = read_views([write(LISTS[form])], kinds=[kind])
        assert (view.kind, view.ids) == ("neighbors", list("abcd"))
        assert view.matrix.tolist() == [[1, 2], [2, -1], [3, 0], [0, 1]]


def test_the_result_of_a_neighbor_search_is_recognised(distances, tmp_path):
    found = np.argsort(distances.to_numpy())[:, :5]
    np.save(tmp_path / "found.npy", found)
    np.savetxt(tmp_path / "found.txt", found + 1, fmt="%d")
    for view in read_views([str(tmp_path / "found.npy"), str(tmp_path / "found.txt")]):
        assert view.kind == "neighbors"
        np.testing.assert_array_equal(view.matrix, found[:, 1:])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("id,n1\na,B\nb,A\n", "differ only in case"),
        ("id,n1\na,x\nb,y\n", "name samples such as 'x'"),
        ("id,rank,neighbor\nA,1,b\na,2,c\nb,1,a\nb,2,c\n", "'A' in some lines, but 'a'"),
        ("a,1,0\nb,0,7\n", "position 7"),
        ("id,rank,neighbor\na,first,b\n", "line 2: 'first'"),
    ],
)
def test_faulty_lists(text, cause, write):
    with pytest.raises(InputError, match=cause):
        read_views([write(text)], kinds=["neighbors"])


def test_published_ranked_lists(mirror):
    (view,) = read_views([str(mirror / "ukbench" / "ukbench_rank_voc.txt")], kinds=["neighbors"])
    same_object = view.matrix[:, :3] // 4 == np.arange(10_200)[:, None] // 4
    assert 1 + same_object.sum(axis=1).mean() == pytest.approx(3.54, abs=0.01)


def test_new_samples_against_fitted_ones(distances, write):
    fitted, new = list(distances.index[8::-1]), distances.iloc[9:]
    for table in (new, new.T):
        (view,) = read_views([write(table.to_csv())], kinds=["distance"], against=[fitted])
        assert (view.ids, view.columns, view.is_query) == (list(new.index), fitted, True)
        np.testing.assert_array_equal(view.matrix, new[fitted])
    with pytest.raises(InputError, match="lacks 1: 's-0'"):
        read_views([write(new.iloc[:, 1:].to_csv())], kinds=["distance"], against=[fitted])


def test_new_samples_against_fitted_ones_without_ids(tmp_path):
    np.save(tmp_path / "new.npy", [[10.0, 20, 30]])
    source = [str(tmp_path / "new.npy")]
    (view,) = read_views(source, kinds=["distance"], against=[["2", "3", "1"]])
    assert view.matrix.tolist() == [[20, 30, 10]]
    with pytest.raises(InputError, match="needs a header"):
        read_views(source, kinds=["distance"], against=[["a", "b", "c"]])


def test_lists_of_fitted_samples(write):
    source = write("id,first,second\nx,c,a\ny,b,\n")
    (view,) = read_views([source], kinds=["neighbors"], against=[["a", "b", "c"]])
    assert (view.ids, view.matrix.tolist()) == (["x", "y"], [[2, 0], [1, -1]])
