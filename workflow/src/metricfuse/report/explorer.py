"""The data behind the report's lookup. Its size is bounded, and the page says where it ends."""

from collections.abc import Sequence

import numpy as np

from metricfuse.evaluation.label_scores import KnownClasses
from metricfuse.graph.agreement import DEPTH
from metricfuse.graph.maps import MAX_LAID_OUT
from metricfuse.io.model import Model
from metricfuse.io.previews import previews
from metricfuse.report.drawings import on_map
from metricfuse.report.html import data_uri
from metricfuse.report.svg import colour

# So many samples have their cluster; their fused neighbours and their text; and a thumbnail.
# Those on the map also have the neighbours in each view.
_MAX_NAMED, _MAX_LISTED, _MAX_PICTURED = 100_000, 10_000, 1500
_MAX_FUSED = 50


def sample_texts(model: Model, typical: Sequence[int]) -> dict[int, str]:
    """The start of each, by sample."""
    if not (views := [view for view in model.views if view.medium == "texts"]):
        return {}
    samples = list(dict.fromkeys([*range(min(len(model.ids), _MAX_LISTED)), *typical]))
    stored = {name: own for name, own in model.previews.items() if "texts" in name}
    found = previews(model.views.holding(views), samples, stored)
    return {sample: own.text for sample, own in zip(samples, found, strict=True) if own.text}


def explorer_data(
    model: Model,
    view_lists: dict[str, np.ndarray],
    labels: KnownClasses | None,
    typical: Sequence[int],
    texts: dict[int, str],
) -> dict[str, object]:
    """Samples go by their place in `ids`. Cards link to the `typical`, so those are whole."""
    assert model.map is not None
    n, fused = len(model.ids), model.neighbors.positions[:, : min(model.top, _MAX_FUSED)]
    whole = np.array(list(dict.fromkeys([*typical, *range(min(n, MAX_LAID_OUT))])))
    brief = np.setdiff1d(np.arange(min(n, _MAX_LISTED)), whole)
    samples = np.append(whole, brief)
    whole_lists = [fused[whole], *(own[whole, :DEPTH] for own in view_lists.values())]
    brief_lists = fused[brief, :DEPTH]
    by_need = np.append(np.column_stack([whole, *whole_lists]), np.c_[brief, brief_lists])
    known = np.union1d(np.arange(min(n, _MAX_NAMED)), by_need[by_need >= 0])
    places = np.full(n, -1)
    places[known] = np.arange(len(known))
    listed = places[samples].tolist()
    lists = [
        rows
        for part in (whole_lists, [brief_lists])
        for rows in zip(*(_unpadded(own, places) for own in part), strict=True)
    ]
    pictured = []
    if any(view.medium == "images" for view in model.views):
        pictured = [s for s in dict.fromkeys([*typical, *by_need.tolist()]) if s >= 0][
            :_MAX_PICTURED
        ]
    pictures = zip(pictured, previews(model.views, pictured, model.previews), strict=True)
    return {
        "total": n,
        "ids": [model.ids[sample] for sample in known.tolist()],
        "clusters": model.clusters[known].tolist(),
        "colours": [colour(cluster) for cluster in range(len(model.sizes))],
        "sizes": np.bincount(model.clusters).tolist(),
        "labels": labels.names if labels else [],
        "classes": labels.classes[known].tolist() if labels else [],
        "titles": ["Fusion", *view_lists],
        "drawn": min(n, MAX_LAID_OUT),
        "points": dict(zip(listed, on_map(model.map[samples]).round(1).tolist(), strict=True)),
        "lists": dict(zip(listed, lists, strict=True)),
        "thumbnails": {
            int(places[s]): data_uri(own.jpeg, "jpeg") for s, own in pictures if own.jpeg
        },
        "texts": {int(places[sample]): text for sample, text in texts.items()},
    }


def _unpadded(lists: np.ndarray, places: np.ndarray) -> list[list[int]]:
    lengths = np.count_nonzero(lists >= 0, axis=1).tolist()
    return [row[:length] for row, length in zip(places[lists].tolist(), lengths, strict=True)]
