"""Settle a method's K, weights and engine, and refuse what cannot fit, before any long step."""

import inspect
import logging
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import numpy as np

from metricfuse._core.errors import InputError
from metricfuse._core.memory import available_memory, require_memory
from metricfuse._core.messages import counted, warn
from metricfuse._core.parameters import require_integer
from metricfuse.data.lists import LIST_LENGTH
from metricfuse.data.view import ViewSet
from metricfuse.fusion.registry import DEFAULT_NEIGHBORS, ENGINES, Method
from metricfuse.graph.walks import n_fused
from metricfuse.neighbors.search import search_cost

# The fused lists are at least this long.
MIN_LISTED = 50
# For each listed neighbour: the fusion's list, and the graph made of it for clustering.
_BYTES_PER_NEIGHBOR = 40


@dataclass(frozen=True)
class FusionPlan:
    method: Method
    settings: dict[str, Any]
    seed: int
    top: int  # how many neighbours of each sample are wanted
    engine: str = "exact"
    reason: str = ""  # why that engine, if the method has a choice
    all_pairs: bool = True  # whether the caller wants the affinity, or only each sample's best
    n_ranks: int = LIST_LENGTH  # of each view, that the method reads

    @property
    def n_neighbors(self) -> int:
        """K, unless the method chooses it."""
        return self.settings.get("n_neighbors", DEFAULT_NEIGHBORS)

    @property
    def search_settings(self) -> dict[str, Any]:
        """Lists are longer than K, as a heat kernel does not rank samples as distances do."""
        count = max(self.n_ranks, 2 * self.n_neighbors, self.top)
        return {"count": count, "seed": self.seed, "exact": self.engine == "exact"}

    def call(self, function: str | Callable[..., Any], views: ViewSet) -> Any:
        """Pass the settings that a function takes, with the seed, `top` and the engine."""
        resolved = imported(function)
        offered = {**self.settings, "seed": self.seed, "top": self.top}
        if self.method.max_exact:
            offered |= {"engine": self.engine, "all_pairs": self.all_pairs}
        own = self.settings if function is self.method.function else {}
        takes = inspect.signature(resolved).parameters
        return resolved(views, **{k: v for k, v in offered.items() if k in takes or k in own})

    def peak_bytes(self, views: ViewSet) -> float:
        """The one estimate of a fusion's memory, beside its views."""
        n, method, count = views.n_samples, self.method, self.search_settings["count"]
        listed = _BYTES_PER_NEIGHBOR * n * min(max(self.top, MIN_LISTED), n)
        lists = (5 if method.reads == "lists" else 8) * n * count * len(views)
        if self.engine == "sparse":
            searching = max(search_cost(view, count)[0] for view in views)
            return lists + max(searching, self.call(method.sparse_bytes, views), listed)
        matrices = method.peak_matrices(len(views))
        if method.reads != "lists":
            # Half the distances of one view in float64, and each view filled in.
            matrices += any(view.holds_features for view in views)
            matrices += len(views) * (not views.is_complete)
        else:
            lists += self.call(method.sparse_bytes, views)
        return 4 * n**2 * matrices + lists + listed


def plan_fusion(
    method: Method,
    settings: Mapping[str, Any],
    views: ViewSet,
    *,
    seed: int = 0,
    top: int = 0,
    all_pairs: bool = True,
    check_memory: bool = True,
) -> FusionPlan:
    """Without `check_memory`, the plan does not depend on the memory that is free just now."""
    _refuse_unsuited(method, views)
    settings = dict(settings)
    engine = settings.pop("engine", "auto") if method.max_exact else "exact"
    if "weights" in settings:
        settings["weights"] = _checked_weights(settings["weights"], len(views))
    if method.settings is None:
        _check_arguments(method, settings)
    elif "n_neighbors" in method.settings and not method.chooses_neighbors:
        settings.setdefault("n_neighbors", DEFAULT_NEIGHBORS)
    if "n_neighbors" in settings:
        settings["n_neighbors"] = _usable(settings["n_neighbors"], views.n_samples)

    n_ranks = n_fused(views.n_samples) if method.reads == "lists" else LIST_LENGTH
    plan = FusionPlan(method, settings, seed, top, all_pairs=all_pairs, n_ranks=n_ranks)
    if method.max_exact:
        engine, reason = _engine(engine, plan, views, check_memory)
        plan = replace(plan, engine=engine, reason=reason)
        logging.getLogger("metricfuse").info(reason)
    if check_memory:
        task = f"fusing {counted(len(views), 'view')} of {views.n_samples:,} samples"
        if plan.engine == "exact":
            other = "the sparse engine" if method.max_exact else "the method auto or crdp"
            task += f" exactly ({other} needs far less)"
        else:
            task += " with the sparse engine"
        require_memory(plan.peak_bytes(views), task)
    return plan


