"""Arrays, DataFrames and AnnData objects, read as the files that would hold them."""

from collections.abc import Generator, Mapping
from typing import Any

import numpy as np

from metricfuse._core.arrays import as_matrix
from metricfuse._core.errors import InputError
from metricfuse.data.ids import tidy
from metricfuse.io.reading.cells import as_text, heads_ids, heads_known_classes
from metricfuse.io.reading.neighbors import holds_lists
from metricfuse.io.reading.table import Grid, Labels, Row, Table


def is_frame(data: Any) -> bool:
    return hasattr(data, "columns") and hasattr(data, "loc")


def is_anndata(data: Any) -> bool:
    return hasattr(data, "obs_names") and hasattr(data, "var_names")


def names_in(index: Any) -> list[str]:
    return [tidy(as_text(name)) for name in index]


def index_of(data: Any) -> Any:
    """The IDs of a DataFrame or AnnData, as the user holds them; None for an array."""
    if is_anndata(data):
        return data.obs_names
    return _indexed(data).index if is_frame(data) else None


def counts_rows(index: Any) -> bool:
    """Whether an index is the one that pandas makes up."""
    return index.name is None and type(index).__name__ == "RangeIndex" and index.start == 0


def read_views(data: Any, as_lists: bool) -> list[Grid | Table]:
    if is_anndata(data):
        if data.X is None:
            raise InputError("it has no X; pass one of its layers or embeddings as a DataFrame")
        names = names_in(data.obs_names), names_in(data.var_names)
        return [Table(as_matrix(data.X), *names, kind="features", oriented=True)]
    if hasattr(data, "to_frame"):
        data = data.to_frame()
    if not is_frame(data):
        return [Table(as_matrix(data))]
    frame = _indexed(data)
    is_numeric = np.array([dtype.kind in "biuf" for dtype in frame.dtypes], bool)
    if as_lists or (not is_numeric.all() and holds_lists(_grid(frame))):
        return [_grid(frame)]
    columns = np.array(names_in(frame.columns))
    is_numeric &= [not heads_known_classes(name) for name in columns]
    texts = {str(columns[p]): texts_in(frame.iloc[:, p]) for p in np.flatnonzero(~is_numeric)}
    matrix = frame.loc[:, is_numeric].to_numpy(float, na_value=np.nan)
    names = names_in(frame.index), columns[is_numeric].tolist()
    return [Table(matrix, *names, corner=str(frame.index.name or ""), texts=texts)]


def texts_in(column: Any) -> list[str]:
    return ["" if gap else tidy(as_text(x)) for x, gap in zip(column, column.isna(), strict=True)]


def read_labels(data: Any) -> Labels:
    """A Series or dict by ID, or a sequence by position."""
    import pandas as pd

    if np.ndim(data) > 1:
        raise InputError("give one label for each sample, as a Series, a dict or a list")
    series = pd.Series(data)
    values = ["" if gap else as_text(x) for x, gap in zip(series, series.isna(), strict=True)]
    return Labels(names_in(series.index) if isinstance(data, pd.Series | Mapping) else None, values)


def _indexed(frame: Any) -> Any:
    """A table read without `index_col` still has its IDs in a column."""
    if not counts_rows(frame.index):
        return frame
    texts = [
        name
        for name in frame.columns[:1]
        if frame[name].dtype.kind == "O" and frame[name].is_unique
    ]
    named = [name for name in frame.columns if heads_ids(str(name)) and frame[name].is_unique]
    named = [name for name in named if frame[name].dtype.kind != "f"]
    return frame.set_index((named or texts)[0]) if named or texts else frame


def _grid(frame: Any) -> Grid:
    def rows() -> Generator[Row, None, None]:
        yield Row(1, ["id", *(f"_{n}" if str(n).isdigit() else str(n) for n in frame.columns)])
        for line, cells in enumerate(frame.astype(object).where(frame.notna(), "").itertuples(), 2):
            yield Row(line, names_in(cells))

    return Grid(rows)
