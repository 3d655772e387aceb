"""A finished fusion, set against what is known of its samples."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from metricfuse.cluster.stage import STABLE
from metricfuse.evaluation.association import Association, adjusted, with_categories, with_numbers
from metricfuse.evaluation.gains import Ranking, beats_chance, gains
from metricfuse.evaluation.label_scores import Score
from metricfuse.evaluation.survival import log_rank
from metricfuse.io.model import Model
from metricfuse.model.cautions import confounders
from metricfuse.model.diagnostics import Diagnostics
from metricfuse.model.known import Known
from metricfuse.model.scores import fused_ranking, label_scores, view_rankings
from metricfuse.model.verdicts import Verdict, help_by_labels


@dataclass(frozen=True, eq=False)
class Findings:
    model: Model
    diagnostics: Diagnostics
    known: Known = field(default_factory=Known)

    @property
    def structure(self) -> Verdict:
        return Verdict(*self.diagnostics.structure)

    @cached_property
    def helped(self) -> Verdict:
        """Labels decide, if there are any."""
        if not self.known.labels:
            return Verdict(*self.diagnostics.helped)
        classes, fused = self.known.labels.classes, fused_ranking(self.model)
        over = {
            view.name: gains(fused, alone, classes, view.rows)
            for view, alone in zip(self.model.views, self._alone, strict=True)
            if (classes[view.rows] >= 0).any()
        }
        return help_by_labels(over, beats_chance(fused.lists, classes))

    @cached_property
    def scores(self) -> list[Score]:
        labels = self.known.labels
        return label_scores(self.model, self._alone, labels.classes) if labels else []

    @cached_property
    def covariates(self) -> list[Association]:
        technical = (Association(*row) for row in self.diagnostics.associations)
        return adjusted([*self._given_covariates, *technical])

    @cached_property
    def log_rank(self) -> dict[str, Any] | None:
        if not (survival := self.known.survival):
            return None
        statistic, p = log_rank(survival.time, survival.event, self.model.clusters[survival.rows])
        counts = {"samples": len(survival.rows), "events": int(survival.event.sum())}
        return counts | {"statistic": statistic, "p": p}

    @property
    def is_stable(self) -> bool:
        return (self.diagnostics.stability or 0) >= STABLE

    @property
    def stability(self) -> str:
        """Rounded down, so that the figure never seems to pass a threshold that it missed."""
        return f"{np.floor(100 * (self.diagnostics.stability or 0) + 1e-9) / 100:.2f}"

    @property
    def notes(self) -> list[str]:
        return [*self.diagnostics.notes, *self.known.notes]

    @property
    def late_warnings(self) -> list[str]:
        """Those that the fusion could not give, since it saw no covariates."""
        return list(confounders(self._given_covariates))

    @property
    def warnings(self) -> list[str]:
        return [*self.diagnostics.warnings, *self.late_warnings]

    @cached_property
    def _alone(self) -> list[Ranking]:
        return view_rankings(self.model, self.diagnostics)

    @cached_property
    def _given_covariates(self) -> list[Association]:
        return [
            (with_numbers if values.dtype.kind == "f" else with_categories)(
                name, values, self.model.clusters[rows]
            )
            for name, (rows, values) in self.known.covariates.items()
        ]
