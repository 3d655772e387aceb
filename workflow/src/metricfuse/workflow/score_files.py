"""Store the scores of one run."""

import json
from pathlib import Path
from typing import Any

from metricfuse.io.atomic import write_text

FORMAT_VERSION = 1


def save_scores(path: str | Path, n_samples: int, scores: dict[str, float], **curves: Any) -> None:
    content = {"format_version": FORMAT_VERSION, "n_samples": n_samples, "scores": scores, **curves}
    write_text(path, json.dumps(content, allow_nan=False))
