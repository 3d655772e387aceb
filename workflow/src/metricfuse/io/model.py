"""The saved model: all that `query` needs, as plain arrays. docs/fuse.md gives the format.

Every later release must open these files. Add members and manifest keys freely, since readers
ignore what they do not know; raise the version only to change the meaning of one.
"""

import json
from dataclasses import dataclass
from operator import index
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from metricfuse import __version__
from metricfuse._core.arrays import Matrix
from metricfuse._core.errors import InputError
from metricfuse.io import store
from metricfuse.model.job import KINDS
from metricfuse.own.neighbors import Neighbors

FORMAT = "metricfuse-model"
VERSION = 1
_DESCRIBED = (
    "name",
    "source",
    "table",
    "key",
    "kind",
    "has_ids",
    "data_type",
    "scaling",
    "metric",
    "weight",
)


@dataclass(frozen=True)
class FittedView:
    name: str
    source: int  # which of the model's sources it came from
    table: int  # views that differ only in their metric share this number
    key: str | None  # the sheet, array or descriptor within the source
    kind: str
    has_ids: bool
    data_type: str | None
    scaling: str | None
    metric: str | None
    weight: float
    rows: np.ndarray  # the positions of its samples among the model's IDs
    features: Matrix | None  # prepared
    scales: np.ndarray | None  # each sample's mean distance to its K nearest
    preparation: dict[str, np.ndarray]


@dataclass(frozen=True)
class Model:
    ids: list[str]
    sources: list[str]  # the name of each file, without its folder and ending
    views: list[FittedView]
    neighbors: Neighbors
    clusters: np.ndarray  # from 0
    method: str
    n_neighbors: int
    mu: float
    top: int
    descriptors: list[str] | None


def save_model(model: Model, path: Path) -> None:
    manifest = {
        "format": FORMAT,
        "version": VERSION,
        "written_by": __version__,
        "sources": model.sources,
        "method": model.method,
        "n_neighbors": model.n_neighbors,
        "mu": model.mu,
        "top": model.top,
        "descriptors": model.descriptors,
        "views": [{key: getattr(view, key) for key in _DESCRIBED} for view in model.views],
    }
    arrays = {
        "manifest": packed(manifest),
        "neighbors": model.neighbors.positions,
        "scores": model.neighbors.scores,
        "clusters": model.clusters,
    }
    for number, view in enumerate(model.views):
        members = {"rows": view.rows, "features": view.features, "scales": view.scales}
        members |= {f"preparation/{key}": array for key, array in view.preparation.items()}
        arrays |= {f"view{number}/{key}": m for key, m in members.items() if m is not None}
    store.save(path, model.ids, **arrays)


def load_model(path: Path) -> Model:
    stored = store.load(path)
    try:
        manifest = unpacked(stored.arrays["manifest"])
        if manifest["format"] != FORMAT:
            raise ValueError(f"its format is {manifest['format']!r}")
        if manifest["version"] <= VERSION:
            return _checked(_model(stored, manifest))
    except (KeyError, ValueError, TypeError, IndexError) as error:
        problem = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise InputError(f"{path} is damaged or is not a saved model: {problem}") from None
    raise InputError(f"{path} has model version {manifest['version']}; upgrade metricfuse")


def packed(content: Any) -> np.ndarray:
    """JSON as an array of bytes."""
    return np.frombuffer(json.dumps(content).encode(), np.uint8)


def unpacked(array: np.ndarray) -> Any:
    return json.loads(array.tobytes())


def _model(stored: store.Stored, manifest: dict[str, Any]) -> Model:
    arrays = stored.arrays
    views = []
    for number, entry in enumerate(manifest["views"]):
        own, prefix = f"view{number}/", f"view{number}/preparation/"
        views.append(
            FittedView(
                **{key: entry[key] for key in _DESCRIBED},
                rows=arrays[own + "rows"],
                features=arrays[own + "features"] if entry["kind"] == "features" else None,
                scales=arrays[own + "scales"] if entry["kind"] in KINDS[:2] else None,
                preparation={
                    key.removeprefix(prefix): arrays[key]
                    for key in arrays
                    if key.startswith(prefix)
                },
            )
        )
    return Model(
        stored.ids,
        manifest["sources"],
        views,
        Neighbors(arrays["neighbors"], arrays["scores"]),
        arrays["clusters"],
        *(manifest[key] for key in ("method", "n_neighbors", "mu", "top", "descriptors")),
    )


def _checked(model: Model) -> Model:
    """Compiled code indexes with these arrays, and checks no bounds."""
    n, positions = len(model.ids), model.neighbors.positions
    fits = len(positions) == len(model.clusters) == n and model.neighbors.scores.shape == (
        positions.shape
    )
    fits &= -1 <= positions.min() <= positions.max() < n
    fits &= 0 <= model.clusters.min() <= model.clusters.max() < n
    fits &= min(index(model.n_neighbors), index(model.top), model.mu) > 0
    for view in model.views:
        fits &= view.weight >= 0
        fits &= view.kind in KINDS and 0 <= view.rows.min() <= view.rows.max() < n
        for array in (view.features, view.scales):
            fits &= array is None or array.shape[0] == len(view.rows)
        if view.features is not None and sparse.issparse(view.features):
            view.features.check_format(full_check=True)
    if not fits:
        raise ValueError("its arrays do not fit each other")
    return model
