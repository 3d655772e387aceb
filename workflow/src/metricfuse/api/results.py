"""The results of `fuse`, `load` and `query`: the tables of the command, as pandas objects."""

import io
import json
import os
import shutil
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from metricfuse._core.errors import InputError
from metricfuse.api.annotation import annotate
from metricfuse.api.finishing import Finished, model_summary
from metricfuse.api.inputs import as_source, described_by, given_ids, named_inputs
from metricfuse.data.graph import NeighborGraph
from metricfuse.io.folder import FUSE_FILES, QUERY_FILES, staged
from metricfuse.io.model import Model
from metricfuse.io.neighbor_table import NEIGHBOR_COLUMNS
from metricfuse.model import tables
from metricfuse.model.job import checked_matching, for_each
from metricfuse.model.placement import Placement
from metricfuse.model.query import query
from metricfuse.report.search import write_search_page

Folder = str | os.PathLike[str]


class _Samples:
    def __init__(
        self,
        ids: list[str],
        graph: NeighborGraph,
        clusters: np.ndarray,
        model: Model,
        top: int,
        given: Mapping[str, Any],
    ) -> None:
        self._ids, self._graph, self._clusters = ids, graph, clusters
        self._model, self._top, self._given = model, top, given

    @cached_property
    def clusters(self) -> Any:
        """A Series of each sample's cluster, by ID. Clusters count from 1, the largest first."""
        import pandas as pd

        if not self._model.is_clustered:
            raise InputError("this fusion was made with neighbors_only, so it has no clusters")
        order = tables.id_order(self._ids)
        index = self._index(self._ids)[order]
        return pd.Series(self._clusters[order].astype(int) + 1, index, name="cluster")

    @cached_property
    def neighbors(self) -> Any:
        """A DataFrame with the columns `id`, `rank`, `neighbor` and `score`."""
        import pandas as pd

        order = tables.id_order(self._ids)
        rows, ranks, others, scores = tables.neighbor_columns(self._graph, order, self._top)
        columns = self._index(self._ids)[rows], ranks, self._index(self._model.ids)[others], scores
        return pd.DataFrame(dict(zip(NEIGHBOR_COLUMNS, columns, strict=True)))

    def _frame(self, columns: Mapping[str, np.ndarray]) -> Any:
        import pandas as pd

        order = tables.id_order(self._ids)
        ordered = {name: tables.rounded(column)[order] for name, column in columns.items()}
        return pd.DataFrame(ordered, self._index(self._ids)[order])

    def _index(self, ids: Sequence[str]) -> Any:
        import pandas as pd

        return pd.Index([self._given.get(i, i) for i in ids], name="id", tupleize_cols=False)


class Placed(_Samples):
    """New samples, in terms of the fitted samples and clusters."""

    notes: Sequence[str] = ()  # on how the inputs were read
    _inputs: Sequence[str] = ()
    _placement: Placement
    _columns: Mapping[str, np.ndarray]

    @cached_property
    def samples(self) -> Any:
        """A DataFrame like samples.tsv, indexed by ID: `confidence`, `novel`, map and weights."""
        return self._frame(self._columns)

    def save(self, folder: Folder) -> None:
        """Write the files of `metricfuse query`."""
        folder = Path(folder)
        refuse_fitted_folder(folder)
        with staged(folder, QUERY_FILES, self._inputs) as stage:
            others = self._model.ids
            tables.write_neighbors(
                stage / "neighbors.tsv", self._ids, self._graph, others, self._top
            )
            if self._model.is_clustered:
                tables.write_clusters(stage / "clusters.tsv", self._ids, self._clusters)
            tables.write_samples(stage / "samples.tsv", self._ids, self._columns)
            found = self._placement, self._columns["novel"]
            write_search_page(stage / "report.html", self._model, *found, self._top, self.notes)

    def __repr__(self) -> str:
        return f"<{len(self._ids):,} new samples, placed among {len(self._model.ids):,}>"


