"""The public data sets that a config may name as a `reader`."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Reader:
    function: str  # takes the path of each source, and returns samples
    sources: tuple[str, ...]
    n_samples: int
    n_classes: int
    credit: str
    may_show_images: bool = True
    # For a set with rankings in place of images: takes one source, and returns lists of IDs.
    lists_function: str | None = None


_UKBENCH = "UKBench (Nistér and Stewénius, 2006)"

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
    "mpeg7": Reader(
        "metricfuse.datasets.image_archives:read_mpeg7",
        sources=("mpeg7",),
        n_samples=1400,
        n_classes=70,
        credit="MPEG-7 CE-Shape-1 part B (Latecki, Lakämper and Eckhardt, 2000)",
    ),
    "caltech101": Reader(
        "metricfuse.datasets.image_archives:read_caltech101",
        sources=("caltech101",),
        n_samples=2788,
        n_classes=12,
        credit="Caltech-101 (Fei-Fei, Andreetto, Ranzato and Perona; doi 10.22002/D1.20086)",
    ),
    "ukbench": Reader(
        "metricfuse.datasets.image_archives:read_ukbench",
        sources=("ukbench",),
        n_samples=10_200,
        n_classes=2550,
        credit=_UKBENCH,
    ),
    "ukbench_lists": Reader(
        "metricfuse.datasets.ukbench_lists:read_samples",
        sources=("ukbench_voc", "ukbench_hsv"),
        n_samples=10_200,
        n_classes=2550,
        credit=f"{_UKBENCH}, as ranked by Zhang et al. (2012)",
        lists_function="metricfuse.datasets.ukbench_lists:read_lists",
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
    "usps": Reader(
        "metricfuse.datasets.digits:read_usps",
        sources=("usps",),
        n_samples=9298,
        n_classes=10,
        credit="USPS digits (Hull, 1994)",
    ),
    "mnist": Reader(
        "metricfuse.datasets.digits:read_mnist",
        sources=("mnist_images", "mnist_labels"),
        n_samples=10_000,
        n_classes=10,
        credit="MNIST (LeCun, Cortes and Burges), the first 10,000 training images",
    ),
    "yaleb": Reader(
        "metricfuse.datasets.matlab:read_yaleb",
        sources=("yaleb",),
        n_samples=2414,
        n_classes=38,
        credit="Extended Yale B (Georghiades, Belhumeur and Kriegman, 2001; Lee et al., 2005)",
        may_show_images=False,
    ),
}
