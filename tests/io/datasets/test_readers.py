import io
import tarfile
import zipfile
from collections import Counter
from pkgutil import resolve_name

import numpy as np
import pytest
import yaml

from metricfuse import InputError
from metricfuse.experiments.readers import READERS
from metricfuse.io.datasets.image_archives import read_caltech101, read_ukbench
from running import ROOT

SOURCES = yaml.safe_load((ROOT / "resources/sources.yaml").read_text())["sources"]


@pytest.mark.parametrize("name", READERS)
def test_each_reader_finds_the_stated_samples_and_classes(mirror, name):
    reader = READERS[name]
    files = [mirror / SOURCES[source][-1]["file"] for source in reader.sources]
    samples = resolve_name(reader.function)(*files)
    expected = (280, 70) if name == "ukbench" else (reader.n_samples, reader.n_classes)
    assert (len(samples), len({sample.label for sample in samples} - {""})) == expected
    assert len({sample.id for sample in samples}) == len(samples)
    if isinstance(samples[0].image, np.ndarray):
        assert 200 < max(sample.image.max() for sample in samples) <= 255
    if name == "mpeg7":
        assert set(Counter(sample.label for sample in samples).values()) == {20}


def test_the_published_caltech_zip_gives_the_twelve_classes_alone(tmp_path):
    inner = io.BytesIO()
    with tarfile.open(fileobj=inner, mode="w:gz") as tar:
        for kind in ("Faces", "Faces_easy", "accordion", "rhino"):
            tar.addfile(tarfile.TarInfo(f"101_ObjectCategories/{kind}/image_0001.jpg"))
    with zipfile.ZipFile(tmp_path / "caltech-101.zip", "w") as archive:
        archive.writestr("caltech-101/101_ObjectCategories.tar.gz", inner.getvalue())
        archive.writestr("__MACOSX/caltech-101/._101_ObjectCategories.tar.gz", "a resource fork")
    samples = read_caltech101(tmp_path / "caltech-101.zip")
    assert [sample.id for sample in samples] == ["Faces/image_0001", "rhino/image_0001"]


def test_the_ukbench_zip_is_checked_by_its_count(tmp_path):
    path = tmp_path / "ukbench.zip"
    with zipfile.ZipFile(path, "w") as archive:
        for number in range(1, 10_200):
            archive.writestr(f"full/ukbench{number:05}.jpg", "")
        archive.writestr("thumbnails/ukbench00000.jpg", "")
    with pytest.raises(InputError, match="holds 10,199 images, not 10,200"):
        read_ukbench(path)
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr("full/ukbench00000.jpg", "")
    assert set(Counter(sample.label for sample in read_ukbench(path)).values()) == {4}
