"""The names that a config may use, and the library function behind each.

Functions are named, not imported: planning stays quick, and a job depends only on the code
that it calls.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class Reader:
    function: str  # takes the path of each source, and returns samples
    sources: tuple[str, ...]
    n_samples: int
    n_classes: int
    credit: str
    may_show_images: bool = True


READERS = {
    "digits": Reader(
        "metricfuse.datasets.digits:read_digits",
        sources=(),
        n_samples=1797,
        n_classes=10,
        credit="UCI optical digits (Alpaydin and Kaynak, 1998), as bundled with scikit-learn",
    ),
    "att": Reader(
        "metricfuse.datasets.image_archives:read_att",
        sources=("att",),
        n_samples=400,
        n_classes=40,
        credit="AT&T Laboratories Cambridge (Samaria and Harter, 1994)",
    ),
    "umist": Reader(
        "metricfuse.datasets.matlab:read_umist",
        sources=("umist",),
        n_samples=575,
        n_classes=20,
        credit="UMIST faces (Graham and Allinson, 1998)",
        may_show_images=False,
    ),
    "coil20": Reader(
        "metricfuse.datasets.matlab:read_coil20",
        sources=("coil20",),
        n_samples=1440,
        n_classes=20,
        credit="COIL-20 (Nene, Nayar and Murase, 1996)",
    ),
}

DESCRIPTORS = {
    "pixels": "metricfuse.features.basic:pixels",
    "profiles": "metricfuse.features.basic:profiles",
    "hog": "metricfuse.features.basic:hog",
    "lbp": "metricfuse.features.lbp:lbp",
}

FUSIONS = {
    # A single view is ranked by its own distances; only clustering needs this graph of it.
    "single": "metricfuse.fusion.methods:mean_similarity",
    "sum": "metricfuse.fusion.methods:mean_similarity",
    "crdp": "metricfuse.fusion.methods:crdp",
}

PROJECTIONS = {
    "adaam": "metricfuse.projection.methods:adaam",
    "knn": "metricfuse.projection.methods:knn",
}

METHOD_TITLES = {
    "single": "Single view",
    "sum": "Sum",
    "crdp": "CrDP",
    "adaam": "AdaAM",
    "knn": "k-NN",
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
