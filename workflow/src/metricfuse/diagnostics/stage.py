"""The stage that judges and describes a fit. It sees no labels."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from metricfuse._core.messages import Tell, quiet, warn
from metricfuse._core.spill import release
from metricfuse.cluster.fit import Fit
from metricfuse.cluster.stage import Clustering
from metricfuse.diagnostics import cautions
from metricfuse.diagnostics.association import Association
from metricfuse.diagnostics.batch_effects import batch_effects
from metricfuse.diagnostics.held_out import HeldOut, held_out_views
from metricfuse.diagnostics.mixing import Mixing, mixing_of
from metricfuse.diagnostics.profiles import HeatMap, MarkerRow, cluster_moments, view_markers
from metricfuse.diagnostics.signals import Reference, reference_of
from metricfuse.diagnostics.valleys import Valley
from metricfuse.diagnostics.verdicts import Verdict, help_without_labels, structure_of
from metricfuse.fusion.planning import MIN_LISTED
from metricfuse.graph.maps import map_of
from metricfuse.neighbors.search import search
from metricfuse.preparation.view import PreparedView


@dataclass(frozen=True)
class Checks:
    """What the clusters are worth."""

    suggested: int
    stability: float
    levels: dict[int, float]  # the stability of each, by its number of clusters
    evidence: dict[int, float]  # by the number of clusters
    structure: Verdict
    valley: Valley
    helped: Verdict  # as far as that goes without labels
    held_out_views: list[HeldOut]
    associations: list[Association]  # with depth, the views that a sample has, and the batch


@dataclass(frozen=True, eq=False)
class Diagnostics:
    """What a run learns for its tables and its report."""

    view_neighbors: np.ndarray  # (view, sample, rank): each view's own nearest, padded with -1
    sample_weights: np.ndarray | None  # samples x views, if they differ between samples
    unrelated: list[int]  # views at fault for agreeing with no other
    recalls: list[float]  # of each approximate search, the share of true neighbours that it found
    checks: Checks | None  # None if only neighbours were asked for
    markers: list[MarkerRow] = field(default_factory=list)
    heat_maps: list[HeatMap] = field(default_factory=list)
    mixing: list[Mixing] = field(default_factory=list)  # for each column of batches
    batches: np.ndarray | None = None  # those columns x samples: places among their batches
    shown: np.ndarray | None = None  # as in `Clustering`
    consensus: np.ndarray | None = None


class Landmarks(NamedTuple):
    """What new samples are placed by and judged against."""

    map: np.ndarray | None  # each sample's place, if there are clusters
    references: dict[int, Reference]  # by the view's number


def diagnose(fit: Fit, progress: Tell = quiet) -> tuple[Diagnostics, Landmarks]:
    views, fusion = fit.views, fit.fusion
    _, unrelated = cautions.warn_of_views(fit)
    references, markers, heat_maps = _described(fit)
    checks, points = None, None
    if fit.clustering:
        progress("Checking the result")
        checks = _checks(fit, fit.clustering)
        cluster_size = views.n_samples / (fit.clusters.max() + 1)
        points = map_of(fusion.neighbors.positions, fit.plan.seed, cluster_size)
    lists = np.array([views.lists(view, min(MIN_LISTED, views.n_samples - 1)) for view in views])
    release()
    recalls = [recall for view in views if (recall := search(view).recall) is not None]
    found = Diagnostics(
        lists, fusion.sample_weights, unrelated, recalls, checks, markers, heat_maps
    )
    if views.batches:
        found = replace(found, mixing=mixing_of(fit), batches=views.batches.codes)
    if fit.clustering:
        found = replace(found, shown=fit.clustering.shown, consensus=fit.clustering.consensus)
    return found, Landmarks(points, references)


def _described(fit: Fit) -> tuple[dict[int, Reference], list[MarkerRow], list[HeatMap]]:
    """All three rest on the clusters' means."""
    references, markers, heat_maps, described = {}, [], [], set()
    # A rare kind within a coarse cluster would lie far from its mean, and seem novel.
    finest = fit.clustering.levels[max(fit.clustering.levels)] if fit.clustering else fit.clusters
    parents = np.zeros(finest.max() + 1, int)
    parents[finest] = fit.clusters
    for number, view in enumerate(fit.views):
        moments, effects = None, None
        if isinstance(view, PreparedView) and view.measured is not None:
            if fit.views.batches:
                effects = batch_effects(view, fit.clusters, fit.views.batches)
            moments = cluster_moments(view, finest, effects)
            if view.table not in described:
                rows, heat_map = view_markers(view, moments.merged(parents), fit.clusters, effects)
                markers += rows
                heat_maps += [heat_map] if heat_map else []
                described.add(view.table)
        if reference := reference_of(view, moments, finest, effects):
            references[number] = reference
        release()
    markers.sort(key=lambda row: (row.cluster, -abs(row.effect_size)))
    return references, markers, heat_maps


def _checks(fit: Fit, clustering: Clustering) -> Checks:
    structure, valley = structure_of(fit, clustering)
    if structure.answer != "clusters":
        cautions.warn_of_lost_groups(fit.views)
    associations = cautions.technical_associations(fit.views, clustering.labels)
    for message in cautions.confounders(associations):
        warn(message)
    can_judge = fit.fusion.agreement.has_any()
    held_out = held_out_views(fit.views, fit.fusion.weights, fit.plan) if can_judge else []
    return Checks(
        suggested=clustering.recommended,
        levels=clustering.stabilities,
        stability=clustering.stability,
        evidence=clustering.evidence,
        structure=structure,
        valley=valley,
        helped=help_without_labels(fit, structure.answer, held_out),
        held_out_views=held_out,
        associations=associations,
    )
