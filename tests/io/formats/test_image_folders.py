import numpy as np
import pytest
from PIL import Image

from metricfuse._core.errors import InputError
from metricfuse.data.join import join_views
from metricfuse.io.reading.read import read_labels, read_views


@pytest.fixture
def folder(tmp_path):
    """Stripes in two directions, in several sizes, depths and formats."""
    for direction in ("across", "down"):
        (tmp_path / "photos" / direction).mkdir(parents=True)
        for number, (extension, mode) in enumerate([("png", "RGBA"), ("JPG", "RGB"), ("tif", "")]):
            side = 48 + 16 * number
            stripes = np.tile(np.where(np.arange(side) * 8 // side % 2, 200, 50), (side, 1))
            stripes = stripes.T if direction == "across" else stripes
            picture = Image.fromarray(np.uint16(stripes * 200))
            if mode:
                picture = Image.fromarray(np.uint8(stripes)).convert(mode)
            picture.save(tmp_path / "photos" / direction / f"{direction}{number}.{extension}")
    (tmp_path / "photos" / "README.txt").write_text("Stripes")
    (tmp_path / "photos" / "._down0.png").write_text("Left by macOS")
    return tmp_path / "photos"


def test_each_descriptor_is_a_view_that_tells_the_subfolders_apart(folder):
    joined = join_views(read_views([str(folder)], descriptors=["pixels", "hog", "gist"]))
    labels = np.array(read_labels(str(folder), joined.ids)[0])
    assert sorted(labels) == ["across"] * 3 + ["down"] * 3
    assert [view.name for view in joined.views] == ["photos_pixels", "photos_hog", "photos_gist"]
    for view in joined.views:
        assert view.images == [folder / sample for sample in joined.ids]
        assert "'README.txt'" in view.notes[0]
        distances = np.linalg.norm(view.matrix[:, None] - view.matrix, axis=2)
        assert (labels[np.argsort(distances)[:, :3]] == labels[:, None]).all()


def test_images_take_the_names_that_a_table_gives_them(folder, write):
    table = write("id,size\ndown0,1.5\nacross2,2.5\n")
    joined = join_views(read_views([f"{folder}:lbp", table]))
    assert len(joined.ids) == 6
    assert [joined.views[0].images[row].stem for row in joined[1].rows] == joined.views[1].ids


def test_faults_name_the_image_or_descriptor(folder, tmp_path):
    with pytest.raises(InputError, match="unknown descriptor 'surf'"):
        read_views([f"{folder}:surf"])
    with pytest.raises(InputError, match="cannot place new"):
        read_views([f"{folder}:sift_bag"], against=[["a"]])
    (folder / "down" / "torn.png").write_text("not a picture")
    with pytest.raises(InputError, match=r"'down/torn\.png': it is not a readable image"):
        read_views([f"{folder}:pixels"])
    (tmp_path / "nothing").mkdir()
    with pytest.raises(InputError, match="holds no images"):
        read_views([str(tmp_path / "nothing")])
