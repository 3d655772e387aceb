"""The methods of `metricfuse fuse`. Each imports its code when called, so `--help` is quick."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from metricfuse.fusion.engines import MOST_EXACT_AUTO, MOST_EXACT_CRDP

if TYPE_CHECKING:
    from metricfuse.fusion.affinity import Graph
    from metricfuse.fusion.auto.method import Fusion
    from metricfuse.fusion.partial import PartialView
    from metricfuse.model.job import FusionJob

# The width of the heat kernel, as in the cross diffusion paper.
MU = 0.36
# K for the methods that cannot choose it.
FIXED_NEIGHBORS = 20


@dataclass(frozen=True)
class Fused:
    affinity: Any  # n x n, dense or sparse; row i ranks the other samples for sample i
    convergence: Sequence[float] = ()
    auto: Fusion | None = None  # what the method auto found: K, and its verdict on the views


@dataclass(frozen=True)
class Method:
    title: str
    # Takes the views, the number of samples, and the job with a K that suits that number.
    fuse: Callable[[Sequence[PartialView], int, FusionJob], Fused]
    # Its peak memory in n x n float32 matrices: a fixed number, and so many for each view.
    matrices: tuple[float, float]
    fewest_views: int = 1
    chooses_neighbors: bool = False
    # For a method with a sparse engine: up to how many samples the exact one is preferred, and
    # the sparse one's peak memory, given the samples, the views, the job, and whether every view
    # holds every sample.
    most_exact: int | None = None
    sparse_bytes: Callable[[int, int, FusionJob, bool], float] = lambda *_: float("inf")

    def bytes_needed(self, n_samples: int, n_views: int, *, complete: bool) -> float:
        fixed, per_view = self.matrices
        # Missing views are filled in as whole matrices, for the methods that hold those.
        return 4 * n_samples**2 * (fixed + (per_view + (per_view and not complete)) * n_views)


def _auto(views: Sequence[PartialView], n: int, job: FusionJob) -> Fused:
    from metricfuse.fusion.auto.method import fuse_views

    fusion = fuse_views(views, n, n_neighbors=job.n_neighbors, engine=job.engine, seed=job.seed)
    return Fused(fusion.affinity, auto=fusion)


def _auto_bytes(n: int, n_views: int, job: FusionJob, complete: bool) -> float:
    from metricfuse.fusion.auto.method import sparse_bytes

    return sparse_bytes(n, n_views)


def _crdp(views: Sequence[PartialView], n: int, job: FusionJob) -> Fused:
    k = job.fixed_neighbors
    if job.engine == "sparse":
        from metricfuse.fusion.crdp.sparse.engine import cross_diffuse, kept_width

        width = kept_width(k, job.top)
        affinity, convergence = cross_diffuse(views, n, k, MU, width=width, seed=job.seed)
        return Fused(affinity, convergence.tolist())

    from metricfuse.model.cross_diffusion import CrossDiffusion

    matrices, metrics = _completed(views, n, job)
    fitted = CrossDiffusion(k, MU, metric=metrics, engine="exact").fit(matrices)
    return Fused(fitted.affinity_, convergence=fitted.convergence_.tolist())


def _crdp_bytes(n: int, n_views: int, job: FusionJob, complete: bool) -> float:
    from metricfuse.fusion.crdp.sparse.engine import bytes_needed, kept_width

    k = job.fixed_neighbors
    return bytes_needed(n, n_views, k, complete=complete, width=kept_width(k, job.top))


def _snf(views: Sequence[PartialView], n: int, job: FusionJob) -> Fused:
    from metricfuse.fusion.snf import SimilarityNetworkFusion

    matrices, metrics = _completed(views, n, job)
    # Both snfpy and SNFtool square Euclidean distances.
    for number, view in enumerate(views):
        if view.is_euclidean and metrics[number] == "euclidean":
            metrics[number] = "sqeuclidean"
        elif view.is_euclidean and metrics[number] == "precomputed":
            matrices[number] = matrices[number] ** 2
    fitted = SimilarityNetworkFusion(job.snf_rule, job.fixed_neighbors, metric=metrics).fit(
        matrices
    )
    return Fused(fitted.affinity_, convergence=fitted.convergence_.tolist())


def _sum(views: Sequence[PartialView], n: int, job: FusionJob) -> Fused:
    graphs = _graphs(views, n, job)
    return Fused(sum(graph.weights for graph in graphs) / len(graphs))


def _dm(views: Sequence[PartialView], n: int, job: FusionJob) -> Fused:
    from metricfuse.fusion.diffusion_maps import diffusion_maps

    return Fused(diffusion_maps(_graphs(views, n, job)))


def _cot(views: Sequence[PartialView], n: int, job: FusionJob) -> Fused:
    from metricfuse.fusion.cotransduction import cotransduction

    return Fused(cotransduction(_graphs(views, n, job)))


def _bco(views: Sequence[PartialView], n: int, job: FusionJob) -> Fused:
    from metricfuse.fusion.bayesian_cotraining import bayesian_cotraining

    return Fused(bayesian_cotraining(_graphs(views, n, job)))


def _completed(views: Sequence[PartialView], n: int, job: FusionJob) -> tuple[list[Any], list[str]]:
    from metricfuse.fusion.partial import completed_views

    completed = completed_views(views, n, job.fixed_neighbors, MU)
    return [view.matrix for view in completed], [view.metric for view in completed]


def _graphs(views: Sequence[PartialView], n: int, job: FusionJob) -> list[Graph]:
    from metricfuse.fusion.partial import completed_views

    return [
        view.graph(job.fixed_neighbors, MU)
        for view in completed_views(views, n, job.fixed_neighbors, MU)
    ]


METHODS = {
    "auto": Method(
        "weighted walks",
        _auto,
        (2.5, 0),
        chooses_neighbors=True,
        most_exact=MOST_EXACT_AUTO,
        sparse_bytes=_auto_bytes,
    ),
    "crdp": Method(
        "cross diffusion", _crdp, (2.5, 0.5), most_exact=MOST_EXACT_CRDP, sparse_bytes=_crdp_bytes
    ),
    "snf": Method("similarity network fusion", _snf, (5.5, 0.5)),
    "sum": Method("the mean of the similarities", _sum, (2.5, 1)),
    "dm": Method("diffusion maps", _dm, (7, 1)),
    "cot": Method("co-transduction", _cot, (2.5, 1), fewest_views=2),
    "bco": Method("Bayesian co-training", _bco, (4.5, 1)),
}
DEFAULT_METHOD = "auto"