def imported(function: str | Callable[..., Any]) -> Callable[..., Any]:
    """A user's module may be installed, or lie in the working folder."""
    if callable(function):
        return function
    if not function.startswith("metricfuse.") and str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))
    try:
        return resolve_name(function)
    except (ImportError, AttributeError) as error:
        raise InputError(f"the method {function} cannot be imported: {error}") from None


def _check_arguments(method: Method, settings: Mapping[str, Any]) -> None:
    try:
        signature = inspect.signature(imported(method.function))
        offered = {key: 0 for key in ("seed", "top") if key in signature.parameters}
        signature.bind(None, **{**offered, **settings})
    except TypeError as error:
        raise InputError(f"{method.title} cannot be called with these settings: {error}") from None


def _refuse_unsuited(method: Method, views: ViewSet) -> None:
    if views.n_samples < 2:
        raise InputError(f"fusion needs at least 2 samples, got {views.n_samples}")
    if len(views) < method.min_views:
        needed = f"at least {method.min_views} views, got {len(views)}"
        raise InputError(f"{method.description} needs {needed}")
    for view in views:
        if method.reads.endswith("features") and not view.holds_features:
            raise InputError(
                f"{method.title} needs features, and {view.name} is a {view.kind} view"
            )


def _usable(n_neighbors: Any, n: int) -> int:
    require_integer("n_neighbors", n_neighbors, 1)
    if n_neighbors < n:
        return int(n_neighbors)
    # With K near n, every sample would diffuse to every other, and all structure would wash out.
    lowered = min(max(n // 3, 2), n - 1)
    warn(f"K = {n_neighbors} is too many for {n} samples; using {lowered}")
    return lowered


def _engine(asked: str, exact: FusionPlan, views: ViewSet, check_memory: bool) -> tuple[str, str]:
    if asked not in ENGINES:
        raise InputError(f"engine must be 'auto', 'exact' or 'sparse', got {asked!r}")
    if asked != "auto":
        return asked, f"The engine is {asked}, as asked."
    limit = exact.method.max_exact
    limit = limit if exact.all_pairs else exact.method.max_exact_for_lists or limit
    if views.n_samples > limit:
        return "sparse", f"The engine is sparse, as there are over {limit:,} samples."
    needed = exact.peak_bytes(views)
    if check_memory and needed > (available := available_memory()):
        return "sparse", (
            f"The engine is sparse, as the exact one needs about {needed / 1e9:,.1f} GB of "
            f"memory, and {available / 1e9:,.1f} GB is available."
        )
    return "exact", f"The engine is exact, and needs about {needed / 1e9:,.1f} GB of memory."


def _checked_weights(weights: Any, n_views: int) -> list[float]:
    try:
        values = np.array(weights, dtype=float)
    except (TypeError, ValueError):
        values = np.empty(0)
    if values.shape != (n_views,) or not (0 <= values.min() <= values.max() < np.inf):
        raise InputError(
            f"weights must be {n_views} finite numbers of zero or more, one for each view, "
            f"got {weights!r}"
        )
    if not values.any():
        raise InputError("weights must not all be zero")
    return (values / values.sum()).tolist()
