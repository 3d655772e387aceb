"""Workbooks, Parquet, NumPy, MATLAB and AnnData files."""

import pickle
import sys

import h5py
import numpy as np
import openpyxl
import pandas as pd
import pyarrow.parquet
import pytest
from scipy import sparse
from scipy.io import savemat

from metricfuse._core.errors import InputError
from metricfuse.data.join import join_views
from metricfuse.io import store
from metricfuse.io.layouts.read import read_columns, read_labels, read_views
from metricfuse.preparation.fitting import fit_preparation

LABELS = list("abc") * 4
NUMBERED = [str(number) for number in range(1, 13)]


def assert_holds(view, frame):
    assert view.ids == list(frame.index)
    np.testing.assert_allclose(sparse.csr_array(view.matrix).toarray(), frame, rtol=1e-14)


def cell(*items):
    return np.fromiter(items, object)


def test_each_sheet_of_numbers_is_a_view(frame, tmp_path):
    path = tmp_path / "study.xlsx"
    with pd.ExcelWriter(path) as writer:
        pd.DataFrame({"About": ["Made in Oslo"]}).to_excel(writer, sheet_name="notes", index=False)
        frame.to_excel(writer, sheet_name="rna", startrow=2, startcol=1)
        (2 * frame).T.to_excel(writer, sheet_name="protein")
        pd.DataFrame({"subtype": LABELS}, frame.index).to_excel(writer, sheet_name="clinic")
    rna, protein = read_views([str(path)])
    assert (rna.name, protein.source) == ("study_rna", f"{path}:protein")
    assert_holds(rna, frame)
    assert_holds(protein, 2 * frame)
    assert_holds(read_views([f"{path}:rna"])[0], frame)
    assert read_labels(str(path), rna.ids)[0] == LABELS
    assert read_labels(f"{path}:clinic:subtype", rna.ids)[0] == LABELS
    with pytest.raises(InputError, match="no sheet 'dna'; it has 'notes', 'rna'"):
        read_views([f"{path}:dna"])


def test_a_sheet_keeps_the_ids_it_shows_and_its_empty_cells(tmp_path):
    workbook = openpyxl.Workbook()
    for row in (["id", "x", "y"], [7, 1.5, 2], [12, 2.5, None]):
        workbook.active.append(row)
    workbook.active["A2"].number_format = "000"
    workbook.save(tmp_path / "ids.xlsx")
    (view,) = read_views([str(tmp_path / "ids.xlsx")])
    assert view.ids == ["007", "12"]
    np.testing.assert_array_equal(view.matrix, [[1.5, 2], [2.5, np.nan]])


@pytest.mark.parametrize("at_once", [1000, 2])
@pytest.mark.parametrize("form", ["index", "column", "text", "labelled"])
def test_parquet_columns(form, at_once, frame, tmp_path, monkeypatch):
    monkeypatch.setattr("metricfuse.io.formats.pandas_tables._COLUMNS_AT_ONCE", at_once)
    saved = {
        "index": frame,
        "column": frame.rename_axis("tumour").reset_index(),
        "text": frame.map(repr),
        "labelled": frame.assign(label=range(12), site="Oslo"),
    }
    saved[form].to_parquet(tmp_path / "x.parquet")
    (view,) = read_views([str(tmp_path / "x.parquet")])
    assert_holds(view, frame)
    assert view.columns == list(frame.columns)


@pytest.mark.parametrize("form", ["sliced", "filtered", "doubles", "stale", "folder", "feather"])
def test_a_named_column_gives_the_ids_of_parquet(form, frame, tmp_path):
    path = tmp_path / ("x.feather" if form == "feather" else "x.parquet")
    frame = frame.set_axis(range(700, 712))
    table = frame.rename_axis("id").reset_index()
    if form == "stale":
        stored = pyarrow.Table.from_pandas(table.assign(old=list("abcdefghijkl")).set_index("old"))
        pyarrow.parquet.write_table(stored.drop_columns("old").slice(1), path)
    elif form == "folder":
        path.mkdir()
        table[1:6].to_parquet(path / "part-0.parquet")
        table[6:].to_parquet(path / "part-1.parquet")
    elif form == "feather":
        table[1:].to_feather(path)
    elif form == "doubles":
        table[1:].astype(float).to_parquet(path, index=False)
    else:
        (table[1:] if form == "sliced" else table.iloc[[*range(1, 12)]]).to_parquet(path)
    assert_holds(read_views([str(path)])[0], frame[1:].rename(str))


