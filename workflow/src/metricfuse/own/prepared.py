"""What the jobs of a fusion hand to each other: the loaded views, and their neighbour lists."""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from metricfuse.features.preparation import Preparation
from metricfuse.fusion.partial import PartialView
from metricfuse.graph.views import View
from metricfuse.inputs.view import InputView
from metricfuse.io import store
from metricfuse.io.model import packed, unpacked
from metricfuse.model.loading import Loaded, ReadyView
from metricfuse.neighbors.search import ListedView, merged_parts

_FACTS_AS_READ = ("name", "source", "kind", "has_ids", "notes", "is_query", "descriptor")


def save_prepared(loaded: Loaded, path: Path) -> None:
    """The values as read are left out: only the prepared ones have a further use."""
    arrays: dict[str, Any] = {}
    for number, view in enumerate(loaded.views):
        members = {"matrix": view.partial.view.matrix, "rows": view.partial.rows}
        if view.preparation:
            members |= {f"preparation/{key}": a for key, a in view.preparation.arrays().items()}
        members |= {"metric": np.array(view.partial.view.metric), "facts": packed(_facts(view))}
        arrays |= {f"view{number}/{key}": member for key, member in members.items()}
    facts = {"views": len(loaded.views), "notes": loaded.notes, "warnings": loaded.warnings}
    store.save(path, loaded.ids, facts=packed(facts), **arrays)


def load_prepared(path: Path) -> Loaded:
    stored = store.load(path)
    facts = unpacked(stored["facts"])
    views = [_ready_view(stored, f"view{number}/") for number in range(facts["views"])]
    return Loaded(stored.ids, views, facts["notes"], facts["warnings"])


def load_one_view(path: Path, number: int) -> View:
    """The other views stay on disk."""
    own = f"view{number}/"
    return _view(store.load(path, own + "matrix", own + "metric"), own)


def save_list_part(part: dict[str, Any], number: int, path: Path) -> None:
    store.save(path, [], view=number, **part)


def load_lists(paths: Iterable[str]) -> dict[int, ListedView]:
    """The lists of each view, by its number, from the files of all their parts."""
    parts = defaultdict(list)
    for part in map(store.load, paths):
        parts[int(part["view"])].append(part.arrays)
    return {number: merged_parts(parts.pop(number)) for number in list(parts)}


def _facts(view: ReadyView) -> dict[str, Any]:
    return {
        "name": view.name,
        "source": view.source,
        "table": view.table,
        "is_euclidean": view.partial.is_euclidean,
        "images": view.read.images and list(map(str, view.read.images)),
        "read": {key: getattr(view.read, key) for key in _FACTS_AS_READ},
    }


def _view(stored: store.Stored, own: str) -> View:
    return View(stored[own + "matrix"], str(stored[own + "metric"]))


def _ready_view(stored: store.Stored, own: str) -> ReadyView:
    facts, rows = unpacked(stored[own + "facts"]), stored[own + "rows"]
    prefix = own + "preparation/"
    fitted = {
        key.removeprefix(prefix): a for key, a in stored.arrays.items() if key.startswith(prefix)
    }
    read = InputView(
        **facts["read"] | {"notes": tuple(facts["read"]["notes"])},
        ids=[stored.ids[row] for row in rows],
        matrix=np.empty((len(rows), 0)),
        columns=None,
        images=facts["images"] and list(map(Path, facts["images"])),
    )
    return ReadyView(
        facts["name"],
        facts["source"],
        facts["table"],
        read,
        Preparation.from_arrays(fitted) if fitted else None,
        PartialView(_view(stored, own), rows, facts["is_euclidean"]),
    )
