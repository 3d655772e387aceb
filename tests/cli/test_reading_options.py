"""The options of reading, through the command, the library and the workflow."""

from pathlib import Path

import numpy as np
import yaml
from PIL import Image

import metricfuse
from metricfuse.io.tables import read_table
from running import metricfuse_run


def test_ids_that_begin_alike_are_joined_by_every_front_end(desk):
    (a, b), classes = desk.groups(sizes=(12, 12, 12))
    a = a.rename(lambda sample: f"{sample}-01A")
    files = desk.write([a, b])
    classes.to_csv("labels.csv")
    assert "--match-ids prefix" in desk.refused("fuse", *files)
    result = desk.run("fuse", *files, "--match-ids", "prefix", "--clusters", 3)
    assert result.ari(classes) == 1
    assert len(metricfuse.fuse([a, b], match_ids="prefix", clusters=3).clusters) == 36

    new = desk.write([table[:4].rename(lambda s: f"n{s}") for table in (a, b)], "cd")
    assert "--match-ids prefix" in desk.refused("query", "out", *new, out="placed")
    assert len(desk.run("query", "out", *new, "--match-ids", "prefix", out="placed").clusters) == 4

    # Only the labels tell that the samples of this file are its columns.
    a.T.rename_axis("variable").rename(lambda name: f"x{name[-1]}y").to_csv("turned.csv")
    classes.set_axis(a.index).to_csv("long.csv")
    config = yaml.safe_load(Path("out/config.yaml").read_text())
    assert config["fusions"]["fusion"]["match_ids"] == "prefix"
    views = {"a": {"file": "turned.csv"}, "b": {"file": "b.csv"}}
    own = {"labels": "long.csv", "match_ids": "prefix"}
    config = {"fusions": {"mine": own | {"views": [*views.values()]}}}
    config["datasets"] = {"study": own | {"views": views}}
    Path("config.yaml").write_text(yaml.safe_dump(config | {"version": 1}))
    metricfuse_run(".", "results/mine/workload.json", "results/datasets/study/labels.tsv")
    labels = read_table("results/datasets/study/labels.tsv")
    assert {row["id"]: int(row["label"]) for row in labels} == classes.to_dict()


def test_bad_images_can_be_skipped_and_one_image_placed(desk):
    Path("photos").mkdir()
    random = np.random.default_rng(0)
    for number in range(13):
        stripes = np.tile(np.arange(32) // 4 % 2 * 150, (32, 1)) + random.integers(
            60, size=(32, 32)
        )
        picture = Image.fromarray(np.uint8(stripes.T if number % 2 else stripes))
        picture.save(f"photos/{number}.png" if number < 12 else "new.png")
    Path("photos/torn.png").write_text("not a picture")
    options = "--descriptors", "pixels", "--clusters", 2
    assert "--skip-unreadable" in desk.refused("fuse", "photos", *options)
    fitted = desk.run("fuse", "photos", *options, "--skip-unreadable")
    assert "skip_unreadable: true" in Path("out/config.yaml").read_text()
    placed = desk.run("query", "out", "new.png", out="placed")
    assert placed.clusters == {"new.png": fitted.clusters["0.png"]}
    assert "one image" in desk.refused("fuse", "new.png", out="lone")