def test_formulas_without_values_are_named_and_merged_cells_filled(tmp_path):
    workbook, path = openpyxl.Workbook(), str(tmp_path / "x.xlsx")
    for row in (["Study"], ["id", "x", "class"], ["a", 1, "ill"], ["b", 2], ["c", 3, "well"]):
        workbook.active.append(row)
    workbook.active.merge_cells("A1:C1")
    workbook.active.merge_cells("C3:C4")
    workbook.save(path)
    assert read_labels(f"{path}:class", list("abc"))[0] == ["ill", "ill", "well"]
    workbook.active["B4"] = "=B3*2"
    workbook.save(path)
    with pytest.raises(InputError, match="formula in B4 has no stored value"):
        read_views([path])


def test_parquet_vectors_lists_and_labels(frame, tmp_path):
    path, ids = str(tmp_path / "x.parquet"), list(frame.index)
    vectors = frame.to_numpy().tolist()
    columns = {"id": ids, "text": vectors, "image": [None, *vectors[1:]], "label": LABELS}
    pd.DataFrame(columns | {"near": [[ids[i - 1]] for i in range(12)]}).to_parquet(path)
    text, image = read_views([path])
    assert_holds(text, frame)
    assert [view.n_samples for view in join_views([text, image])] == [12, 11]
    assert read_labels(f"{path}:label", ids)[0] == LABELS
    assert read_views([f"{path}:near"])[0].matrix.ravel().tolist() == [11, *range(11)]


@pytest.mark.parametrize(("name", "module"), [("x.rds", "rdata"), ("x.h5ad", "anndata.io")])
def test_a_missing_extra_says_what_to_install(name, module, write, monkeypatch):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(InputError, match=r"pip install 'metricfuse\[formats\]'"):
        read_views([write("data", name)])


def test_bare_numpy_arrays(frame, tmp_path):
    np.save(tmp_path / "dense.npy", frame.to_numpy())
    np.save(tmp_path / "cubes.npy", frame.to_numpy().reshape(12, 2, 2))
    sparse.save_npz(tmp_path / "sparse.npz", sparse.csc_array(frame.to_numpy().T))
    views = read_views([str(tmp_path / name) for name in ("dense.npy", "cubes.npy", "sparse.npz")])
    for view in views:
        assert not view.has_ids
        assert_holds(view, frame.set_axis(NUMBERED))
    assert views[2].matrix.format == "csr"


def test_embeddings_of_different_samples_are_not_transposed_to_fit(tmp_path):
    for n in (30, 40):
        np.save(tmp_path / f"{n}.npy", np.random.default_rng(n).random((n, 8)))
    with pytest.raises(InputError, match=r"it has 40 and .*30\.npy has 30"):
        join_views(read_views([str(tmp_path / "30.npy"), str(tmp_path / "40.npy")]))


def test_named_arrays_with_ids_and_labels(frame, tmp_path):
    path, ids = str(tmp_path / "x.npz"), list(frame.index)
    np.savez(path, text=frame, image=frame.T, ids=ids, labels=np.eye(3)[np.arange(12) % 3])
    text, image = read_views([path])
    assert_holds(text, frame)
    assert_holds(image, frame)
    assert read_labels(path, ids[::-1])[0] == list("210") * 4
    with pytest.raises(InputError, match=r"no array 'audio'; it holds 'text \(12, 4\)'"):
        read_views([f"{path}:audio"])


def test_the_files_of_the_workflow(frame, tmp_path):
    path = tmp_path / "x.npz"
    graph = sparse.csr_array(np.eye(12, k=1) + np.eye(12, k=-1))
    features = sparse.csr_array(frame.to_numpy())
    store.save(path, frame.index, features=features, affinity=graph, convergence=np.ones(20))
    affinity, view = read_views([str(path)])
    assert_holds(view, frame)
    assert affinity.kind == "similarity"
    np.testing.assert_array_equal(affinity.matrix, graph.toarray())


