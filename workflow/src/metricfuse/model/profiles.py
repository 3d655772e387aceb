"""What each cluster is: its marker features, its typical members, and where it lies on a map."""

from typing import Any

import numpy as np

from metricfuse._core.arrays import dense
from metricfuse.data.view import View
from metricfuse.evaluation.markers import Marker, Moments, markers
from metricfuse.io.model import Model
from metricfuse.model.measured import scaled, scaled_blocks, scaled_names

MAX_PROFILED = 40  # clusters, the largest first
_HEAT_FEATURES = 30
_HEAT_SAMPLES = 120
_HEAT_CLUSTERS = 15
_TYPICAL = 8
_DEPTH = 10


def cluster_moments(view: View, clusters: np.ndarray) -> Moments:
    own = clusters[view.rows]
    blocks = scaled_blocks(view.measured, view.preparation)
    return Moments.of(((block, own[rows]) for rows, block in blocks), clusters.max() + 1)


def view_markers(
    view: View, moments: Moments, clusters: np.ndarray
) -> tuple[list[dict[str, Any]], dict[str, Any] | None]:
    """Rows of markers.tsv, and a heat map. The numbers of a descriptor mean nothing to a reader."""
    is_readable = view.preparation.features or not view.descriptor
    if not (found := markers(moments) if is_readable else []):
        return [], None
    names = scaled_names(view.preparation)
    rows = [
        {
            "cluster": marker.cluster + 1,
            "view": view.name,
            "feature": names[marker.feature],
            "direction": "high" if marker.effect_size > 0 else "low",
            "effect_size": round(marker.effect_size, 3),
            "adjusted_p": float(f"{marker.adjusted_p:.3g}"),
        }
        for marker in found
    ]
    features = _shown_features(found)
    heat = _heat_map(view, moments, clusters, features) if features else None
    return rows, heat and heat | {"features": [names[feature] for feature in features]}


def typical_members(model: Model) -> list[list[int]]:
    """For each cluster, those whom its members list most."""
    nearest, clusters = model.neighbors.positions[:, :_DEPTH], model.clusters
    votes = np.zeros(len(clusters))
    for rank, others in enumerate(nearest.T, 1):
        is_inside = (others >= 0) & (clusters[others] == clusters)
        votes += np.bincount(others[is_inside], minlength=len(votes)) / np.sqrt(rank)
    order = np.lexsort((-votes, clusters))
    members = np.split(order, np.bincount(clusters).cumsum()[:-1])
    return [own[:_TYPICAL].tolist() for own in members[:MAX_PROFILED]]


def _shown_features(found: list[Marker]) -> list[int]:
    shown = [marker for marker in found if marker.cluster < _HEAT_CLUSTERS]
    clusters = sorted({marker.cluster for marker in shown})
    features: list[int] = []
    for cluster in clusters:
        fresh = [m for m in shown if m.cluster == cluster and m.feature not in features]
        best = fresh[: min(_HEAT_FEATURES // len(clusters), 8)]
        features += [marker.feature for marker in sorted(best, key=lambda m: m.effect_size < 0)]
    return features


def _heat_map(
    view: View, moments: Moments, clusters: np.ndarray, features: list[int]
) -> dict[str, Any]:
    assert view.measured is not None
    own = clusters[view.rows[: view.measured.shape[0]]]
    shown = np.unique(own[own < _HEAT_CLUSTERS])
    parts = [np.flatnonzero(own == cluster)[: _HEAT_SAMPLES // len(shown)] for cluster in shown]
    rows, total = np.concatenate(parts), moments.total()
    values = dense(scaled(view.measured[rows], view.preparation)[:, features])
    values = (values - total.means()[features]) / np.sqrt(total.variances()[features])
    return {"view": view.name, "clusters": own[rows].tolist(), "values": values.T.round(1).tolist()}
