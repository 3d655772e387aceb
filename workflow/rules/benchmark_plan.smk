# Which measurements the benchmark takes, and what each is given.
import os

from metricfuse.workflow.benchmark.snf2_python import can_time_snf2

SIZES = {key: sorted(set(sizes)) for key, sizes in config["benchmark"].items()}
PARTS = "results/benchmark/parts"
INPUTS = "results/benchmark/inputs/{data}_{samples}"
PEER_FITS = {"snfpy": "snfpy:fit", "snf2": "snf2:fit", "scipy": "plain_scipy:fit"}
OUR_FITS = {method: f"ours:{method}" for method in ("crdp", "snf", "crdp_sparse")}
FITS = {
    name: f"metricfuse.workflow.benchmark.{fit}" for name, fit in (PEER_FITS | OUR_FITS).items()
}
SEARCHES = ("ours", "hnsw", "pynndescent")
CSV_READERS = ("metricfuse", "pandas", "pyarrow")
CSV_SIZE = {"n_samples": 300, "n_features": 200_000}
MNIST = plan.datasets["mnist_all"]


def benchmark_parts():
    """The measurements behind each table. A table with none is left out."""
    peers = [peer for peer in PEER_FITS if peer != "snf2" or can_time_snf2()]
    mnist = SIZES["mnist_samples"]
    compared = [
        f"{name}_{plan.datasets[name].max_samples}" for name in ("handwritten", "leaves")
    ] + [f"{MNIST.name}_{n}" for n in mnist[:1]]
    parts = {
        "timings": [
            f"{method}_{n}"
            for n in sorted({*SIZES["samples"], *SIZES["exact_samples"]})
            for method in [*(peers if n in SIZES["samples"] else []), *OUR_FITS]
        ],
        "machine": SIZES["samples"][-1:],
        "scaling": [
            f"{method}_{data}_{n}"
            for data in ("mnist", "synthetic")
            for method in ("auto", "crdp")
            for n in SIZES[f"{data}_samples"]
        ],
        "search": [f"{library}_{n}" for n in mnist[-1:] for library in SEARCHES],
        "engines": [
            f"{method}_{engine}_{data}"
            # Without MNIST, the benchmark downloads no data at all.
            for data in (compared if mnist else [])
            for method in ("auto", "crdp")
            for engine in ("exact", "sparse")
        ],
    }
    return {
        table: [f"{PARTS}/{table}/{name}.json" for name in names]
        for table, names in parts.items()
        if names
    }


def input_views(data, samples):
    folder = INPUTS.format(data=data, samples=samples)
    return [f"{folder}/first.npy", f"{folder}/second.npy"]


def input_labels(data, samples):
    return f"{INPUTS}/labels.tsv".format(data=data, samples=samples)


def stored_files(dataset):
    return [*map(dataset.features_file, dataset.views), dataset.labels_file]


def command_files(w):
    """The smallest size comes first, so that kernels are not compiled in a long measurement."""
    smaller = [n for n in SIZES[f"{w.data}_samples"][:1] if n < int(w.samples)]
    return [
        *input_views(w.data, w.samples),
        input_labels(w.data, w.samples),
        *(f"{PARTS}/scaling/{w.method}_{w.data}_{n}.json" for n in smaller),
    ]


def engine_arguments(w):
    dataset = plan.dataset(w)
    return {
        "data": dataset.name,
        "method": w.method,
        "engine": w.engine,
        "views": [
            (dataset.features_file(name), view.metric) for name, view in dataset.views.items()
        ],
        "labels": dataset.labels_file,
        "n_samples": int(w.samples),
        "n_clusters": dataset.n_classes,
    }


def measurement(function, arguments, measured=lambda w: []):
    """The params of a job that calls metricfuse.workflow.benchmark.`function`."""

    def name(w):
        return f"metricfuse.workflow.benchmark.{function}".format(**w)

    return {
        "function": name,
        "arguments": arguments,
        "seed": config["seed"],
        # Times on different numbers of threads cannot be compared.
        "cores": workflow.cores,
        "code": lambda w: code("benchmark_measure", name(w), *measured(w)),
    }


def sample_memory(per_sample=0, per_pair=0):
    """Memory for so many bytes a sample and a pair of samples, and more on each retry."""
    return lambda w, attempt: attempt * (
        2000 + int(w.samples) * (per_sample + per_pair * int(w.samples)) // 10**6
    )


BENCHMARK_PARTS = benchmark_parts()
# Reading is a target of its own, and no part of the report.
TABLE_PARTS = BENCHMARK_PARTS | {
    "reading": [
        f"{PARTS}/reading/{reader}_{side}.json"
        for side in ("columns", "rows")
        for reader in CSV_READERS
    ]
}
