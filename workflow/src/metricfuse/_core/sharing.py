"""Let the runs of one job share a costly step, if they would take it on the same data."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import wraps
from typing import Any, TypeVar, cast

import joblib

Step = TypeVar("Step", bound=Callable[..., Any])

_results: ContextVar[dict[object, dict[str, Any]] | None] = ContextVar("results", default=None)


@contextmanager
def sharing() -> Iterator[None]:
    token = _results.set({})
    try:
        yield
    finally:
        _results.reset(token)


def shared(n_kept: int = 1) -> Callable[[Step], Step]:
    """Within `sharing`, a step keeps its latest results. Callers must not change them."""

    def decorate(step: Step) -> Step:
        @wraps(step)
        def remembering(*arguments: Any, **named: Any) -> Any:
            if (results := _results.get()) is None:
                return step(*arguments, **named)
            kept, key = results.setdefault(step, {}), joblib.hash((arguments, named), "sha1")
            if key not in kept and len(kept) == n_kept:
                del kept[next(iter(kept))]
            kept[key] = kept.pop(key) if key in kept else step(*arguments, **named)
            return kept[key]

        return cast(Step, remembering)

    return decorate
