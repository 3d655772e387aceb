"""A data set of the config: its reader, features and views, and where their files go."""

from dataclasses import dataclass
from typing import Any

from metricfuse.distances.metrics import lp_exponent
from metricfuse.errors import InputError, naming
from metricfuse.experiments.catalog import DESCRIPTORS, READERS, Reader


@dataclass(frozen=True)
class Features:
    descriptor: str
    settings: dict[str, Any]

    @property
    def function(self) -> str:
        return DESCRIPTORS[self.descriptor]


@dataclass(frozen=True)
class View:
    features: str
    metric: str = "euclidean"


@dataclass(frozen=True)
class Dataset:
    name: str
    reader: Reader
    features: dict[str, Features]
    views: dict[str, View]
    subset: dict[str, int] | None

    @property
    def n_classes(self) -> int:
        if self.subset is None:
            return self.reader.n_classes
        return min(self.reader.n_classes, self.subset["classes"])

    @property
    def most_samples(self) -> int:
        if self.subset is None:
            return self.reader.n_samples
        return min(self.reader.n_samples, self.n_classes * self.subset["per_class"])

    @property
    def samples_file(self) -> str:
        return f"results/datasets/{self.name}/samples.npz"

    @property
    def labels_file(self) -> str:
        return f"results/datasets/{self.name}/labels.tsv"

    def features_file(self, view: str) -> str:
        return f"results/datasets/{self.name}/features/{self.views[view].features}.npz"

    def view_file(self, view: str) -> str:
        return f"results/datasets/{self.name}/distances/{view}.npz"

    def view_settings(self, name: str) -> dict[str, Any]:
        view = self.views[name]
        features = self.features[view.features]
        return {"descriptor": features.descriptor, **features.settings, "metric": view.metric}

    def threads(self) -> int:
        """Small matrices gain more from running side by side. Snakemake caps this at --cores."""
        return 1 if self.most_samples <= 2000 else 8

    def mem_mb(self, matrices: float) -> int:
        """Room for the interpreter and so many n x n float64 matrices."""
        return 1000 + round(matrices * 8 * self.most_samples**2 / 1e6)


def planned_dataset(name: str, entry: dict[str, Any]) -> Dataset:
    features = {}
    for key, given in entry.get("features", {}).items():
        settings = dict(given)
        features[key] = Features(settings.pop("descriptor"), settings)
    views = {key: View(**given) for key, given in entry["views"].items()}
    for key, view in views.items():
        with naming(f"config.datasets.{name}.views.{key}"):
            require_known("features", view.features, features)
            lp_exponent(view.metric)
    return Dataset(name, READERS[entry["reader"]], features, views, entry.get("subset"))


def require_known(kind: str, name: str, known: dict[str, Any]) -> None:
    if name not in known:
        raise InputError(f"unknown {kind} {name!r}; choose from: {', '.join(known)}")