def test_nothing_is_unpickled(tmp_path, write):
    marker = tmp_path / "ran"

    class Trap:
        def __reduce__(self):
            return marker.touch, ()

    np.save(tmp_path / "a.npy", cell(Trap()))
    np.savez(tmp_path / "b.npz", x=np.eye(2), ids=cell(Trap(), Trap()))
    write(pickle.dumps(Trap()), "c.pkl")
    write(pickle.dumps(Trap()), "d.npy")
    causes = {"a.npy": "pickled", "b.npz": "'ids'.*pickled", "c.pkl": "run code", "d.npy": "NumPy"}
    for name, cause in causes.items():
        with pytest.raises(InputError, match=cause):
            read_views([str(tmp_path / name)])
    assert not marker.exists()


def test_a_huge_array_is_refused_before_it_is_loaded(tmp_path):
    with (tmp_path / "huge.npy").open("wb") as file:
        header = {"descr": "<f8", "fortran_order": False, "shape": (10**6, 10**6)}
        np.lib.format.write_array_header_1_0(file, header)
    with pytest.raises(InputError, match=r"needs about 24,000\.0 GB of memory"):
        read_views([str(tmp_path / "huge.npy")])


@pytest.mark.parametrize(
    "extension",
    ["xlsx", "parquet", "npy", "npz", "mat", "h5ad", "h5", "rds", "qza", "mtx", "csv.gz"],
)
def test_a_damaged_file_is_named(extension, write):
    source = write(bytes(range(256)), f"broken.{extension}")
    with pytest.raises(InputError, match=f"broken.{extension}: "):
        read_views([source])
    with pytest.raises(InputError, match=f"broken.{extension}: "):
        read_labels(source, ["a"])


def test_a_cell_of_views_with_samples_in_columns(frame, tmp_path):
    path, values = str(tmp_path / "x.mat"), frame.to_numpy()
    savemat(path, {"X": cell(values.T, sparse.csc_array(values.T[:2]))})
    first, second = read_views([path])
    assert_holds(first, frame.set_axis(NUMBERED))
    assert_holds(second, frame.set_axis(NUMBERED).iloc[:, :2])
    assert read_views([f"{path}:X{{2}}"])[0].source == second.source == f"{path}:X.2"


def test_a_struct_with_ids_and_labels(frame, tmp_path):
    path = str(tmp_path / "x.mat")
    savemat(path, {"s": {"fea": frame.to_numpy(), "ids": cell(*frame.index), "gnd": [1.0, 2] * 6}})
    assert_holds(read_views([path])[0], frame)
    assert read_labels(path, list(frame.index))[0] == ["1", "2"] * 6


def test_odd_parts_do_not_spoil_a_matlab_file(frame, tmp_path):
    path = tmp_path / "x.mat"
    savemat(path, {"options": {}, "X": frame.to_numpy()})
    path.write_bytes(path.read_bytes() + bytes(range(40, 80)))
    for source in (str(path), f"{path}:X"):
        assert_holds(read_views([source])[0], frame.set_axis(NUMBERED))


def test_a_stack_of_images_along_the_last_axis(tmp_path):
    stack = np.random.default_rng(0).random((4, 5, 12))
    savemat(tmp_path / "x.mat", {"X": stack, "y": np.arange(12) % 2})
    np.save(tmp_path / "x.npy", stack)
    sources = [str(tmp_path / "x.mat"), str(tmp_path / "x.npy")]
    for view in read_views(sources, samples_in=[None, "columns"]):
        np.testing.assert_array_equal(view.matrix, stack.reshape(20, 12).T)


def test_hdf5_with_accents_and_columns(tmp_path):
    path, ids = str(tmp_path / "x.h5"), ["Müller", "Søren", "Éva"]
    with h5py.File(path, "w") as file:
        file["X"], file["ids"] = np.eye(3, 2), np.array([name.encode() for name in ids])
        file["time"], file["event"] = [5, 6, 7], [1, 0, 1]
    assert read_views([path])[0].ids == ids
    assert read_columns(f"{path}:time,event", ids[::-1])[0] == {
        "time": list("765"),
        "event": list("101"),
    }


