"""The log-rank test and the curves, against lifelines."""

import numpy as np
import pytest
from lifelines import KaplanMeierFitter
from lifelines.statistics import multivariate_logrank_test

from metricfuse.evaluation.survival import kaplan_meier, log_rank


@pytest.mark.parametrize("n_groups", [2, 3, 7])
def test_they_equal_those_of_lifelines_with_ties_and_censoring(n_groups):
    random = np.random.default_rng(n_groups)
    groups = random.integers(n_groups, size=200)
    time, event = random.exponential(20 + 4 * groups).round(), random.random(200) < 0.7
    expected = multivariate_logrank_test(time, groups, event)
    found = log_rank(time, event, groups)
    assert found == pytest.approx((expected.test_statistic, expected.p_value))
    times, shares = kaplan_meier(time, event)
    assert shares == pytest.approx(KaplanMeierFitter().fit(time, event).predict(times).to_numpy())


def test_one_group_or_no_event_shows_nothing():
    time = np.arange(6.0)
    assert log_rank(time, np.ones(6, bool), np.zeros(6)) == (0, 1)
    assert log_rank(time, np.zeros(6, bool), np.arange(6) % 2) == (0, 1)
