"""The descriptors of images and the scalings of tables, by name."""

from dataclasses import dataclass, field
from typing import Any

from metricfuse._core.schemas import BOOLEAN, COUNT, NON_NEGATIVE, Schema

SCALINGS = ("none", "zscore", "pareto", "logzscore", "clr", "log", "lsi", "tfidf", "gower")
DEFAULT_DESCRIPTORS = ("hog", "lbp", "gist")
LEARN_WORDS = "metricfuse.features.sift:sift_codebook"
# Shapes are not vectors: each of their descriptors has a matcher in place of a metric.
MATCHERS = {
    "contour": "metricfuse.distances.contour_matching:contour_distances",
    "generative": "metricfuse.distances.generative:generative_distances",
}


@dataclass(frozen=True)
class Descriptor:
    function: str  # takes grey images and settings, and returns one row for each
    seconds: float = 0.02  # roughly, for one image on one core
    settings: dict[str, Schema] = field(default_factory=dict)
    in_folder: dict[str, Any] = field(default_factory=dict)  # settings that suit any image
    # Words are learnt from all images, with these settings. Given them, each image stands alone.
    words: dict[str, Any] | None = None
    # A metric or matcher, if its rows mean nothing in another set, so that only distances are kept.
    compared_by: str = ""


_SIDE: Schema = {"type": "integer", "minimum": 16}
_SIFT = {"n_words": COUNT, "max_side": _SIDE}
_LBP = {"rows": COUNT, "columns": COUNT, "radius": COUNT, "smoothing": NON_NEGATIVE}
_POINTS = {"n_points": _SIDE}

DESCRIPTORS = {
    "pixels": Descriptor("metricfuse.features.basic:pixels", 1e-4, {"size": COUNT}, {"size": 32}),
    "profiles": Descriptor(
        "metricfuse.features.basic:profiles", 2e-4, {"size": COUNT}, {"size": 32}
    ),
    "hog": Descriptor("metricfuse.features.basic:hog", 5e-4, {"size": _SIDE}, {"size": 64}),
    "lbp": Descriptor(
        "metricfuse.features.lbp:lbp", 0.02, _LBP | {"sqrt": BOOLEAN}, {"sqrt": True}
    ),
    "gist": Descriptor("metricfuse.features.gist:gist", 0.02, {"grid": COUNT}),
    "sift_spm": Descriptor("metricfuse.features.sift:sift_spm", 0.05, _SIFT, {}, {}, "chi2"),
    "sift_llc": Descriptor("metricfuse.features.sift:sift_llc", 0.05, _SIFT, {}, {}, "chi2"),
    "sift_bag": Descriptor(
        "metricfuse.features.sift:sift_bag", 0.2, _SIFT, {}, {"keypoints": True}, "cosine"
    ),
    "shape_context": Descriptor(
        "metricfuse.features.shape_context:shape_context", 0.005, _POINTS, compared_by="contour"
    ),
    "inner_distance_shape_context": Descriptor(
        "metricfuse.features.shape_context:inner_distance_shape_context",
        0.01,
        _POINTS,
        compared_by="contour",
    ),
    "contour_points": Descriptor(
        "metricfuse.features.contour:contour_points", 0.005, _POINTS, compared_by="generative"
    ),
}
