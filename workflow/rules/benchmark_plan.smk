# Which measurements the benchmark takes, and what each is given.
import os

from metricfuse.benchmark.snf2_python import can_time_snf2

SIZES = {key: sorted(set(x)) for key, x in config["benchmark"].items()}
PARTS = "results/benchmark/parts"
INPUTS = "results/benchmark/inputs/{data}_{samples}"
PEER_FITS = {"snfpy": "snfpy:fit", "snf2": "snf2:fit", "scipy": "plain_scipy:fit"}
OUR_FITS = {method: f"ours:{method}" for method in ("crdp", "snf", "crdp_sparse")}
FITS = {name: f"metricfuse.benchmark.{fit}" for name, fit in (PEER_FITS | OUR_FITS).items()}
SEARCHES = ("ours", "hnsw", "pynndescent")
CSV_READERS = ("metricfuse", "pandas", "pyarrow")
CSV_SIZE = {"n_samples": 300, "n_features": 200_000}
# The descriptor, the number of photos and their width.
PHOTO_FOLDERS = ("dinov2_150_640", "dinov2_100_4000", "resnet_200_640", "resnet_1000_640")
MNIST, UKBENCH = plan.datasets["mnist_all"], plan.datasets["ukbench_lists"]
IMAGE_VIEWS = ("pixels", "gradients")
INPUT_SOURCES = {
    "mnist": [MNIST.features_file("pixels"), MNIST.labels_file],
    "ukbench": [*map(UKBENCH.view_file, UKBENCH.views), UKBENCH.labels_file],
}
TUMOURS = plan.datasets["breast-tcga"]
MANY_VIEWS = 30
WRITTEN_BY_HAND = ("benjamini-hochberg", "kruskal-wallis", "chi-squared", "nmi", "chart")
COMMAND = "metricfuse.cli:main"
PROGRAMS = {
    "auto": COMMAND,
    "first": COMMAND,
    "crdp": COMMAND,
    "recipe": "metricfuse.benchmark.recipe:main",
    "wnn": "metricfuse.benchmark.recipe_wnn:main",
}
QUERY = "metricfuse.benchmark.queries:timed_query"
MAX_FOR_BOTH_ENGINES = 10_000


def commands():
    """Each run from files to results, as its program, data and number of samples."""
    mnist, synthetic = SIZES["mnist_samples"], SIZES["synthetic_samples"]
    others = [("many-views", 300)] if synthetic else []
    if mnist:
        others += [("ukbench", UKBENCH.max_samples)]
        others += [("breast-tcga", 220)] if plan.is_within_reach(TUMOURS) else []
    cases = [*(("mnist", n) for n in mnist), *(("synthetic", n) for n in synthetic), *others]
    runs = [("auto", *case) for case in cases]
    runs += [("first", *case) for case in others if case[0] == TUMOURS.name]
    runs += [("recipe", "mnist", n) for n in mnist]
    runs += [("wnn", "mnist", n) for n in mnist[:1]] + [("crdp", "mnist", n) for n in mnist[-1:]]
    return sorted(runs, key=lambda run: run[1:])


def benchmark_parts():
    """The measurements behind each table. A table with none is left out."""
    peers = [peer for peer in PEER_FITS if peer != "snf2" or can_time_snf2()]
    mnist = SIZES["mnist_samples"]
    compared = [
        f"{name}_{plan.datasets[name].max_samples}" for name in ("handwritten", "leaves")
    ] + [f"{MNIST.name}_{n}" for n in mnist if n <= MAX_FOR_BOTH_ENGINES][-1:]
    parts = {
        "timings": [
            f"{method}_{n}"
            for n in sorted({*SIZES["samples"], *SIZES["exact_samples"]})
            for method in [*(peers if n in SIZES["samples"] else []), *OUR_FITS]
        ],
        "machine": SIZES["samples"][-1:],
        "scaling": [f"{method}_{data}_{n}" for method, data, n in commands()],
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


def input_views(data, samples, count=2):
    folder = INPUTS.format(data=data, samples=samples)
    return [f"{folder}/view{number + 1}.npy" for number in range(count)]


def input_labels(data, samples):
    return f"{INPUTS}/labels.tsv".format(data=data, samples=samples)


def stored_files(dataset):
    return [*map(dataset.features_file, dataset.views), dataset.labels_file]


def command_inputs(w):
    """The views, and then the labels."""
    if w.data == TUMOURS.name:
        return [plan.source_file(name) for name in TUMOURS.reader.sources]
    count = MANY_VIEWS if w.data == "many-views" else 2
    return [*input_views(w.data, w.samples, count), input_labels(w.data, w.samples)]


def command_arguments(w):
    *arguments, labels = command_inputs(w)
    if PROGRAMS[w.method] == COMMAND:
        arguments = ["fuse", *arguments, "--seed", str(config["seed"])]
        arguments += ["--method", "crdp"] * (w.method == "crdp")
        arguments += ["--clusters", "10"] * (w.data in ("mnist", "synthetic"))
        arguments += ["--kind", "neighbors"] * (w.data == "ukbench")
        arguments += ["--neighbors-only"] * (w.data == "ukbench")
    return {
        "data": w.data,
        "method": w.method,
        "program": PROGRAMS[w.method],
        "arguments": arguments,
        "labels": labels,
        "out": f"{PARTS}/scaling/{w.method}_{w.data}_{w.samples}.out",
        "is_first": w.method == "first",
        "query": QUERY if (w.method, w.data) == ("auto", "synthetic") else "",
    }


def command_code(w):
    return [PROGRAMS[w.method]]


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
    """The params of a job that calls metricfuse.benchmark.`function`."""

    def name(w):
        return f"metricfuse.benchmark.{function}".format(**w)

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
# These are targets of their own, and no part of the report.
TABLE_PARTS = BENCHMARK_PARTS | {
    "reading": [
        f"{PARTS}/reading/{reader}_{side}.json"
        for side in ("columns", "rows")
        for reader in CSV_READERS
    ],
    "embedding": [f"{PARTS}/embedding/{folder}.json" for folder in PHOTO_FOLDERS],
    "libraries": [f"{PARTS}/libraries/{task}.json" for task in WRITTEN_BY_HAND],
}
