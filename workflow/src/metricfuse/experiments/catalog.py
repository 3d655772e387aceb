"""The names that a config may use, and the library function behind each.

Functions are named, not imported: planning stays quick, and a job depends only on the code
that it calls.
"""

DESCRIPTORS = {
    "pixels": "metricfuse.features.basic:pixels",
    "profiles": "metricfuse.features.basic:profiles",
    "hog": "metricfuse.features.basic:hog",
    "lbp": "metricfuse.features.lbp:lbp",
    "gist": "metricfuse.features.gist:gist",
    "sift_spm": "metricfuse.features.sift:sift_spm",
    "sift_llc": "metricfuse.features.sift:sift_llc",
    "sift_bag": "metricfuse.features.sift:sift_bag",
    "shape_context": "metricfuse.features.shape_context:shape_context",
    "inner_distance_shape_context": (
        "metricfuse.features.shape_context:inner_distance_shape_context"
    ),
    "contour_points": "metricfuse.features.contour:contour_points",
}

# Roughly, on one core, for an image of the size that the descriptor is meant for.
SECONDS_PER_IMAGE = {
    "pixels": 0.0001,
    "profiles": 0.0002,
    "hog": 0.0005,
    "lbp": 0.02,
    "gist": 0.02,
    "sift_spm": 0.05,
    "sift_llc": 0.05,
    "sift_bag": 0.2,
    "shape_context": 0.005,
    "inner_distance_shape_context": 0.01,
    "contour_points": 0.005,
}

# These descriptors learn words from the whole set. Given the words, they treat each image alone.
LEARN_WORDS = "metricfuse.features.sift:sift_codebook"
WORD_SETTINGS = {"sift_spm": {}, "sift_llc": {}, "sift_bag": {"keypoints": True}}

# Shapes are not vectors: each of their descriptors has one metric of its own.
SHAPE_METRICS = {
    "shape_context": "contour",
    "inner_distance_shape_context": "contour",
    "contour_points": "generative",
}
MATCHERS = {
    "contour": "metricfuse.distances.contour_matching:contour_distances",
    "generative": "metricfuse.distances.generative:generative_distances",
}
VECTOR_DISTANCES = "metricfuse.distances.pairwise:pairwise_distances"

# From views to a matrix of similarities.
FUSIONS = {
    # A single view is ranked by its own distances; only clustering needs this graph of it.
    "single": "metricfuse.fusion.crdp.method:mean_similarity",
    "sum": "metricfuse.fusion.baselines:summed",
    "dm": "metricfuse.fusion.baselines:dm",
    "cot": "metricfuse.fusion.baselines:cot",
    "bco": "metricfuse.fusion.baselines:bco",
    "crdp": "metricfuse.fusion.crdp.method:crdp",
    "snf": "metricfuse.fusion.snf:snf",
    "auto": "metricfuse.fusion.automatic:auto",
    "concat": "metricfuse.fusion.from_features:concat",
    "snfpy": "metricfuse.fusion.from_features:snfpy",
}
# These fusions read each view's table, prepared or raw, in place of its distances.
TABLE_READ_BY = {"concat": "features", "snfpy": "raw"}

# From features to points for k-means.
PROJECTIONS = {
    "adaam": "metricfuse.projection.methods:adaam",
    "knn": "metricfuse.projection.methods:knn",
    "adaam_fused": "metricfuse.projection.fused_methods:adaam_fused",
    "knn_fused": "metricfuse.projection.fused_methods:knn_fused",
    "consknn": "metricfuse.projection.baselines.consensus:consknn",
    "dn": "metricfuse.projection.baselines.dominant:dn",
    "clustrf_bi": "metricfuse.projection.baselines.forest:clustrf_bi",
    "clustrf_strct": "metricfuse.projection.baselines.forest:clustrf_strct",
    "pcan_kmeans": "metricfuse.projection.baselines.adaptive:pcan_kmeans",
    "kmeans": "metricfuse.projection.baselines.raw:kmeans",
}

# From features straight to clusters.
CLUSTERERS = {
    "can": "metricfuse.projection.baselines.adaptive:can",
    "pcan": "metricfuse.projection.baselines.adaptive:pcan",
    "spectral": "metricfuse.projection.baselines.spectral:spectral",
}

METHODS = FUSIONS | PROJECTIONS | CLUSTERERS

# They can place samples that fitting did not see.
PLACING_METHODS = ("adaam", "knn", "adaam_fused", "knn_fused")

# No setting changes their scores, so a sweep draws them as level lines.
FIXED_METHODS = ("single", "kmeans")

METHOD_TITLES = {
    "single": "Single view",
    "sum": "Sum",
    "dm": "DM",
    "cot": "Co-T",
    "bco": "B-Co",
    "crdp": "CrDP",
    "snf": "SNF",
    "auto": "Auto",
    "concat": "Concatenation",
    "snfpy": "snfpy's defaults",
    "adaam": "AdaAM",
    "knn": "k-NN",
    "adaam_fused": "AdaAM on CrDP",
    "knn_fused": "LPP on CrDP",
    "consknn": "Cons-kNN",
    "dn": "DN",
    "clustrf_bi": "ClustRF-Bi",
    "clustrf_strct": "ClustRF-Strct",
    "can": "CAN",
    "pcan": "PCAN",
    "pcan_kmeans": "PCAN-kMeans",
    "kmeans": "k-means",
    "spectral": "Spectral",
}

RETRIEVAL_MEASURES = {
    "direct": "Direct accuracy",
    "bullseye": "Bull's eye",
    "ns": "N-S score",
    "map": "mAP",
}
CLUSTERING_MEASURES = {
    "acc_avg": "Mean accuracy",
    "acc_max": "Best accuracy",
    "nmi": "NMI",
    "ari": "ARI",
}
MEASURE_TITLES = RETRIEVAL_MEASURES | CLUSTERING_MEASURES
