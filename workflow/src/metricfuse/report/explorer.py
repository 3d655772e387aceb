"""The data behind the report's maps and neighbour lookup. Its size is bounded."""

from typing import Any

import numpy as np

from metricfuse._core.parallel import thread_map
from metricfuse.io.model import Model
from metricfuse.neighbors.agreement import DEPTH
from metricfuse.report.layout import landmark_graph, layout
from metricfuse.report.pictures import thumbnail

_MAX_SAMPLES = 3000
_MAX_LISTS = 15_000
_MAX_THUMBNAILS = 3000


def maps(lists: list[np.ndarray], clusters: np.ndarray, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """A map of the first samples for each set of lists, and an order of all for the heat maps.

    The order is by cluster, then along the cluster's long axis in the first map.
    """
    shown = min(len(clusters), _MAX_SAMPLES, max(_MAX_LISTS // len(lists), 100))
    graphs = [landmark_graph(positions, shown) for positions in lists]
    points = np.array([layout(graph, seed) for graph, _ in graphs])
    places = np.nan_to_num(points[0][graphs[0][1]])
    along = np.zeros(len(clusters))
    for cluster in np.unique(clusters):
        members = clusters == cluster
        centred = places[members] - places[members].mean()
        along[members] = (centred * np.exp(-0.5j * np.angle((centred**2).sum()))).real
    return points, np.lexsort((along, clusters))


def explorer_data(
    model: Model,
    lists: list[np.ndarray],
    points: np.ndarray,
    classes: np.ndarray | None,
    images: list[str | None] | None,
) -> dict[str, Any]:
    """The mapped samples come first, then the other samples that they list."""
    shown = points.shape[1]
    nearest = [positions[:shown, :DEPTH] for positions in lists]
    listed = np.hstack(nearest).ravel()
    by_need = list(dict.fromkeys(np.column_stack([np.arange(shown), *nearest]).ravel().tolist()))
    known = np.concatenate([np.arange(shown), np.unique(listed[listed >= shown])])
    pictured = [position for position in by_need if position >= 0][:_MAX_THUMBNAILS]
    thumbnails = thread_map(thumbnail, [images[p] for p in pictured]) if images else []
    numbers = np.searchsorted(known, pictured).tolist()
    pixels = np.nan_to_num(1000 * np.stack([points.real, points.imag], axis=2), nan=-1)
    pixels[np.isnan(points)] = -1
    return {
        "total": len(model.ids),
        "ids": [model.ids[position] for position in known],
        "clusters": model.clusters[known].tolist(),
        "classes": None if classes is None else classes[known].tolist(),
        "titles": ["Fusion", *(view.name for view in model.views)],
        "points": pixels.astype(int).tolist(),
        "lists": [
            [np.searchsorted(known, row[row >= 0]).tolist() for row in rows] for rows in nearest
        ],
        "thumbnails": {n: uri for n, uri in zip(numbers, thumbnails, strict=False) if uri},
    }
