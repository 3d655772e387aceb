"""A run of the config, and where its files go."""

from dataclasses import dataclass, field, replace
from itertools import product
from typing import Any

from metricfuse._core.errors import InputError, naming
from metricfuse.experiments import catalog
from metricfuse.experiments.datasets import Dataset, require_known
from metricfuse.fusion.registry import Method
from metricfuse.projection.registry import Projection

CONTROL = "misaligned_control"
# The folder of a run that has no variant.
_STANDARD = "standard"


@dataclass(frozen=True)
class Run:
    """One method, with one set of settings, on one combination of views."""

    experiment: str
    dataset: Dataset = field(repr=False)
    method: str
    views: tuple[str, ...]
    variant: str
    settings: dict[str, Any]
    rounds: int
    misaligned: str = ""  # the view that the control mixes up
    held_back: float = 0  # the share of the samples that fitting does not see
    shuffled: bool = False  # whether a shuffled copy of each view is added
    missing: float = 0  # the share of the samples that each view loses
    recipes: str = ""  # the stage of its views' recipes that it starts from, if any

    @property
    def definition(self) -> Any:
        return catalog.method_named(self.method)

    @property
    def is_fusion(self) -> bool:
        return isinstance(self.definition, Method)

    @property
    def gives_clusters(self) -> bool:
        return isinstance(self.definition, Projection) and self.definition.gives_clusters

    @property
    def reads_tables(self) -> bool:
        """Whether it prepares its views itself, as `metricfuse fuse` does."""
        return self.dataset.has_tables and not self.misaligned

    @property
    def method_folder(self) -> str:
        return self.method.replace(":", ".")

    @property
    def folder(self) -> str:
        place = f"{self.method_folder}/{'+'.join(self.views)}/{self.variant or _STANDARD}"
        return f"results/{self.experiment}/runs/{place}"

    @property
    def title(self) -> str:
        variant = f", {self.variant}" if self.variant else ""
        return f"{self.definition.title}{variant}: {' + '.join(self.views)}"

    @property
    def function(self) -> str:
        return self.definition.function

    @property
    def view_files(self) -> list[str]:
        if self.recipes:
            return [self.dataset.recipes_file(self.recipes)]
        if self.reads_tables:
            return [self.dataset.tables_file]
        return [
            f"{self.dataset.folder}/misaligned/{view}.npz"
            if view == self.misaligned
            else self.dataset.view_file(view)
            for view in self.views
        ]

    @property
    def ranking_file(self) -> str:
        """The matrix whose rows rank the samples."""
        if self.method == "single" and not self.reads_tables:
            return self.view_files[0]
        name = "affinity" if self.is_fusion else "distances"
        return f"{self.folder}/{name}.npz"

    @property
    def fusion(self) -> dict[str, Any]:
        """What its job needs to know of it."""
        views = [(name, self.dataset.views[name]) for name in self.views]
        return {
            "method": self.method,
            "settings": self.settings,
            "views": [(name, v.metric or None, v.scaling, v.components) for name, v in views],
            "reads_tables": self.reads_tables,
            "is_prepared": bool(self.recipes) or not self.reads_tables,
            "impute": self.dataset.impute,
            "shuffled": self.shuffled,
            "missing": self.missing,
        }

    def score_file(self, measure: str) -> str:
        name = "retrieval" if measure in catalog.RETRIEVAL_MEASURES else "clustering"
        return f"{self.folder}/{name}.json"

    def swept(self, setting: str, value: float) -> "Run":
        """This run with one setting changed. The "=" keeps its name apart from any variant's."""
        variant = ",".join(filter(None, [self.variant, f"{setting}={value}"]))
        return replace(self, variant=variant, settings=self.settings | {setting: value})


def planned_runs(
    groups: list[dict[str, Any]],
    experiment: str,
    dataset: Dataset,
    methods: dict[str, Any],
    rounds: int,
) -> list[Run]:
    runs = [
        Run(
            experiment,
            dataset,
            method,
            tuple(views.split("+")),
            CONTROL if "misalign" in group else group.get("variant", ""),
            methods.get(method, {}) | group.get("settings", {}),
            rounds,
            group.get("misalign", ""),
            group.get("held_back", 0),
            group.get("shuffled", False),
            group.get("missing", 0),
            group.get("recipes", ""),
        )
        for group in groups
        for views, method in product(_combinations(group["views"], dataset), group["methods"])
    ]
    for run in runs:
        with naming(run.title):
            _check_run(run)
            if sum(other.folder == run.folder for other in runs) > 1:
                raise InputError("it is listed twice; give one of them a `variant`")
    return runs


def require_measure(run: Run, measure: str) -> None:
    if measure in catalog.RETRIEVAL_MEASURES and (run.gives_clusters or run.held_back):
        raise InputError(f"{run.title} gives clusters and no ranking, so it has no {measure!r}")
    if measure in catalog.UNAIDED_MEASURES and not run.is_fusion:
        raise InputError(f"{run.title} needs the number of classes, so it has no {measure!r}")


def _combinations(views: list[str] | str, dataset: Dataset) -> list[str]:
    if isinstance(views, list):
        return views
    return list(dataset.views) if views == "each" else ["+".join(dataset.views)]


def _check_run(run: Run) -> None:
    for view in run.views:
        require_known("view", view, run.dataset.views)
    if len(run.views) > 1 and (run.method == "single" or not run.is_fusion):
        raise InputError(f"the method {run.method!r} takes one view")
    if run.is_fusion and len(run.views) < run.definition.min_views:
        raise InputError(f"the method {run.method!r} takes two views or more")
    if not run.is_fusion and not run.dataset.views[run.views[0]].holds_vectors:
        raise InputError(f"the method {run.method!r} takes feature vectors, not shapes or rankings")
    needs_tables = run.is_fusion and run.definition.reads.endswith("features")
    if needs_tables and not run.dataset.has_tables:
        raise InputError(f"the method {run.method!r} takes a data set of tables")
    reads_views = run.is_fusion and not needs_tables
    if run.misaligned and not (run.misaligned in run.views and reads_views):
        raise InputError("`misalign` must name one of the views of a fusion")
    if (run.shuffled or run.missing) and len(run.views) < 2:
        raise InputError("`shuffled` and `missing` take a fusion of two views or more")
    if run.missing and run.method in ("snfpy", "wnn"):
        raise InputError(f"{run.method} cannot fuse views that lack samples")
    if run.recipes and (run.misaligned or not run.is_fusion):
        raise InputError("`recipes` takes a fusion or a single view, and no `misalign`")
    if run.recipes and (bare := [v for v in run.views if not run.dataset.views[v].recipe]):
        raise InputError(f"`recipes` needs a `recipe` for the view {bare[0]!r}")
    placing = [name for name, method in catalog.PROJECTIONS.items() if method.places_new]
    if run.held_back and run.method not in placing:
        raise InputError(f"`held_back` works with the methods {', '.join(placing)}")
