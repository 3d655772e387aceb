"""Columns of categories become codes, whatever holds the table."""

import numpy as np
import pandas as pd
import pytest

from metricfuse.io.reading.read import read_views
from metricfuse.io.reading.sources import InMemory

CLINIC = pd.DataFrame(
    {
        "id": [f"p{i}" for i in range(12)],
        "age": np.arange(12) + 40.5,
        "pain": ["none", "mild", "severe", None] * 3,
        "receptor": ["+", "-"] * 6,
        "seen": ["2024-01-05", "2024-02-06"] * 6,
        "doctor": [f"Dr {name}" for name in "ABCDEFGHIJKA"],
        "class": ["ill", "well"] * 6,
    }
)


@pytest.fixture(params=["csv", "xlsx", "parquet", "frame"])
def read(request, tmp_path):
    def read_table(table):
        if request.param == "frame":
            return read_views([InMemory("clinic", table)])[0]
        path = tmp_path / f"clinic.{request.param}"
        getattr(table, f"to_{request.param.replace('xlsx', 'excel')}")(path, index=False)
        return read_views([str(path)])[0]

    return read_table


def test_categories_are_coded_and_other_text_is_left_out(read):
    view = read(CLINIC)
    assert (view.ids, view.columns) == (list(CLINIC["id"]), ["age", "pain", "receptor"])
    assert view.levels == {1: ["mild", "none", "severe"], 2: ["+", "-"]}
    np.testing.assert_array_equal(view.matrix[:4, 1:], [[1, 0], [0, 1], [2, 0], [np.nan, 1]])
    assert "left out: 'seen', 'doctor', 'class'" in " ".join(view.notes)


def test_categories_alone_are_a_view(read):
    view = read(CLINIC[["id", "pain", "receptor"]])
    assert (view.ids, list(view.levels)) == (list(CLINIC["id"]), [0, 1])
