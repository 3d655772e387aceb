"""What to fuse and how: the same job from the command line or from an entry of config.yaml."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any, Self

from metricfuse._core.errors import InputError
from metricfuse.own.methods import DEFAULT_METHOD, FIXED_NEIGHBORS, METHODS

KINDS = ("features", "distance", "similarity", "neighbors")
SCALINGS = ("none", "zscore", "tfidf", "log")
ORIENTATIONS = ("rows", "columns")
ENGINES = ("auto", "exact", "sparse")
SNF_RULES = ("half-diagonal", "identity")


@dataclass(frozen=True)
class Source:
    """A file or folder. None leaves a setting to be chosen from the data.

    A list of metrics or scalings has one entry for each view of the source. A source of
    one view is used once for each metric.
    """

    file: str
    kind: str | None = None
    metric: str | list[str | None] | None = None
    scaling: str | list[str | None] | None = None
    samples_in: str | None = None


@dataclass(frozen=True)
class FusionJob:
    """Labels are no part of it: only the report sees them."""

    views: tuple[Source, ...]
    method: str = DEFAULT_METHOD
    n_neighbors: int | None = None
    snf_rule: str = SNF_RULES[0]
    clusters: int | None = None
    top: int = 20
    impute: bool = False
    descriptors: list[str] | None = None
    seed: int = 0
    engine: str = "auto"

    def __post_init__(self) -> None:
        if self.method not in METHODS:
            raise InputError(f"unknown method {self.method!r}; use one of: {', '.join(METHODS)}")
        if self.engine == "sparse" and METHODS[self.method].most_exact is None:
            raise InputError(f"{self.method} has no sparse engine; the methods auto and crdp do")

    @property
    def fixed_neighbors(self) -> int:
        """K, for a method that does not choose it."""
        return self.n_neighbors or FIXED_NEIGHBORS

    @classmethod
    def from_entry(cls, entry: Mapping[str, Any]) -> Self:
        """From a config entry that has passed its schema."""
        settings = {k: v for k, v in entry.items() if k not in ("views", "labels") and v != "auto"}
        views = ({"file": view} if isinstance(view, str) else view for view in entry["views"])
        sources = tuple(Source(**{k: _chosen(k, v) for k, v in view.items()}) for view in views)
        return cls(sources, **settings | {"method": entry.get("method", DEFAULT_METHOD)})

    def entry(self) -> dict[str, Any]:
        """As a config entry, without the settings that play no part."""
        entry: dict[str, Any] = asdict(self) | {
            key: getattr(self, key) or "auto" for key in ("clusters", "n_neighbors")
        }
        entry["views"] = [_given(view) for view in entry["views"]]
        if self.method != "snf":
            del entry["snf_rule"]
        if METHODS[self.method].most_exact is None:
            del entry["engine"]
        return _given(entry)


def _chosen(key: str, value: Any) -> Any:
    if isinstance(value, list):
        return [_chosen(key, item) for item in value]
    return None if value == "auto" and key != "file" else value


def _given(settings: dict[str, Any]) -> dict[str, Any]:
    return {
        key: [item or "auto" for item in value] if isinstance(value, list) else value
        for key, value in settings.items()
        if value is not None
    }
