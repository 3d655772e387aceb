"""Joined views as stored arrays: within the saved model, and between the jobs of the workflow."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from metricfuse.data.view import View, ViewSet
from metricfuse.features.preparation import Preparation
from metricfuse.io import store

_OPTIONAL = ("codebook", "batch_offsets", "measured")
_FACTS = ("name", "table", "key", "kind", "has_ids", "metric")
_LATER_FACTS = ("samples_in", "medium", "descriptor")
# Only jobs need these. A saved model must give away neither paths nor whole texts.
_ORIGINS = ("source", "notes", "columns", "levels", "texts")


def view_facts(view: View) -> dict[str, Any]:
    facts = {key: getattr(view, key) for key in _FACTS + _LATER_FACTS} | {"source": view.input}
    return facts | {key: getattr(view.preparation, key, None) for key in ("data_type", "scaling")}


def view_arrays(views: ViewSet) -> dict[str, Any]:
    arrays: dict[str, Any] = {}
    for number, view in enumerate(views):
        members = {"rows": view.rows.astype(np.int32)}
        members["features" if view.holds_features else "matrix"] = view.matrix
        members |= {key: a for key in _OPTIONAL if (a := getattr(view, key)) is not None}
        if view.preparation:
            members |= {f"preparation/{key}": a for key, a in view.preparation.arrays().items()}
        arrays |= {f"view{number}/{key}": member for key, member in members.items()}
    return arrays


def stored_view(stored: store.Stored, number: int, facts: Mapping[str, Any]) -> View:
    own, prefix = f"view{number}/", f"view{number}/preparation/"
    arrays, rows = stored.arrays, stored.arrays[own + "rows"]
    fitted = {key.removeprefix(prefix): arrays[key] for key in arrays if key.startswith(prefix)}
    matrix = arrays.get(own + "matrix", np.empty((len(rows), 0)))
    matrix = arrays[own + "features"] if facts["kind"] == "features" else matrix
    if rows.dtype.kind != "i" or not 0 <= rows.min() <= rows.max() < len(stored.ids):
        raise ValueError("its arrays do not fit each other")
    if len(rows) != matrix.shape[0]:
        raise ValueError("its arrays do not fit each other")
    origin = dict(facts.get("origin", {}))
    origin["images"] = [Path(file) for file in origin.get("images", ())] or None
    origin["levels"] = {int(place): names for place, names in origin.get("levels", {}).items()}
    origin |= {key: arrays.get(own + key) for key in _OPTIONAL}
    return View(
        matrix,
        ids=[stored.ids[row] for row in rows],
        rows=rows,
        input=facts["source"],
        preparation=Preparation.from_arrays(fitted) if fitted else None,
        **{key: facts[key] for key in _FACTS},
        **{key: facts[key] for key in _LATER_FACTS if key in facts},
        **origin,
    )


def save_views(views: ViewSet, path: str | Path) -> None:
    facts = {
        "views": [view_facts(view) | {"origin": _origin(view)} for view in views],
        "notes": views.notes,
        "warnings": views.warnings,
        "batches": views.batches,
    }
    store.save(path, views.ids, facts=store.packed(facts), **view_arrays(views))


def load_views(path: str | Path) -> ViewSet:
    stored = store.load(path)
    facts = store.unpacked(stored["facts"])
    views = [stored_view(stored, number, own) for number, own in enumerate(facts["views"])]
    said = tuple(facts["notes"]), tuple(facts["warnings"])
    return ViewSet(stored.ids, views, *said, facts.get("batches"))


def load_one_view(path: str | Path, number: int) -> View:
    """The other views stay on disk."""
    stored = store.load(
        path, "facts", *(f"view{number}/{k}" for k in ("rows", "features", "matrix"))
    )
    return stored_view(stored, number, store.unpacked(stored["facts"])["views"][number])


def _origin(view: View) -> dict[str, Any]:
    images = [str(file) for file in view.images or ()]
    return {key: getattr(view, key) for key in _ORIGINS} | {"images": images}
