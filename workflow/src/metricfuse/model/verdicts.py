"""The two verdicts: what structure the data have, and whether fusing them helped."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from metricfuse.evaluation.coordinates import joint_coordinates
from metricfuse.evaluation.dependence import has_structure
from metricfuse.evaluation.gains import Gain
from metricfuse.evaluation.valleys import Valley, deepest_valley
from metricfuse.model.stages import Fit

_MAX_JUDGED_VIEWS = 8
_MIN_AGREEMENT = 0.01


class Verdict(NamedTuple):
    answer: str
    reason: str  # a sentence


def structure_of(fitted: Fit, seed: int) -> tuple[Verdict, Valley]:
    views, weights = fitted.views, fitted.model.weights
    samples, points = joint_coordinates(views, weights, seed)
    valley = deepest_valley(points, fitted.model.clusters[samples])
    if valley.is_clear:
        reason = "The samples fall into groups, with gaps between them too empty for chance."
        if 1 < valley.groups < fitted.model.n_clusters:
            reason = (
                f"Gaps too empty for chance part the samples into {valley.groups} groups. Within "
                "those, the clusters overlap, or are too small to test."
            )
        return Verdict("clusters", reason), valley
    heaviest = (views[v] for v in np.argsort(-weights, kind="stable")[:_MAX_JUDGED_VIEWS])
    if fitted.fusion.agreement.has_any() or any(map(has_structure, heaviest)):
        reason = (
            "The samples differ in a real way, but no gap between them is clear. "
            "The clusters may be cuts through a continuum, or groups that overlap."
        )
        return Verdict("continuum", reason), valley
    reason = "Nothing sets these data apart from noise, so the clusters are arbitrary."
    return Verdict("none", reason), valley


def help_without_labels(fitted: Fit, structure: str, held_out: Sequence[dict[str, Any]]) -> Verdict:
    if structure == "none":
        return Verdict("no", "There was nothing to find.")
    if len(fitted.views) == 1:
        return Verdict("unclear", "One view was re-ranked; only labels can judge that.")
    if np.nanmax(fitted.fusion.agreement.excess(), initial=0) < _MIN_AGREEMENT:
        return Verdict("unclear", "The views hardly agree, so only labels can judge their fusion.")
    if not held_out:
        needed = "a third view or labels" if len(fitted.views) == 2 else "labels"
        return Verdict(
            "unclear", f"The views agree in part, so it may have. A test needs {needed}."
        )
    fused, best, mean, margin = (
        float(np.mean([row[key] for row in held_out]))
        for key in ("fused", "best", "mean", "margin")
    )
    if Gain(fused - best, margin).sign > 0:
        answer, how = "yes", "better than any one of them does"
    elif Gain(fused - mean, margin).sign < 0:
        answer, how = "no", "worse than the average one of them does"
    else:
        answer, how = "unclear", "no better than the best of them does, beyond chance"
    return Verdict(answer, f"With one view hidden, the fusion of the rest predicts it {how}.")


def help_by_labels(gains: dict[str, list[Gain]], is_above_chance: bool) -> Verdict:
    """`gains` are over each view, by its name: in precision and then in NMI."""
    if not is_above_chance:
        return Verdict("no", "The fused neighbours match the labels no better than chance.")
    names, signs, said = list(gains), [], []
    subjects = "Its neighbours match the labels", "its clusters"
    for subject, own in zip(subjects, zip(*gains.values(), strict=True), strict=False):
        best = min(range(len(own)), key=lambda view: own[view].size)
        signs.append(min(gain.sign for gain in own))
        size = round(own[best].size, 1)
        how = (
            f"{abs(size)} points {'better' if size > 0 else 'worse'} than" if size else "as well as"
        )
        said.append(f"{subject} {how} the best view's ({names[best]})")
    reason = ", and ".join(said)
    if max(signs) > 0 <= min(signs):
        return Verdict("yes", f"{reason}.")
    if min(signs) < 0 >= max(signs):
        return Verdict("no", f"{reason}.")
    return Verdict("unclear", f"{reason}." if any(signs) else f"{reason}. That is within chance.")