def test_matlab_version_7_3(frame, tmp_path):
    path = str(tmp_path / "x.mat")
    with h5py.File(path, "w", userblock_size=512) as file:

        def variable(name, values, matlab_class="double"):
            file[name] = np.array(values).T
            file[name].attrs["MATLAB_class"] = np.bytes_(matlab_class)
            return file[name].ref

        columns = sparse.csc_array(frame.to_numpy())
        group = file.create_group("#refs#/sparse")
        group.attrs["MATLAB_sparse"] = np.uint64(12)
        group["data"] = columns.data
        group["ir"], group["jc"] = np.uint64(columns.indices), np.uint64(columns.indptr)
        names = [
            variable(f"#refs#/{s}", np.uint16([list(s.encode())]), "char") for s in frame.index
        ]
        for name, refs in {"X": [variable("#refs#/a", frame), group.ref], "ids": names}.items():
            file.create_dataset(name, data=[refs], dtype=h5py.ref_dtype)
        variable("y", [[1.0], [2.0]] * 6)
    dense, thin = read_views([path])
    assert_holds(dense, frame)
    assert_holds(thin, frame)
    assert dense.origin.notes == thin.origin.notes == ()
    assert read_labels(path, dense.ids)[0] == ["1", "2"] * 6


def test_anndata(frame, tmp_path):
    anndata = pytest.importorskip("anndata")
    path, values = str(tmp_path / "cells.h5ad"), frame.to_numpy()
    nearest = sparse.csr_array(2 * np.roll(np.eye(12), 1, 1) + np.roll(np.eye(12), 2, 1))
    anndata.AnnData(
        sparse.csr_matrix(values),
        obs=pd.DataFrame({"cell_type": pd.Categorical([None, *LABELS[1:]]), "age": 3}, frame.index),
        var=pd.DataFrame(index=frame.columns),
        layers={"doubled": 2 * values},
        obsm={"X_pca": values[:, :2]},
        obsp={"distances": nearest},
    ).write_h5ad(path)
    x, layer, pca, graph = read_views(
        [path, f"{path}:doubled", f"{path}:obsm/X_pca", f"{path}:distances"]
    )
    assert_holds(x, frame)
    assert_holds(layer, 2 * frame)
    assert_holds(pca, frame.iloc[:, :2])
    assert x.columns == list(frame.columns)
    assert (graph.kind, graph.matrix[0].tolist()) == ("neighbors", [2, 1])
    assert read_labels(path, x.ids)[0] == [None, *LABELS[1:]]
    with pytest.raises(InputError, match="no 'X_umap'; it has 'X', 'layers/doubled'"):
        read_views([f"{path}:X_umap"])


@pytest.mark.parametrize(
    ("file", "n_samples", "n_classes", "types"),
    [
        ("3sources/3Sources.mat", 169, 6, ["counts"] * 3),
        ("bbcsport/BBCSport.mat", 544, 5, ["counts"] * 2),
        ("handwritten/Handwritten.mat", 2000, 10, ["continuous"] * 6),
        ("umist/UMIST.mat", 575, 20, ["continuous"]),
    ],
)
def test_published_matlab_files(file, n_samples, n_classes, types, mirror):
    joined = join_views(read_views([str(mirror / file)]))
    assert {len(view.ids) for view in joined.views} == {n_samples}
    assert len(set(read_labels(str(mirror / file), joined.ids)[0])) == n_classes
    assert [fit_preparation(view).data_type for view in joined.views] == types


def test_the_arrays_of_one_new_sample(tmp_path):
    np.savez(tmp_path / "new.npz", text=[[1.0, 2, 3]], image=[[4.0, 5]], ids=["new"])
    views = read_views([str(tmp_path / "new.npz")])
    assert [(v.ids, v.matrix.shape) for v in views] == [(["new"], (1, 3)), (["new"], (1, 2))]
