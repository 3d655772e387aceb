import tracemalloc
from types import SimpleNamespace

import numpy as np
import psutil
import pytest

from metricfuse import InputError
from metricfuse.fusion.planning import plan_fusion
from metricfuse.fusion.registry import METHODS
from metricfuse.fusion.stage import run_method, searched
from view_sets import view_set


def two_views(n):
    return view_set(np.random.default_rng(0).normal(size=(2, n, 3)))


@pytest.mark.parametrize("name", METHODS)
def test_work_that_cannot_fit_is_refused(name, monkeypatch):
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(available=1000))
    with pytest.raises(InputError, match=r"of 30 samples .* needs about"):
        plan_fusion(METHODS[name], {}, two_views(30))


@pytest.mark.parametrize("name", METHODS)
def test_the_estimate_of_memory_is_near_the_peak(name):
    for n in (60, 1200):  # Compiling allocates too.
        plan = plan_fusion(METHODS[name], {}, two_views(n))
        views = searched(two_views(n), plan)
        tracemalloc.start()
        run_method(views, plan)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    assert 0.5 < peak / plan.peak_bytes(views) < 1.25