class Result(_Samples):
    """A fusion. `metricfuse.fuse` makes one, and `metricfuse.load` opens a saved one."""

    def __init__(self, model: Model, origin: Finished | Path, given: Mapping[str, Any]) -> None:
        super().__init__(model.ids, model.neighbors, model.clusters, model, model.top, given)
        self._origin = origin

    @cached_property
    def views(self) -> Any:
        """A DataFrame like views.tsv: each view's weight, preparation and agreement."""
        import pandas as pd

        if isinstance(self._origin, Path):
            return pd.read_csv(self._stored("views.tsv"), sep="\t", converters={"view": str})
        text = pd.DataFrame(tables.view_rows(self._model, self._origin.diagnostics)).to_csv(
            index=False
        )
        return pd.read_csv(io.StringIO(text), converters={"view": str})

    @cached_property
    def samples(self) -> Any:
        """A DataFrame like samples.tsv, indexed by ID."""
        import pandas as pd

        if isinstance(self._origin, Path):
            file = self._stored("samples.tsv")
            return pd.read_csv(file, sep="\t", converters={"id": str}).set_index("id")
        return self._frame(
            tables.sample_columns(self._model, self._origin.diagnostics.sample_weights)
        )

    @cached_property
    def markers(self) -> Any:
        """A DataFrame like markers.tsv: for each cluster, the features that set it apart."""
        import pandas as pd

        if not isinstance(self._origin, Path):
            return pd.DataFrame(self._origin.diagnostics.markers, columns=tables.MARKER_COLUMNS)
        names = {"view": str, "feature": str}
        return pd.read_csv(self._stored("markers.tsv"), sep="\t", converters=names)

    def annotate(self, data: Any) -> None:
        """Write the graph, clusters, map and weights into an AnnData or MuData, by its `obs_names`.

        Scanpy's and muon's own tools, such as `tl.leiden` and `tl.umap`, then run on the fusion.
        """
        model, weights = self._model, None
        if not isinstance(self._origin, Path):
            weights = self._origin.diagnostics.sample_weights
        elif self._origin.with_name("samples.tsv").is_file():
            weights = self.samples.filter(regex="^weight_").loc[model.ids].to_numpy()
        annotate(data, model, weights)

    @cached_property
    def summary(self) -> dict[str, Any]:
        """A dict like summary.json."""
        if not isinstance(self._origin, Path):
            return self._origin.summary()
        file = self._origin.with_name("summary.json")
        return json.loads(file.read_bytes()) if file.is_file() else model_summary(self._model)

    def query(
        self,
        views: Any,
        *,
        top: int | None = None,
        samples_in: str | Sequence[str] | None = None,
        match_ids: str | int | None = None,
        skip_unreadable: bool = False,
        batch: Any = None,
        progress: Callable[[str], None] = lambda _: None,
    ) -> Placed:
        """Place new samples, without refitting.

        `views` are as for `fuse`: a dict by the names of the fitted inputs, or a list in their
        order with None for one that the new samples lack. One image is a sample too, and so is a
        string that names no file, where texts were fitted.
        """
        named = named_inputs(views)
        sources = [as_source(data, name or f"views[{n}]") for n, (name, data) in enumerate(named)]
        keys = [name for name, _ in named]
        sides, top = for_each(len(sources), samples_in, "samples_in"), top or self._top
        reading: dict[str, Any] = {
            "match_ids": checked_matching(match_ids),
            "skip_unreadable": skip_unreadable,
        }
        reading |= described_by(views, {"batch": batch}, sources)
        placement, columns, notes = query(
            self._model, sources, keys, sides, top, progress, **reading
        )
        found = placement.views.ids, placement.neighbors, placement.clusters
        placed = Placed(*found, self._model, top, {**self._given, **given_ids(sources)})
        placed._placement, placed._columns = placement, columns
        placed.notes, placed._inputs = notes, [s for s in (*sources, batch) if isinstance(s, str)]
        return placed

    def save(self, folder: Folder) -> None:
        """Write the files of `metricfuse fuse`. They arrive together, or not at all."""
        folder = Path(folder)
        if not isinstance(self._origin, Path):
            with staged(folder, FUSE_FILES, self._origin.files) as stage:
                self._origin.write_all(stage, folder)
            return
        stored = {name: self._origin.with_name(name) for name in FUSE_FILES}
        stored["model.npz"] = self._origin
        with staged(folder, FUSE_FILES, []) as stage:
            stage.mkdir(exist_ok=True)
            for name, file in stored.items():
                if file.exists():
                    (shutil.copytree if file.is_dir() else shutil.copyfile)(file, stage / name)

    def _stored(self, name: str) -> Path:
        assert isinstance(self._origin, Path)
        if not (file := self._origin.with_name(name)).is_file():
            raise InputError(f"{file} is missing; it was saved beside {self._origin.name}")
        return file

    def __repr__(self) -> str:
        model = self._model
        counts = (
            f"{len(model.ids):,} samples, {len(model.views)} views, {model.n_clusters} clusters"
        )
        return f"<fusion by {model.method}: {counts}>"


def refuse_fitted_folder(folder: Path) -> None:
    if (folder / "model.npz").exists():
        raise InputError(f"{folder} holds the results of a fusion; choose another folder")
