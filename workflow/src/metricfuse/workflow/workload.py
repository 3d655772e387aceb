"""The work that a fusion will take, as the workflow stores it and cuts it into jobs."""

import json
import math
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, Self

from metricfuse.io.atomic import write_text
from metricfuse.workflow.resources import minutes

# For the interpreter, its libraries and their threads.
_BASE_MB = 1000
_MAX_BLOCKS = 100
_MAX_THREADS = 8
_SECONDS_PER_THREAD = 10


@dataclass(frozen=True)
class Work:
    """One job's share."""

    n_bytes: float
    core_seconds: float

    def __add__(self, other: Self) -> "Work":
        return Work(self.n_bytes + other.n_bytes, self.core_seconds + other.core_seconds)

    @property
    def threads(self) -> int:
        return min(max(math.ceil(self.core_seconds / _SECONDS_PER_THREAD), 1), _MAX_THREADS)

    @property
    def mem_mb(self) -> int:
        return _BASE_MB + round(self.n_bytes / 1e6)

    @property
    def runtime(self) -> int:
        return minutes(self.core_seconds, self.n_bytes / 1e6)


@dataclass(frozen=True)
class Workload:
    samples: int
    engine: str
    search_settings: dict[str, Any]  # for `search_part`
    searches: dict[str, Work]  # by the number of the view
    fusion: Work  # its time leaves out the searches
    report: Work

    def blocks(self, block_seconds: float) -> dict[str, int]:
        """How many jobs search each view. A short search is left to the job that fuses."""
        if self._search_seconds <= block_seconds:
            return {}
        return {
            view: min(math.ceil(work.core_seconds / block_seconds), _MAX_BLOCKS)
            for view, work in self.searches.items()
        }

    def search_job(self, view: str, n_blocks: int) -> Work:
        """Each block needs the whole view and its index."""
        whole = self.searches.get(view, Work(0, 0))  # An earlier workload may have named it.
        return replace(whole, core_seconds=whole.core_seconds / n_blocks)

    def fusion_job(self, block_seconds: float) -> Work:
        own_search = 0 if self.blocks(block_seconds) else self._search_seconds
        return self.fusion + Work(0, own_search)

    @property
    def _search_seconds(self) -> float:
        return sum(work.core_seconds for work in self.searches.values())

    def save(self, path: str | Path) -> None:
        write_text(path, json.dumps(asdict(self), indent=2) + "\n")

    @classmethod
    def load(cls, path: str | Path) -> Self:
        facts = json.loads(Path(path).read_text(encoding="utf-8"))
        facts["searches"] = {view: Work(**work) for view, work in facts["searches"].items()}
        return cls(**facts | {step: Work(**facts[step]) for step in ("fusion", "report")})
