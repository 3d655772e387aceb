import io
import subprocess
import sys
import tarfile
import zipfile

import numpy as np
import pytest
from PIL import Image
from scipy import sparse

from metricfuse import InputError
from metricfuse.io import store
from metricfuse.io.archives import matching_files
from metricfuse.io.atomic import replacing, write_text
from metricfuse.io.datasets.blocks import merged_features, sample_block
from metricfuse.io.datasets.samples import Sample, in_hash_order, save_samples
from metricfuse.io.images import StoredImages
from metricfuse.io.tables import read_labels


def test_a_failed_write_keeps_the_old_file_and_leaves_nothing_else(tmp_path):
    path = tmp_path / "a.txt"
    path.write_text("old")

    def fail_halfway():
        with replacing(path) as temporary:
            temporary.write_text("ne")
            raise OSError("disk full")

    with pytest.raises(OSError, match="disk full"):
        fail_halfway()
    assert path.read_text() == "old"
    assert list(tmp_path.iterdir()) == [path]


def test_a_write_removes_what_a_killed_write_of_the_same_file_left(tmp_path):
    killed = (
        "import os, sys; from metricfuse.io.atomic import replacing\n"
        "with replacing(sys.argv[1]) as one, replacing(sys.argv[2]) as other:\n"
        "    one.write_text('a'); other.write_text('b'); os.kill(os.getpid(), 9)"
    )
    subprocess.run([sys.executable, "-c", killed, "a[1].txt", "b.txt"], cwd=tmp_path)
    assert sorted(path.read_text() for path in tmp_path.iterdir()) == ["a", "b"]
    write_text(tmp_path / "a[1].txt", "whole")
    assert sorted(path.read_text() for path in tmp_path.iterdir()) == ["b", "whole"]


def test_blocks_of_samples_may_be_empty_but_not_of_different_widths(tmp_path):
    samples = store.Stored(tmp_path, ["a", "b"], {"pixels": np.arange(8).reshape(2, 2, 2)})
    blocks = [sample_block(samples, block, 3) for block in range(3)]
    assert [block.ids for block in blocks] == [[], ["a"], ["b"]]
    for block in blocks[1:]:
        block.arrays["features"] = block["pixels"].reshape(1, -1)
    ids, features = merged_features(blocks)
    assert (ids, features.tolist()) == (["a", "b"], [[0, 1, 2, 3], [4, 5, 6, 7]])
    blocks[2].arrays["features"] = np.ones((1, 5))
    with pytest.raises(InputError, match="'a' and 'b' differ in size"):
        merged_features(blocks)


def test_dense_and_sparse_arrays_come_back_with_their_ids(tmp_path):
    matrix = np.array([[0, 1.5], [2, 0]])
    store.save(tmp_path / "a.npz", ["007", "é"], dense=matrix, thin=sparse.csc_matrix(matrix))
    stored = store.load(tmp_path / "a.npz")
    assert stored.ids == ["007", "é"]
    assert (stored["thin"].toarray() == matrix).all()
    assert stored["dense"][::-1, ::-1].tolist() == [[0, 2], [1.5, 0]]


@pytest.mark.parametrize(
    ("members", "message"),
    [
        ({"format_version": 2, "ids": ["a"]}, "format version 2; upgrade"),
        ({"format_version": 1, "ids": np.array([{}], object)}, "not a readable"),
        ({"x": [1]}, "not a readable"),
    ],
)
def test_newer_pickled_and_foreign_files_are_refused(tmp_path, members, message):
    np.savez(tmp_path / "a.npz", **members)
    with pytest.raises(InputError, match=message):
        store.load(tmp_path / "a.npz")


def test_labels_are_joined_by_id_and_stay_text(tmp_path):
    path = tmp_path / "labels.tsv"
    path.write_bytes(b"\xef\xbb\xbfid\tlabel\r\nNA\t01\r\n\r\n007\t1\r\n")
    assert read_labels(path, ["007", "NA"]) == ["1", "01"]
    with pytest.raises(InputError, match="lacks 1 samples, such as '7'"):
        read_labels(path, ["7"])


def test_an_archive_writes_nothing_and_its_links_are_not_followed(tmp_path, monkeypatch):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as inner:
        link, file = tarfile.TarInfo("link"), tarfile.TarInfo("../from_tar")
        link.type, link.linkname, file.size = tarfile.SYMTYPE, "../secret", 3
        inner.addfile(link)
        inner.addfile(file, io.BytesIO(b"tar"))
    (tmp_path / "secret").write_text("secret")
    folder = tmp_path / "work"
    folder.mkdir()
    with zipfile.ZipFile(folder / "a.zip", "w") as outer:
        outer.writestr("../from_zip", "zip")
        outer.writestr("inner.tar.gz", packed.getvalue())
    monkeypatch.chdir(folder)
    assert [content for _, content in matching_files(folder / "a.zip", ".*")] == [b"zip", b"tar"]
    assert {path.name for path in tmp_path.rglob("*")} == {"secret", "work", "a.zip"}


def test_sample_order_depends_on_ids_and_seed_alone():
    samples = [Sample(f"s{i}", str(i // 20), None) for i in range(200)]
    ordered = in_hash_order(samples, seed=0)
    assert ordered == in_hash_order(samples[::-1], seed=0)
    assert ordered != in_hash_order(samples, seed=1)
    labels = np.array([sample.label for sample in ordered])
    assert (labels[1:] == labels[:-1]).mean() < 0.2
    with pytest.raises(InputError, match="'s0' twice"):
        in_hash_order([*samples, samples[0]], seed=0)


def test_image_files_are_decoded_on_demand_and_stored_without_labels(tmp_path):
    file = io.BytesIO()
    Image.new("RGB", (3, 2), "white").convert("P").save(file, "gif")
    samples = [Sample("good", "cat", file.getvalue()), Sample("bad", "dog", b"no image")]
    save_samples(samples, tmp_path / "samples.npz", tmp_path / "labels.tsv")
    stored = store.load(tmp_path / "samples.npz")
    assert set(stored.arrays) == {"encoded", "offsets", "n_classes"}
    assert StoredImages(stored)[0].tolist() == [[255] * 3] * 2
    with pytest.raises(InputError, match="'bad' is not a readable image"):
        StoredImages(stored)[1]
