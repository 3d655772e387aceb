"""The page for researchers, followed to the letter in an empty folder."""

import re
from pathlib import Path

import pandas as pd
import pytest

from running import ROOT, metricfuse_run, planned_jobs, scores


def test_a_toy_method_and_three_csv_files_make_an_experiment(desk):
    page = (ROOT / "docs/compare.md").read_text()
    blocks = re.findall(r"```(python|yaml)\n(.*?)```", page, re.DOTALL)
    exec(blocks[0][1], {})
    for _, text in blocks[1:3]:
        Path(text.split()[1]).write_text(text)
    # Real studies lack some labels and some rows.
    pd.read_csv("labels.csv")[10:].to_csv("labels.csv", index=False)
    pd.read_csv("error.csv")[:-30].to_csv("error.csv", index=False)
    metricfuse_run(".", "comparison")

    rows = scores(Path(), "comparison")
    own = ("my_method:closest", "mean+error+worst", "")
    assert {key[0] for key in rows} == {"single", "sum", "auto", "my_method:closest"}
    assert float(rows[*own, "map"]["value"]) > float(rows["single", "error", "", "map"]["value"])
    assert rows[*own, "map"]["value"] != rows[*own[:2], "cubes", "map"]["value"]
    assert "my_method:closest, cubes" in Path("results/comparison/report.html").read_text()

    files = "mean.csv", "error.csv", "worst.csv", "--metric", "auto,auto,manhattan"
    result = desk.run("fuse", *files, "--method", own[0], "--clusters", 2, "--labels", "labels.csv")
    nmi = float(re.search(r"Fusion +\d+ +\S+ +(\S+)", result.out)[1])
    assert nmi == pytest.approx(float(rows[*own, "nmi"]["value"]), abs=0.06)

    Path("my_method.py").write_text(blocks[1][1] + "# edited\n")
    fused = [text for rule, text in planned_jobs(".", "comparison") if rule == "fuse"]
    assert len(fused) == 2
    assert all("my_method.closest" in text for text in fused)
