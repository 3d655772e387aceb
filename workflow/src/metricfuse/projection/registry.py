"""The methods that start from one view's features, by name."""

from dataclasses import dataclass

from metricfuse._core.schemas import COUNT, NON_NEGATIVE, Schema


@dataclass(frozen=True)
class Projection:
    function: str  # takes features and the number of clusters; returns points for k-means
    title: str
    settings: dict[str, Schema]
    gives_clusters: bool = False  # in place of points, so it cannot place new samples
    family: str = ""  # of the methods that share a costly step, and so a job


def _number_or_auto(**bounds: float) -> Schema:
    text = {"pattern": r"^auto\Z", "description": "Give a number, or auto."}
    return {"type": ["number", "string"], **bounds, **text}


_K = {"n_neighbors": COUNT}
_LPP = _K | {"ridge": NON_NEGATIVE}
_ADAAM = _LPP | {
    "sparsity": _number_or_auto(minimum=1),
    "affinity_weight": _number_or_auto(minimum=0, maximum=1),
}
_READING: dict[str, Schema] = {"reading": {"enum": ["cosine", "literal"]}}
_METRICS: dict[str, Schema] = {
    "metrics": {"type": "array", "minItems": 1, "items": {"type": "string"}}
}
_FOREST = _K | {"n_trees": COUNT}
_NODES: dict[str, Schema] = {"node_weights": {"enum": ["adaptive", "uniform"]}}
_OWN = "metricfuse.projection"
_RIVAL = "metricfuse.projection.baselines"

PROJECTIONS = {
    "adaam": Projection(f"{_OWN}.methods:adaam", "AdaAM", _ADAAM | _READING),
    "knn": Projection(f"{_OWN}.methods:knn", "k-NN", _LPP),
    "adaam_fused": Projection(
        f"{_OWN}.fused_methods:adaam_fused", "AdaAM on CrDP", _ADAAM | _METRICS, family="fused"
    ),
    "knn_fused": Projection(
        f"{_OWN}.fused_methods:knn_fused", "LPP on CrDP", _LPP | _METRICS, family="fused"
    ),
    "consknn": Projection(f"{_RIVAL}.consensus:consknn", "Cons-kNN", _K | {"min_votes": COUNT}),
    "dn": Projection(f"{_RIVAL}.dominant:dn", "DN", _K),
    "clustrf_bi": Projection(
        f"{_RIVAL}.forest:clustrf_bi", "ClustRF-Bi", _FOREST, family="clustrf"
    ),
    "clustrf_strct": Projection(
        f"{_RIVAL}.forest:clustrf_strct", "ClustRF-Strct", _FOREST | _NODES, family="clustrf"
    ),
    "pcan_kmeans": Projection(f"{_RIVAL}.adaptive:pcan_kmeans", "PCAN-kMeans", _K),
    "kmeans": Projection(f"{_RIVAL}.raw:kmeans", "k-means", {}),
    "can": Projection(f"{_RIVAL}.adaptive:can", "CAN", _K, gives_clusters=True),
    "pcan": Projection(f"{_RIVAL}.adaptive:pcan", "PCAN", _K, gives_clusters=True),
    "spectral": Projection(f"{_RIVAL}.spectral:spectral", "Spectral", _K, gives_clusters=True),
}
