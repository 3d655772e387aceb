"""The saved model: all that `query` needs, as plain arrays. docs/formats.md gives the format.

Every later release must open these files. Add members and manifest keys freely, since readers
ignore what they do not know; raise the version only to change the meaning of one.
"""

from dataclasses import dataclass, field
from operator import index
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from metricfuse import __version__
from metricfuse._core.errors import InputError
from metricfuse.data.graph import NeighborGraph
from metricfuse.data.view import KINDS, ViewSet
from metricfuse.io import store
from metricfuse.io.previews import preview_arrays, stored_previews
from metricfuse.io.views import stored_view, view_arrays, view_facts
from metricfuse.neighbors.index import Index
from metricfuse.neighbors.search import stored_index

FORMAT = "metricfuse-model"
VERSION = 2


@dataclass(frozen=True, eq=False)
class Model:
    views: ViewSet  # prepared; a view of another kind than features keeps no columns
    weights: np.ndarray
    scales: list[np.ndarray | None]  # in each view, each sample's mean distance to its K nearest
    neighbors: NeighborGraph
    clusters: np.ndarray  # from 0
    n_neighbors: int
    method: str = ""  # only ever shown: a saved name is never imported
    top: int = 20
    sources: tuple[str, ...] = ()  # the name of each input, without its folder and ending
    descriptors: list[str] | None = None
    mu: float | None = None  # the width of the heat kernel by which version 1 places samples
    is_clustered: bool = field(default=True, kw_only=True)  # if not, all are in cluster 0
    batches: tuple[str, ...] = field(default=(), kw_only=True)  # the rows of `batch_offsets`
    # The map, and what is usual among the fitted samples; see `model.novelty`.
    reference: dict[str, np.ndarray] = field(default_factory=dict, kw_only=True)
    indexes: dict[int, Index] = field(default_factory=dict, kw_only=True)  # by the view's number
    previews: dict[str, np.ndarray] = field(default_factory=dict)  # only once it has been saved

    @property
    def ids(self) -> list[str]:
        return self.views.ids

    @property
    def n_clusters(self) -> int:
        return int(self.clusters.max()) + 1


def save_model(model: Model, path: Path) -> None:
    manifest: dict[str, Any] = {"format": FORMAT, "version": VERSION, "written_by": __version__}
    for key in (
        "sources",
        "method",
        "n_neighbors",
        "top",
        "descriptors",
        "is_clustered",
        "batches",
    ):
        manifest[key] = getattr(model, key)
    manifest["views"] = [
        view_facts(view) | {"weight": float(weight)}
        for view, weight in zip(model.views, model.weights, strict=True)
    ]
    arrays = {key: a for key, a in view_arrays(model.views).items() if not key.endswith("/matrix")}
    arrays |= {f"view{v}/scales": a for v, a in enumerate(model.scales) if a is not None}
    for v, own in model.indexes.items():
        arrays |= {f"view{v}/index/{key}": array for key, array in own.arrays().items()}
    arrays |= {f"reference/{key}": array for key, array in model.reference.items()}
    store.save(
        path,
        model.ids,
        manifest=store.packed(manifest),
        neighbors=model.neighbors.positions,
        scores=model.neighbors.values,
        clusters=model.clusters.astype(np.int32),
        **arrays,
        **(model.previews or preview_arrays(model.views)),
    )


def load_model(path: Path, *, features_on_disk: bool = False) -> Model:
    stored = store.load(path, on_disk=r"view\d+/features" if features_on_disk else None)
    try:
        manifest = store.unpacked(stored.arrays["manifest"])
        if manifest["format"] != FORMAT:
            raise ValueError(f"its format is {manifest['format']!r}")
        if manifest["version"] <= VERSION:
            return _checked(_model(stored, manifest))
    except (KeyError, ValueError, TypeError, IndexError) as error:
        problem = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise InputError(f"{path} is damaged or is not a saved model: {problem}") from None
    raise InputError(f"{path} has model version {manifest['version']}; upgrade metricfuse")


def _model(stored: store.Stored, manifest: dict[str, Any]) -> Model:
    arrays, described = stored.arrays, list(enumerate(manifest["views"]))
    views = [stored_view(stored, number, facts) for number, facts in described]
    indexes = {v: stored_index(arrays, f"view{v}/", view) for v, view in enumerate(views)}
    return Model(
        ViewSet(stored.ids, views),
        np.array([facts["weight"] for _, facts in described], float),
        [arrays[f"view{v}/scales"] if f["kind"] in KINDS[:2] else None for v, f in described],
        NeighborGraph(arrays["neighbors"], arrays["scores"]),
        arrays["clusters"],
        manifest["n_neighbors"],
        str(manifest["method"]),
        manifest["top"],
        tuple(manifest["sources"]),
        manifest["descriptors"],
        float(manifest["mu"]) if manifest["version"] == 1 else None,
        is_clustered=bool(manifest.get("is_clustered", True)),
        batches=tuple(manifest.get("batches", ())),
        reference={k.partition("/")[2]: arrays[k] for k in arrays if k.startswith("reference/")},
        indexes={v: own for v, own in indexes.items() if own},
        previews=stored_previews(arrays, len(stored.ids)),
    )


def _checked(model: Model) -> Model:
    """Compiled code indexes with these arrays, and checks no bounds."""
    n, positions, scores = len(model.ids), model.neighbors.positions, model.neighbors.values
    if not (positions.dtype.kind == model.clusters.dtype.kind == "i"):
        raise ValueError("its neighbours and clusters must be whole numbers")
    fits = model.clusters.shape == (n,) == positions.shape[:-1] and scores.shape == positions.shape
    fits &= (
        -1 <= positions.min() <= positions.max() < n and 0 <= scores.min() <= scores.max() < np.inf
    )
    fits &= 0 <= model.clusters.min() <= model.clusters.max() < n
    fits &= min(index(model.n_neighbors), index(model.top), model.mu or 1) > 0
    fits &= bool((model.weights >= 0).all())
    for view, scales in zip(model.views, model.scales, strict=True):
        fits &= view.kind in KINDS and (scales is None or scales.shape == view.rows.shape)
        fits &= (view.preparation is not None) == view.holds_features
        if view.batch_offsets is not None:
            fits &= view.batch_offsets.shape == (len(model.batches), view.matrix.shape[1])
        if sparse.issparse(view.matrix):
            view.matrix.check_format(full_check=True)
    if not fits:
        raise ValueError("its arrays do not fit each other")
    return model
